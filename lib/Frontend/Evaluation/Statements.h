#pragma once
#include "Part.h"

namespace parcc::frontend {

/// Statements and declarations.
class Statements : Part {
public:
  explicit Statements(Evaluator &whole) : Part(whole) {}

  void statement(const clang::Stmt *stmt);
  void sequence(llvm::ArrayRef<const clang::Stmt *> statements, const ir::Expr &selector = {},
                const clang::SwitchStmt *owner = nullptr);
  void jump(const JumpTarget &target, const clang::Stmt *stmt, const char *keyword);
  void bindScalar(const clang::VarDecl *var, const ir::Expr &value);
  ir::Expr condition(const clang::Expr *expr);
  bool failsIfReached(const clang::Stmt *stmt);

private:
  void dispatch(const clang::SwitchStmt *stmt, const ir::Expr &selector);
  void ifStatement(const clang::IfStmt *stmt);
  void switchStatement(const clang::SwitchStmt *stmt);
  void loop(const clang::Stmt *stmt);
  void declare(const clang::Decl *decl);
  void declareVariable(const clang::VarDecl *var);
};

} // namespace parcc::frontend
