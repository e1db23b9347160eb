#include "Polynomial.h"

using namespace llvm;

namespace parcc::effects {
namespace {

constexpr std::size_t highestDegree = 6, mostTerms = 64;

void addTerm(Polynomial &sum, const Polynomial::Monomial &monomial, std::int64_t coefficient) {
  auto term = std::ranges::lower_bound(sum.terms, monomial, std::less(),
                                       [](const auto &each) -> auto & { return each.first; });
  const bool isNew = term == sum.terms.end() || term->first != monomial;
  if (monomial.size() > highestDegree || sum.terms.size() + isNew > mostTerms ||
      __builtin_add_overflow(isNew ? 0 : term->second, coefficient, &coefficient) ||
      coefficient == INT64_MIN)
    throw Polynomial::TooLarge();
  if (!isNew && coefficient == 0)
    sum.terms.erase(term);
  else if (!isNew)
    term->second = coefficient;
  else if (coefficient != 0)
    sum.terms.emplace(term, monomial, coefficient);
}

class Prover {
public:
  explicit Prover(const Facts &facts) : facts(facts), isInUse(facts.size()) {
    for (const auto &[index, fact] : enumerate(facts))
      for (const Symbol symbol : fact.symbols())
        if (const std::optional<std::int64_t> factor = fact.factorOf(symbol).asConstant())
          bounds[symbol].emplace_back(index, *factor);
  }

  bool proves(const Polynomial &goal, unsigned depth = 0) {
    constexpr unsigned deepest = 14, mostUses = 2;
    if (const std::optional<std::int64_t> constant = goal.asConstant())
      return *constant >= 0;
    if (depth == deepest || --steps < 0 || failures.contains(goal))
      return false;
    const std::set<Symbol> symbols = goal.symbols();
    for (const Symbol symbol : reverse(symbols)) {
      const Polynomial factor = goal.factorOf(symbol);
      for (const auto &[index, own] : bounds.lookup(symbol)) {
        const Polynomial weight = own > 0 ? factor : factor * -1;
        if (isInUse[index] == mostUses || !proves(weight, depth + 1))
          continue;
        ++isInUse[index];
        const bool holds = proves(goal * std::abs(own) - weight * facts[index], depth + 1);
        --isInUse[index];
        if (holds)
          return true;
      }
      if (factor.asConstant() || bounds.lookup(symbol).empty())
        break;
    }
    failures.insert(goal);
    return false;
  }

  std::optional<Polynomial> boundAbove(const Polynomial &value,
                                       function_ref<bool(Symbol)> isRemoved, unsigned depth = 0) {
    constexpr unsigned deepest = 12;
    const std::set<Symbol> symbols = value.symbols();
    const auto symbol = find_if(reverse(symbols), isRemoved);
    if (symbol == symbols.rend())
      return value;
    const Polynomial factor = value.factorOf(*symbol);
    for (const auto &[index, own] : bounds.lookup(*symbol)) {
      const Polynomial weight = own < 0 ? factor : factor * -1;
      if (depth == deepest || isInUse[index] || --steps < 0 || !proves(weight))
        continue;
      const std::optional<Polynomial> exact = weight.dividedBy(std::abs(own));
      ++isInUse[index];
      std::optional<Polynomial> bound =
          exact ? boundAbove(value + *exact * facts[index], isRemoved, depth + 1) : std::nullopt;
      --isInUse[index];
      if (bound)
        return bound;
    }
    return std::nullopt;
  }

private:
  const Facts &facts;
  std::vector<unsigned> isInUse;
  /// The facts in which a symbol has a constant factor, with that factor.
  DenseMap<Symbol, SmallVector<std::pair<std::size_t, std::int64_t>>> bounds;
  std::set<Polynomial> failures;
  int steps = 600;
};

} // namespace

Polynomial::Polynomial(std::int64_t constant) { addTerm(*this, {}, constant); }

Polynomial::Polynomial(const Monomial &monomial, std::int64_t coefficient) {
  addTerm(*this, monomial, coefficient);
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial sum = *this;
  for (const auto &[monomial, coefficient] : other.terms)
    addTerm(sum, monomial, coefficient);
  return sum;
}

Polynomial Polynomial::operator-(const Polynomial &other) const {
  Polynomial difference = *this;
  for (const auto &[monomial, coefficient] : other.terms)
    addTerm(difference, monomial, -coefficient);
  return difference;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  Polynomial product;
  for (const auto &[left, first] : terms)
    for (const auto &[right, second] : other.terms) {
      Monomial monomial;
      std::ranges::merge(left, right, std::back_inserter(monomial));
      std::int64_t coefficient = 0;
      if (__builtin_mul_overflow(first, second, &coefficient))
        throw TooLarge();
      addTerm(product, monomial, coefficient);
    }
  return product;
}

std::int64_t Polynomial::constantTerm() const {
  return !terms.empty() && terms.begin()->first.empty() ? terms.begin()->second : 0;
}

std::optional<std::int64_t> Polynomial::asConstant() const {
  return terms.empty() || terms.rbegin()->first.empty() ? std::optional(constantTerm())
                                                        : std::nullopt;
}

std::set<Symbol> Polynomial::symbols() const {
  std::set<Symbol> all;
  for (const Monomial &monomial : make_first_range(terms))
    all.insert(monomial.begin(), monomial.end());
  return all;
}

bool Polynomial::has(Symbol symbol) const {
  return any_of(terms, [&](const auto &term) { return is_contained(term.first, symbol); });
}

Polynomial Polynomial::factorOf(Symbol symbol) const {
  Polynomial factor;
  for (const auto &[monomial, coefficient] : terms)
    if (const auto *at = find(monomial, symbol); at != monomial.end()) {
      Monomial rest = monomial;
      rest.erase(rest.begin() + (at - monomial.begin()));
      addTerm(factor, rest, coefficient);
    }
  return factor;
}

std::optional<Polynomial> Polynomial::dividedBy(std::int64_t divisor) const {
  Polynomial quotient = *this;
  for (std::int64_t &coefficient : make_second_range(quotient.terms)) {
    if (coefficient % divisor != 0)
      return std::nullopt;
    coefficient /= divisor;
  }
  return quotient;
}

Polynomial Polynomial::substitute(function_ref<Polynomial(Symbol)> valueOf) const {
  Polynomial result;
  for (const auto &[monomial, coefficient] : terms) {
    Polynomial term = coefficient;
    for (const Symbol symbol : monomial)
      term = term * valueOf(symbol);
    result = result + term;
  }
  return result;
}

bool isNonNegative(const Polynomial &goal, const Facts &facts) try {
  if (const std::optional<std::int64_t> constant = goal.asConstant())
    return *constant >= 0;
  return Prover(facts).proves(goal);
} catch (const Polynomial::TooLarge &) {
  return false;
}

std::optional<Polynomial> upperBound(const Polynomial &value, const Facts &facts,
                                     function_ref<bool(Symbol)> isRemoved) try {
  return Prover(facts).boundAbove(value, isRemoved);
} catch (const Polynomial::TooLarge &) {
  return std::nullopt;
}

} // namespace parcc::effects
