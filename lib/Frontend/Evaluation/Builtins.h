#pragma once
#include "Part.h"

namespace parcc::frontend {

/// What the compiler and the C library provide without a body.
class Builtins : Part {
public:
  explicit Builtins(Evaluator &whole) : Part(whole) {}

  std::optional<ir::Expr> libraryCall(const clang::CallExpr *expr,
                                      const clang::FunctionDecl *callee);
  void refuseIfErrnoIsWatched(const clang::Expr *call, llvm::StringRef name);
  bool runAsPlainSearch(const clang::FunctionDecl *function);

private:
  std::optional<ir::Expr> compilerBuiltin(const clang::CallExpr *expr, llvm::StringRef name);
  std::optional<ir::Expr> mathCall(const clang::CallExpr *expr, llvm::StringRef name);
  bool isCalledByAlgorithm(llvm::StringRef part) const;
  void refuseIfNumberIsUsed(const clang::CallExpr *expr, llvm::StringRef name);
  ir::Expr compareBytes(const clang::CallExpr *expr);
  ir::Expr memoryCall(const clang::CallExpr *expr, llvm::StringRef name);
  std::optional<ir::Expr> characterCall(const clang::CallExpr *expr, llvm::StringRef name);
};

/// `bytes / size`, if that is exact on the face of it; else null.
ir::Expr countOf(const ir::Expr &bytes, std::int64_t size);

/// Where a standard container keeps its size, if this field is its data pointer.
std::optional<ir::SizeField> sizeFieldOf(const Unit &unit, const clang::FieldDecl *field);

} // namespace parcc::frontend
