// The loops whose bodies can be kept: those whose iterations can be counted before they start.
#pragma once
#include "Unit.h"

namespace parcc::frontend {

struct CountedFor {
  const clang::Stmt *loop = nullptr, *body = nullptr;
  const clang::VarDecl *counter = nullptr;
  const clang::Expr *first = nullptr; ///< null if the header does not set the counter
  /// These three are null in a range-for.
  const clang::Expr *bound = nullptr, *increment = nullptr;
  const clang::Expr *amount = nullptr; ///< also null for `++` and `--`
  clang::QualType comparedAs = {};
  bool countsUp = true, isInclusive = false;
  /// The variables that the header declares or sets, the counter among them.
  llvm::SetVector<const clang::VarDecl *> started = {};
  std::vector<const clang::Expr *> startValues = {};
  /// Statements that always leave the loop, and that hold every jump out of it.
  std::vector<const clang::Stmt *> leaves = {};
  /// What the body names outside those statements, and is declared in the function but not in it.
  llvm::SetVector<const clang::NamedDecl *> outerNames = {};
  bool namesFunction = false, callsItself = false;
};

Refusable<CountedFor> readCountedFor(const Unit &unit, const Position &position);

/// From the counter's first value to its bound, if both are constants.
std::optional<std::int64_t> constantSpanOf(const Unit &unit, const CountedFor &form);

/// Whether the body calls a library to print, and has neither a loop nor a call of the user's.
bool onlyPrints(const Unit &unit, const CountedFor &form);

/// Whether evaluating it a second time changes nothing.
bool isRepeatable(const clang::Stmt *stmt);

} // namespace parcc::frontend
