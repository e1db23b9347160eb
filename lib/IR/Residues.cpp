#include "Residues.h"
#include <algorithm>

namespace parcc::ir {
namespace {

constexpr std::size_t mostTerms = 64;

NumberRef share(Number number) {
  return number.residue.size() > mostTerms ? nullptr
                                           : std::make_shared<const Number>(std::move(number));
}

/// The range of `value`, given a range for `tested`.
Interval rangeGiven(const NumberRef &value, const NumberRef &tested, const Interval &range) {
  const auto baseOf = [](const NumberRef &each) { return each->base ? each->base : each; };
  if (baseOf(value) != baseOf(tested))
    return value->range;
  const BigInt shift = value->offset - tested->offset;
  return {range.low + shift, range.high + shift};
}

} // namespace

void Residues::addTerm(Number &sum, const Number::Monomial &monomial,
                       const BigInt &coefficient) const {
  BigInt &own = sum.residue[monomial];
  own = mod(own + coefficient, modulus);
  if (own == 0)
    sum.residue.erase(monomial);
}

NumberRef Residues::constant(const BigInt &value) const {
  Number number{{}, {value, value}};
  addTerm(number, {}, value);
  return share(number);
}

NumberRef Residues::symbol(const Interval &range) {
  return share({{{{symbols++}, BigInt(1)}}, range});
}

NumberRef Residues::add(const NumberRef &left, const NumberRef &right) const {
  if (!left || !right)
    return nullptr;
  Number sum{left->residue,
             {left->range.low + right->range.low, left->range.high + right->range.high}};
  for (const auto &[monomial, coefficient] : right->residue)
    addTerm(sum, monomial, coefficient);
  for (const auto &[one, other] : {std::pair(left, right), std::pair(right, left)}) {
    if (other->dividend == one && other->scale == -other->divisor)
      sum.range = {BigInt(0), other->divisor - 1};
    if (other->isConstant()) {
      if (other->range.low == 0)
        return one;
      sum.base = one->base ? one->base : one;
      sum.offset = one->offset + other->range.low;
    }
  }
  return share(sum);
}

NumberRef Residues::multiply(const NumberRef &left, const NumberRef &right) const {
  if (!left || !right)
    return nullptr;
  const Interval &a = left->range, &b = right->range;
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  Number product{{}, {low, high}};
  for (const auto &[first, factor] : left->residue)
    for (const auto &[second, otherFactor] : right->residue) {
      Number::Monomial monomial;
      std::ranges::merge(first, second, std::back_inserter(monomial));
      addTerm(product, monomial, factor * otherFactor);
    }
  for (const auto &[one, other] : {std::pair(left, right), std::pair(right, left)})
    if (one->dividend && other->isConstant()) {
      product.dividend = one->dividend;
      product.divisor = one->divisor;
      product.scale = one->scale * other->range.low;
    }
  return share(product);
}

NumberRef Residues::quotient(const NumberRef &dividend, const BigInt &divisor) {
  if (!dividend || divisor <= 0)
    return nullptr;
  if (divisor == 1)
    return dividend;
  const Interval range = {floorDiv(dividend->range.low, divisor),
                          floorDiv(dividend->range.high, divisor)};
  if (range.low == range.high)
    return constant(range.low);
  NumberRef &known = quotients[{dividend, divisor}];
  if (!known) {
    Number number = *symbol(range);
    number.dividend = dividend, number.divisor = divisor, number.scale = 1;
    known = share(number);
  }
  return known;
}

NumberRef Residues::remainder(const NumberRef &dividend, const BigInt &divisor) {
  return add(dividend, multiply(quotient(dividend, divisor), constant(-divisor)));
}

NumberRef Residues::signedRemainder(const NumberRef &dividend, const BigInt &divisor) {
  if (!dividend || divisor <= 0 || dividend->range.low >= 0)
    return remainder(dividend, divisor);
  const NumberRef truncated = symbol({dividend->range.low, abs(dividend->range.high) + 1});
  const NumberRef rest = add(dividend, multiply(truncated, constant(-divisor)));
  return rest ? share({rest->residue, {1 - divisor, divisor - 1}}) : nullptr;
}

NumberRef Residues::choose(const NumberRef &tested, const BigInt &bound, const NumberRef &below,
                           const NumberRef &otherwise) {
  if (!tested || !below || !otherwise)
    return nullptr;
  if (tested->range.high < bound)
    return below;
  if (tested->range.low >= bound)
    return otherwise;
  if (below->residue != otherwise->residue)
    return nullptr;
  const Interval first = rangeGiven(below, tested, {tested->range.low, bound - 1}),
                 second = rangeGiven(otherwise, tested, {bound, tested->range.high});
  return share(
      {below->residue, {std::min(first.low, second.low), std::max(first.high, second.high)}});
}

} // namespace parcc::ir
