// How a function uses its local variables.
#pragma once
#include "Clang.h"

namespace parcc::frontend {

struct StatementRange;

class Usage {
public:
  Usage() = default;
  explicit Usage(const clang::FunctionDecl *function);
  void add(const clang::Stmt *stmt);

  bool isAssigned(const clang::ValueDecl *var) const { return assigned.contains(var); }
  /// Whether a pointer or a reference to it may exist.
  bool escapes(const clang::ValueDecl *var) const;
  bool neverChanges(const clang::ValueDecl *var) const;
  /// Whether something reads it that is no child of a statement, as the length in `int (*)[n]`.
  bool isReadOutOfSight(const clang::ValueDecl *var) const { return readOutOfSight.contains(var); }

private:
  enum class Use : std::uint8_t { Discard, Read, Write, Escape };
  llvm::DenseSet<const clang::ValueDecl *> assigned, escaped, readOutOfSight;
  llvm::DenseSet<const clang::DeclRefExpr *> seen;

  void visit(const clang::Stmt *stmt, Use use);
  void visitOperator(const clang::BinaryOperator *binary, Use use);
};

/// Whether nothing can read the value that `statementRange` leaves in a variable that does not
/// escape.
bool isDeadAfter(const clang::VarDecl *var, const StatementRange &statementRange,
                 const Usage &inFunction);

} // namespace parcc::frontend
