#pragma once
#include "Part.h"

namespace parcc::frontend {

/// Construction, copying and destruction.
class Objects : Part {
public:
  explicit Objects(Evaluator &whole) : Part(whole) {}

  void initialize(const Location &target, const clang::Expr *expr);
  void initializeMembers(const clang::CXXConstructorDecl *constructor);
  void copy(const Location &target, const Location &source);
  void clear(const Location &target);
  clang::QualType withAllBytes(clang::QualType type) const;
  void destroy(const Location &object);

private:
  void initializeFromList(const Location &target, const clang::Expr *list,
                          llvm::ArrayRef<clang::Expr *> values, const clang::Expr *filler,
                          const clang::FieldDecl *unionMember);
  void initializeList(const Location &target, const clang::CXXStdInitializerListExpr *list);
  void compareThreeWays(const Location &target, const clang::BinaryOperator *comparison);
  void construct(const Location &target, const clang::CXXConstructExpr *expr);
  void forEachScalar(const Location &first, const Location &second,
                     llvm::function_ref<void(const Location &, const Location &)> visit);
};

} // namespace parcc::frontend
