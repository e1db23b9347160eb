#pragma once
#include "Part.h"

namespace parcc::frontend {

/// What is up to the compiler, and so must make no difference.
class Ordering : Part {
public:
  explicit Ordering(Evaluator &whole) : Part(whole) {}

  void inAnyOrder(const clang::Stmt *at, const std::string &what, std::size_t count,
                  llvm::function_ref<void(std::size_t)> operand);
  void inAnyOrder(const clang::Expr *at, Action first, Action second);
  std::vector<ir::Expr> argumentValues(const clang::CallExpr *expr);
  bool isBuiltInResult(const clang::VarDecl *var);
  void refuseIfOnlyGccElides(const clang::ReturnStmt *stmt);
  void assumeRunTime(const clang::Stmt *test);
  void refuseWhatIsUnspecified(const ir::Block &body);
  /// Only the caller can tell whether the arguments of another file's function are the same memory.
  void adopt(const Ordering &callee) { llvm::append_range(unordered, callee.unordered); }

private:
  /// The code of operands that compilers evaluate in different orders.
  struct Unordered {
    std::vector<ir::Block> operands;
    Refusal ifOrderMatters;
  };
  std::vector<Unordered> unordered;
};

/// Whether copying or destroying it runs code of the user's.
bool hasObservableCopies(clang::QualType type);

} // namespace parcc::frontend
