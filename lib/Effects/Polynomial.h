// Polynomials over numbered symbols, and the range test of Blume and Eigenmann (1994), which shows
// one to be non-negative by putting in the bounds of its symbols, one by one.
#pragma once
#include "Llvm.h"

namespace parcc::effects {

using Symbol = unsigned;

class Polynomial {
public:
  using Monomial = llvm::SmallVector<Symbol, 3>; ///< sorted
  /// Thrown if a coefficient or the degree grows too large.
  struct TooLarge {};

  Polynomial(std::int64_t constant = 0);
  Polynomial(const Monomial &monomial, std::int64_t coefficient);
  static Polynomial of(Symbol symbol) { return {{symbol}, 1}; }

  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const;
  Polynomial operator*(const Polynomial &other) const;
  bool operator==(const Polynomial &other) const { return terms == other.terms; }
  bool operator<(const Polynomial &other) const { return terms < other.terms; }

  std::optional<std::int64_t> asConstant() const;
  std::int64_t constantTerm() const;
  std::set<Symbol> symbols() const;
  bool has(Symbol symbol) const;
  /// The `a` in `a * symbol + b`, where `b` lacks the symbol.
  Polynomial factorOf(Symbol symbol) const;
  /// Nothing unless it divides every coefficient.
  std::optional<Polynomial> dividedBy(std::int64_t divisor) const;
  Polynomial substitute(llvm::function_ref<Polynomial(Symbol)> valueOf) const;

  /// Sorted by monomial, and none is zero.
  std::vector<std::pair<Monomial, std::int64_t>> terms;
};

/// Polynomials that are known to be at least 0.
using Facts = std::vector<Polynomial>;

/// Symbols with higher numbers are taken out first, so bounds should be in terms of lower ones.
bool isNonNegative(const Polynomial &goal, const Facts &facts);

/// A polynomial that is no less than `value`, and has none of the symbols that pass the test.
std::optional<Polynomial> upperBound(const Polynomial &value, const Facts &facts,
                                     llvm::function_ref<bool(Symbol)> isRemoved);

} // namespace parcc::effects
