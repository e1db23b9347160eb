#pragma once
#include "../Inputs.h"
#include <deque>

namespace parcc::frontend {

/// Thrown to give up on the region. It never crosses a frame of Clang's.
struct Refused {
  Refusal refusal;
};

/// Where a jump goes, and how many objects are still alive there.
struct JumpTarget {
  ir::Label label = {};
  std::size_t liveObjects = 0;
};

/// One call that is being inlined; the first is the function of the region itself.
struct Frame {
  const clang::FunctionDecl *function;
  const clang::Expr *call = nullptr;
  ir::Expr self = {};
  llvm::DenseMap<const clang::ValueDecl *, Location> variables = decltype(variables)();
  llvm::DenseMap<const clang::Stmt *, JumpTarget> labels = decltype(labels)();
  llvm::DenseMap<const clang::Expr *, ir::Expr> arrayLengths = decltype(arrayLengths)();
  JumpTarget onBreak = {}, onContinue = {}, onReturn = {}, onTailCall = {};
  Location result = {};
  std::vector<ir::Expr> returned = {};
};

/// Where the evaluation is: the calls that are being inlined, and the statement in them.
class CallStack {
public:
  CallStack(const Unit &unit, const StatementRange &range)
      : frames{Frame{range.start.function}}, current(range.statements.front()), unit(unit) {}

  Refusal refusalAt(Reason reason, const clang::Stmt *at, const std::string &message) const;
  [[noreturn]] void refuse(Reason reason, const clang::Stmt *at, const std::string &message) const;
  [[noreturn]] void unsupported(const clang::Stmt *at) const;
  /// Whether the user wrote this, and not a library or the compiler, as for a default `operator=`.
  bool isWritten(clang::SourceLocation location) const;
  Place placeOf(const clang::Stmt *stmt) const;
  ir::Type typeOf(clang::QualType type) const;

  std::deque<Frame> frames;
  const clang::Stmt *current;       ///< the innermost statement or call in the user's files
  ir::Expr initializedObject;       ///< what `this` means in a default member initializer
  ir::Expr arrayInitIndex;          ///< in the copy of an array
  bool mayRunAtCompileTime = false; ///< in the initializer of a constant

private:
  const Unit &unit;
};

} // namespace parcc::frontend
