#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace parcc {

/// Numbers the quantities that an `AffineEvaluator` does not look into.
using AtomId = unsigned;
/// A product of atoms, sorted.
using Monomial = std::vector<AtomId>;

/// An integer polynomial. Its coefficients saturate; `isTame` tells whether any may have.
class Polynomial {
public:
  /// Higher degrees first, which is the order that division needs.
  struct Graded {
    bool operator()(const Monomial &a, const Monomial &b) const {
      return a.size() != b.size() ? a.size() > b.size() : a < b;
    }
  };
  using Terms = std::map<Monomial, std::int64_t, Graded>;

  Polynomial(std::int64_t constant = 0) { add({}, constant); }
  static Polynomial term(const Monomial &monomial, std::int64_t coefficient = 1);

  const Terms &terms() const { return sum; }
  std::optional<std::int64_t> asConstant() const;
  std::size_t degree() const { return sum.empty() ? 0 : sum.begin()->first.size(); }
  /// The greatest common divisor of the coefficients.
  std::int64_t content() const;
  bool isTame() const;
  bool isAlwaysEven() const;

  bool operator==(const Polynomial &) const = default;
  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const { return *this + other * -1; }
  Polynomial operator*(const Polynomial &other) const;
  /// `divisor` must divide the content.
  Polynomial operator/(std::int64_t divisor) const;
  /// The quotient and the remainder, by a divisor that is not constant.
  std::pair<Polynomial, Polynomial> dividedBy(const Polynomial &divisor) const;
  Polynomial withAtomReplaced(AtomId atom, const Polynomial &value) const;

private:
  void add(const Monomial &monomial, std::int64_t coefficient);
  Terms sum;
};

} // namespace parcc
