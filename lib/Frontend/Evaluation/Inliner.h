#pragma once
#include "Part.h"

namespace parcc::frontend {

struct ForeignFunction;

/// Calls of functions that have a body.
class Inliner : Part {
public:
  explicit Inliner(Evaluator &whole) : Part(whole) {}

  ir::Expr call(const clang::CallExpr *expr, const Location *target = nullptr);
  std::vector<Location> evaluateArguments(
      const clang::FunctionDecl *callee, llvm::ArrayRef<const clang::Expr *> arguments,
      Action object = [] {}, bool isInOrder = false);
  ir::Expr inlineCall(const clang::FunctionDecl *callee, const clang::Expr *site,
                      const ir::Expr &object, llvm::ArrayRef<Location> arguments,
                      const Location *target = nullptr);
  const clang::FunctionDecl *definitionOf(const clang::FunctionDecl *callee,
                                          const clang::Expr *site);
  void returnStatement(const clang::ReturnStmt *stmt);

private:
  const clang::FunctionDecl *calleeOf(const clang::CallExpr *expr);
  Location evaluateArgument(const clang::ParmVarDecl *parameter, const clang::Expr *argument);
  ir::Expr inlineForeignCall(const ForeignFunction &function, const ir::Expr &object,
                             const std::vector<Location> &arguments, const Location *target);
  void bindParameters(llvm::ArrayRef<Location> arguments);
  void runBody();
  void returnValue(const clang::Expr *expr, const clang::Stmt *stmt);
};

} // namespace parcc::frontend
