#pragma once
#include "Part.h"

namespace parcc::frontend {

/// Memory from the heap that lives for one block, and so can be a local array.
class HeapArrays : Part {
public:
  explicit HeapArrays(Evaluator &whole) : Part(whole) {}

  void findWorkArrays(const clang::CompoundStmt *block);
  ir::Expr takeFromHeap(const clang::ValueDecl *var, const clang::Expr *taken);
  ir::Expr countBetween(const ir::Expr &first, const ir::Expr &last, clang::QualType element);
  bool assignWorkVector(const Location &target, const Location &source);
  bool declareWorkPointer(const clang::VarDecl *var);
  bool isWorkVector(clang::QualType type) const;
  bool constructWorkVector(const Location &vector, const clang::CXXConstructExpr *made);
  /// The variable that gets the memory, if the expression allocates such an array; else null.
  const clang::ValueDecl *ownerOf(const clang::Expr *expr) const { return workArrays.lookup(expr); }
  bool isRelease(const clang::Stmt *stmt) const { return releases.contains(stmt); }
  /// Unlike that of real vectors, it is never null.
  const ir::VarSet &vectorData() const { return dataOfVectors; }

private:
  llvm::DenseMap<const clang::Expr *, const clang::ValueDecl *> workArrays; ///< by their allocation
  llvm::DenseSet<const clang::Stmt *> releases;
  ir::VarSet dataOfVectors;

  ir::Expr allocateArray(llvm::StringRef name, clang::QualType element, const ir::Expr &count,
                         llvm::function_ref<void(const Location &, const ir::Expr &)> fill);
  Location pointerIn(const Location &owner, std::int64_t index);
  std::pair<ir::Expr, ir::Expr> copiedRange(const clang::CXXConstructExpr *made,
                                            clang::QualType element);
  std::pair<ir::Expr, ir::Expr> elementsOf(const Location &vector, clang::QualType element);
};

} // namespace parcc::frontend
