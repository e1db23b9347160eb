#include "Polynomial.h"
#include <algorithm>
#include <numeric>

namespace parcc {
namespace {

constexpr std::int64_t tameLimit = std::int64_t{1} << 44, saturated = std::int64_t{1} << 61;

std::int64_t saturate(__int128 value) {
  return static_cast<std::int64_t>(std::clamp<__int128>(value, -saturated, saturated));
}

} // namespace

void Polynomial::add(const Monomial &monomial, std::int64_t coefficient) {
  std::int64_t &total = sum[monomial];
  const bool lost = std::abs(total) == saturated || std::abs(saturate(coefficient)) == saturated;
  total = lost ? saturated : saturate(total + coefficient);
  if (total == 0)
    sum.erase(monomial);
}

Polynomial Polynomial::term(const Monomial &monomial, std::int64_t coefficient) {
  Polynomial result;
  result.add(monomial, coefficient);
  return result;
}

std::optional<std::int64_t> Polynomial::asConstant() const {
  if (degree() > 0)
    return std::nullopt;
  return sum.empty() ? 0 : sum.begin()->second;
}

std::int64_t Polynomial::content() const {
  std::int64_t divisor = 0;
  for (const auto &[monomial, coefficient] : sum)
    divisor = std::gcd(divisor, coefficient);
  return divisor;
}

bool Polynomial::isTame() const {
  return sum.size() <= 64 && degree() <= 8 && std::ranges::all_of(sum, [](const auto &term) {
           return std::abs(term.second) <= tameLimit;
         });
}

bool Polynomial::isAlwaysEven() const {
  // A number and its square are both even or both odd.
  Polynomial reduced;
  for (const auto &[monomial, coefficient] : sum) {
    Monomial distinct;
    std::ranges::unique_copy(monomial, std::back_inserter(distinct));
    reduced.add(distinct, coefficient % 2);
  }
  return reduced.content() % 2 == 0;
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial result = *this;
  for (const auto &[monomial, coefficient] : other.sum)
    result.add(monomial, coefficient);
  return result;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  Polynomial result;
  for (const auto &[left, a] : sum)
    for (const auto &[right, b] : other.sum) {
      Monomial product;
      std::ranges::merge(left, right, std::back_inserter(product));
      result.add(product, saturate(static_cast<__int128>(a) * b));
    }
  return result;
}

Polynomial Polynomial::operator/(std::int64_t divisor) const {
  Polynomial result;
  for (const auto &[monomial, coefficient] : sum)
    result.add(monomial, coefficient / divisor);
  return result;
}

std::pair<Polynomial, Polynomial> Polynomial::dividedBy(const Polynomial &divisor) const {
  const auto &[lead, leadCoefficient] = *divisor.sum.begin();
  Polynomial quotient, remainder, rest = *this;
  while (!rest.sum.empty()) {
    if (!rest.isTame())
      return {0, *this};
    const auto [monomial, coefficient] = *rest.sum.begin();
    if (std::ranges::includes(monomial, lead) && coefficient / leadCoefficient != 0) {
      Monomial factor;
      std::ranges::set_difference(monomial, lead, std::back_inserter(factor));
      const Polynomial part = term(factor, coefficient / leadCoefficient);
      quotient = quotient + part;
      rest = rest - part * divisor;
    } else {
      remainder.add(monomial, coefficient);
      rest.sum.erase(monomial);
    }
  }
  return {quotient, remainder};
}

Polynomial Polynomial::withAtomReplaced(AtomId atom, const Polynomial &value) const {
  Polynomial result;
  for (const auto &[monomial, coefficient] : sum) {
    Polynomial product = coefficient;
    for (const AtomId factor : monomial)
      product = product * (factor == atom ? value : term({factor}));
    result = result + product;
  }
  return result;
}

} // namespace parcc
