#include "parcc/IR/Saturating.h"

namespace parcc::ir {

bool isSmall(const Expr &value) {
  return value.asInteger() > INT32_MIN && value.asInteger() < INT32_MAX;
}

Expr saturatingSum(const Expr &left, const Expr &right) {
  const bool isSafe =
      (isSmall(left) && isSmall(right)) || left.asInteger() == 0 || right.asInteger() == 0;
  return isSafe ? left + right : call(Type::I64, "parcc_plus", {left, right});
}

Expr saturatingProduct(const Expr &left, const Expr &right) {
  const bool isSafe =
      (isSmall(left) && isSmall(right)) || left.asInteger() == 1 || right.asInteger() == 1;
  return isSafe ? left * right : call(Type::I64, "parcc_times", {left, right});
}

Expr lowestOf(const Expr &sum, const Expr &first, const Expr &last, const Expr &stride) {
  if (isSmall(sum) && isSmall(first) && isSmall(last) && isSmall(stride))
    return sum + min(first * stride, last * stride);
  return call(Type::I64, "parcc_low", {sum, first, last, stride});
}

Expr highestOf(const Expr &sum, const Expr &first, const Expr &last, const Expr &stride) {
  if (isSmall(sum) && isSmall(first) && isSmall(last) && isSmall(stride))
    return sum + max(first * stride, last * stride);
  return call(Type::I64, "parcc_high", {sum, first, last, stride});
}

} // namespace parcc::ir
