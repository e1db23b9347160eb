// Whole numbers, of which we know an interval and the residue modulo one modulus. The residue is a
// polynomial in symbols. Each quotient is a new symbol, and `n % d` is `n - d * (n / d)`, so the
// quotients cancel wherever the program's own arithmetic is modular.
#pragma once
#include "llvm/ADT/DynamicAPInt.h"
#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace parcc::ir {

using BigInt = llvm::DynamicAPInt;

struct Interval {
  BigInt low, high;
};

struct Number;
/// Equal pointers stand for equal values. Null stands for a value of which nothing is known.
using NumberRef = std::shared_ptr<const Number>;

struct Number {
  using Monomial = std::vector<unsigned>; ///< sorted
  std::map<Monomial, BigInt> residue;
  Interval range;
  /// If set, the number is `offset` more than this one.
  NumberRef base = {};
  BigInt offset = {};
  /// If set, the number is `scale * floor(dividend / divisor)`.
  NumberRef dividend = {};
  BigInt divisor = {}, scale = {};

  bool isConstant() const { return range.low == range.high; }
};

/// Every operation gives null if an operand is.
class Residues {
public:
  explicit Residues(const BigInt &modulus) : modulus(modulus) {}

  NumberRef constant(const BigInt &value) const;
  /// Symbols are numbered from 0, in the order of their making.
  NumberRef symbol(const Interval &range);
  NumberRef add(const NumberRef &left, const NumberRef &right) const;
  NumberRef negate(const NumberRef &value) const { return multiply(value, constant(BigInt(-1))); }
  NumberRef multiply(const NumberRef &left, const NumberRef &right) const;
  /// Both round down, and need a positive divisor.
  NumberRef quotient(const NumberRef &dividend, const BigInt &divisor);
  NumberRef remainder(const NumberRef &dividend, const BigInt &divisor);
  /// As C's `%`, whose result has the sign of the dividend.
  NumberRef signedRemainder(const NumberRef &dividend, const BigInt &divisor);
  /// `tested < bound ? below : otherwise`, if the two have one residue.
  static NumberRef choose(const NumberRef &tested, const BigInt &bound, const NumberRef &below,
                          const NumberRef &otherwise);

private:
  BigInt modulus;
  unsigned symbols = 0;
  std::map<std::pair<NumberRef, BigInt>, NumberRef> quotients;

  void addTerm(Number &sum, const Number::Monomial &monomial, const BigInt &coefficient) const;
};

} // namespace parcc::ir
