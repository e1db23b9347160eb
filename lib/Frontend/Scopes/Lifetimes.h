// When a variable's life ends, the GPU must forget what it holds of the variable and its buffers.
#pragma once
#include "Touches.h"

namespace parcc::frontend::scopes {

/// The variables of one function.
class Lifetimes {
public:
  Lifetimes(Analysis &analysis, const clang::FunctionDecl *function)
      : analysis(analysis), unit(analysis.unit), function(function) {}

  /// The declaration of a guard for the variable's end, if it needs one.
  std::string guardOf(const clang::VarDecl *var);
  /// That, and all else that must follow the declaration of a local variable.
  std::string guardsAfter(const clang::VarDecl *var);
  bool anyNeedsGuard(const clang::DeclStmt *declarations);
  /// A jump may pass a variable that has no initializer, but not its guard.
  bool isJumpedOver(const clang::DeclStmt *declarations, const clang::CompoundStmt *block) const;

  /// These two are about variables whose guards have been asked for.
  bool settlesAtEnd(const clang::VarDecl *var) const { return settled.contains(var); }
  /// In `return name;` the variable is moved, or is the result itself.
  const clang::DeclRefExpr *returnedOwner(const clang::ReturnStmt *leaving) const;

private:
  Analysis &analysis;
  const Unit &unit;
  const clang::FunctionDecl *function;
  llvm::DenseSet<const clang::VarDecl *> released, settled;
  unsigned unnamed = 0;

  /// Whether it is a small variable that the compiler may build in the place of the result.
  bool mayBeResult(const clang::VarDecl *var) const;
};

/// The expression that the user wrote, where a constructor has no text of its own.
const clang::Expr *operandOf(const clang::Expr *value);
/// Whether a `switch` around the statement can jump into it.
bool hasForeignCase(const clang::Stmt *stmt);

} // namespace parcc::frontend::scopes
