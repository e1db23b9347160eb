// `I64` arithmetic for sizes and bounds: an overflow gives `INT64_MIN` or `INT64_MAX`.
#pragma once
#include "parcc/IR/Expr.h"

namespace parcc::ir {

/// Whether it is a constant that fits 32 bits, so that no product of two overflows.
bool isSmall(const Expr &value);

Expr saturatingSum(const Expr &left, const Expr &right);
Expr saturatingProduct(const Expr &left, const Expr &right);

/// Bounds of `sum + x * stride` for `x` from `first` to `last`.
Expr lowestOf(const Expr &sum, const Expr &first, const Expr &last, const Expr &stride);
Expr highestOf(const Expr &sum, const Expr &first, const Expr &last, const Expr &stride);

} // namespace parcc::ir
