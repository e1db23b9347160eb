#pragma once
#include "Part.h"

namespace parcc::frontend {

struct Complex {
  ir::Expr real, imaginary;
};

/// `_Complex`, on which `std::complex` is built.
class ComplexNumbers : Part {
public:
  explicit ComplexNumbers(Evaluator &whole) : Part(whole) {}

  Complex complexValue(const clang::Expr *expr);
  Location assignComplex(const clang::BinaryOperator *assignment);
  Location partOf(const Location &complex, int index);

private:
  Complex complexArithmetic(const clang::BinaryOperator *binary, clang::BinaryOperatorKind op,
                            const Complex &left, const Complex &right);
  Complex complexCall(llvm::StringRef name, llvm::ArrayRef<ir::Expr> parts);
  Complex complexProduct(const Complex &left, const Complex &right);
};

/// Whether it is `__builtin_complex(real, imaginary)`, or a known function such as `cexp(z)`.
bool isComplexOfParts(const clang::Expr *expr);

} // namespace parcc::frontend
