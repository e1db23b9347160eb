#include "Apartness.h"

using namespace llvm;

namespace parcc::effects {
namespace {

constexpr Symbol primed = 1U << 28, distance = Symbolic::counter + 1;

/// One way in which a later iteration may differ from an earlier one: `moved` has gone on by some
/// steps, the `same` symbols have not, and all else that varies is unrelated.
struct Advance {
  Symbol moved;
  std::int64_t step;
  std::vector<Symbol> same = {};
};

class Comparison {
public:
  Comparison(const Symbolic &values, const Advance &advance, bool countsUp)
      : values(values), advance(advance), countsUp(countsUp) {}

  /// Empty if there is no way.
  Clause run(const Section &earlier, const Section &section) try {
    facts = earlier.facts;
    facts.push_back(Polynomial::of(distance) - 1);
    for (const Polynomial &fact : section.facts)
      if (const Polynomial moved = later(fact); !is_contained(facts, moved))
        facts.push_back(moved);
    // A bound that also holds after the move says less, and would be the first that is tried.
    std::erase_if(facts, [&, known = facts](const Polynomial &fact) {
      return fact.factorOf(advance.moved).asConstant().value_or(0) * advance.step < 0 &&
             !fact.symbols().contains(distance) && is_contained(known, later(fact)) &&
             (later(fact) - fact).symbols() == std::set{distance};
    });
    const Polynomial gap = later(section.start) - earlier.start, bytes = later(section.bytes);
    std::vector<Goals> ways = {{gap - earlier.bytes}, {gap * -1 - bytes}};
    for (const Polynomial &row : rowsIn(gap, earlier.isRow && section.isRow))
      addInterleaving(gap, row, earlier.bytes, bytes, ways);
    for (const Goals &goals : ways)
      if (all_of(goals, [&](const Polynomial &goal) { return isNonNegative(goal, facts); }))
        return {Conjunction()};
    Clause clause;
    for (const Goals &goals : ways)
      if (Conjunction needs; all_of(goals, [&](const Polynomial &goal) {
            return reduce(goal, goals.size() == 1, needs);
          }))
        clause.insert(needs);
    return clause;
  } catch (const Polynomial::TooLarge &) {
    return {};
  }

private:
  using Goals = SmallVector<Polynomial, 2>;
  const Symbolic &values;
  const Advance &advance;
  bool countsUp;
  Facts facts;

  bool varies(Symbol symbol) const { return values.kindOf(symbol) != Symbolic::Kind::Invariant; }

  Polynomial later(const Polynomial &value) const {
    return value.substitute([&](Symbol symbol) {
      if (symbol == advance.moved)
        return Polynomial::of(symbol) + Polynomial::of(distance) * advance.step;
      return Polynomial::of(varies(symbol) && !is_contained(advance.same, symbol) ? symbol + primed
                                                                                  : symbol);
    });
  }

  /// The lengths of the rows that a gap may be made of.
  std::set<Polynomial> rowsIn(const Polynomial &gap, bool isBetweenRows) const {
    std::set<Polynomial> rows;
    for (const Symbol symbol : gap.symbols())
      if (const Polynomial factor = gap.factorOf(symbol);
          factor.terms.size() == 1 && (symbol > distance || (isBetweenRows && !varies(symbol))) &&
          none_of(factor.symbols(), [&](Symbol each) { return varies(each); }))
        rows.emplace(factor.terms.begin()->first, std::abs(factor.terms.begin()->second));
    if (isBetweenRows && gap.constantTerm() != 0)
      rows.emplace(std::abs(gap.constantTerm()));
    return rows;
  }

  /// As for the columns of a matrix: the gap is whole rows, and a rest that is less than a row.
  static void addInterleaving(const Polynomial &gap, const Polynomial &row,
                              const Polynomial &firstBytes, const Polynomial &secondBytes,
                              std::vector<Goals> &ways) {
    const auto &[monomial, length] = *row.terms.begin();
    Polynomial rest = gap;
    std::erase_if(rest.terms, [&](const auto &term) {
      return (term.first.empty() || term.first.back() != distance) && term.second % length == 0 &&
             std::ranges::includes(term.first, monomial);
    });
    if (const std::int64_t constant = rest.constantTerm(); monomial.empty())
      rest = rest - (constant + (constant < 0 ? -length : length) / 2) / length * length;
    ways.push_back({rest - firstBytes, row - rest - secondBytes});
    ways.push_back({rest * -1 - secondBytes, row + rest - firstBytes});
  }

  /// Adds conditions on invariants that imply the goal. Returns whether there are such.
  bool reduce(const Polynomial &goal, bool isAlone, Conjunction &needs) const {
    if (isNonNegative(goal, facts))
      return true;
    Facts known = facts;
    for (const Polynomial::Monomial &monomial : make_first_range(goal.terms))
      for (const Symbol symbol : monomial)
        if (const Polynomial size = Polynomial::of(symbol);
            !varies(symbol) && varies(monomial.back()) && !isNonNegative(size, known))
          known.push_back(*needs.insert(size).first);
    if (advance.moved == Symbolic::counter) {
      const Polynomial counter = Polynomial::of(Symbolic::counter);
      const std::int64_t sign = countsUp ? 1 : -1;
      known.push_back((counter - Polynomial::of(Symbolic::firstCounter)) * sign);
      known.push_back((Polynomial::of(Symbolic::lastCounter) - counter) * sign);
      known.push_back(later(known.back()));
    }
    const std::optional<Polynomial> shortfall =
        upperBound(goal * -1, known, [&](Symbol symbol) { return varies(symbol); });
    if (!shortfall || isNonNegative(*shortfall - 1, known))
      return false;
    const Polynomial need = *shortfall * -1;
    const bool boundsTrips = isAlone && !isNonNegative(goal.factorOf(distance), known);
    needs.insert(need);
    return canHoldForLargeSizes(need, boundsTrips) &&
           all_of(needs, [&](const Polynomial &each) { return values.spell(each).has_value(); });
  }

  /// A constant may stand for the length of a row, but not for a bound on the loop's own trips.
  static bool canHoldForLargeSizes(const Polynomial &need, bool boundsTrips) {
    constexpr std::int64_t leastRow = 3;
    const auto losses =
        make_filter_range(need.terms, [](const auto &term) { return term.second < 0; });
    return any_of(need.terms, [&](const auto &gain) {
      return gain.second > 0 && all_of(losses, [&](const auto &loss) {
               return gain.first.empty() ? !boundsTrips && gain.second / leastRow >= -loss.second
                                         : !std::ranges::includes(loss.first, gain.first);
             });
    });
  }
};

/// The section with each dividend written as `quotient * divisor + remainder`.
Section inDigits(Section section, ArrayRef<Symbolic::Division> divisions) {
  for (const Symbolic::Division &division : divisions) {
    const Polynomial quotient = Polynomial::of(division.quotient),
                     remainder = Polynomial::of(division.remainder);
    const auto rewrite = [&](Polynomial &value) {
      value = value.substitute([&](Symbol symbol) {
        return symbol == division.dividend ? quotient * division.divisor + remainder
                                           : Polynomial::of(symbol);
      });
    };
    rewrite(section.start);
    rewrite(section.bytes);
    for_each(section.facts, rewrite);
    section.facts.insert(section.facts.begin(),
                         {quotient, remainder, division.divisor - remainder - 1});
  }
  return section;
}

/// Divides one digit after another, for as long as the body does. The counter is then a number in
/// these digits, and a later iteration has a greater one after some that are equal.
std::optional<Obligations> whenApartInDigits(const Section &earlier, const Section &later,
                                             const Symbolic &values,
                                             std::vector<Symbolic::Division> used,
                                             const std::vector<Symbol> &digits, int &tries) try {
  for (const Symbolic::Division &division : values.divisions()) {
    const auto place = find(digits, division.dividend);
    if (place == digits.end() || --tries < 0)
      continue;
    std::vector<Symbol> finer(digits.begin(), place);
    finer.insert(finer.end(), {division.quotient, division.remainder});
    finer.insert(finer.end(), std::next(place), digits.end());
    used.push_back(division);
    if (auto found = whenApartInDigits(earlier, later, values, used, finer, tries))
      return found;
    used.pop_back();
  }
  if (used.empty())
    return std::nullopt;
  Obligations all;
  for (const Symbolic::Division &division : used)
    if (!values.spell(division.divisor))
      return std::nullopt;
    else if (!division.divisor.asConstant())
      all.insert({{division.divisor - 1}});
  for (const auto &[index, digit] : enumerate(digits)) {
    const Advance advance{digit, 1, ArrayRef(digits).take_front(index)};
    const Clause clause =
        Comparison(values, advance, true).run(inDigits(earlier, used), inDigits(later, used));
    if (clause.empty())
      return std::nullopt;
    if (!clause.contains({}))
      all.insert(clause);
  }
  return all;
} catch (const Polynomial::TooLarge &) {
  return std::nullopt;
}

/// Of conditions that differ only by a constant, the strictest stands for all.
Obligations simplified(const Obligations &obligations) {
  Obligations rest;
  std::map<Polynomial, std::int64_t> least;
  for (const Clause &clause : obligations) {
    if (clause.size() > 1) {
      rest.insert(clause);
      continue;
    }
    for (const Polynomial &need : *clause.begin()) {
      std::int64_t &constant =
          least.try_emplace(need - need.constantTerm(), INT64_MAX).first->second;
      constant = std::min(constant, need.constantTerm());
    }
  }
  for (const auto &[need, constant] : least)
    rest.insert({{need + constant}});
  return rest;
}

} // namespace

std::optional<Obligations> whenApart(const Section &earlier, const Section &later,
                                     const Symbolic &values, std::optional<std::int64_t> step,
                                     bool countsUp) {
  const Advance advance{Symbolic::counter, step.value_or(countsUp ? 1 : -1)};
  const Clause clause = Comparison(values, advance, countsUp).run(earlier, later);
  if (!clause.empty())
    return clause.contains({}) ? Obligations() : Obligations{clause};
  int tries = 16;
  return whenApartInDigits(earlier, later, values, {}, {Symbolic::counter}, tries);
}

Spelling spell(const Obligations &obligations, const Symbolic &values) {
  Spelling whole;
  std::vector<std::string> clauses;
  for (const Clause &clause : simplified(obligations)) {
    std::vector<std::string> ways;
    for (const Conjunction &conjunction : clause) {
      std::vector<std::string> needs;
      for (const Polynomial &need : conjunction) {
        const Spelling own = values.spellSize(need).value();
        needs.push_back(own.text + " >= 0");
        append_range(whole.guards, own.guards);
      }
      ways.push_back(needs.size() > 1 ? '(' + join(needs, " && ") + ')' : needs.front());
    }
    clauses.push_back(ways.size() > 1 ? '(' + join(ways, " || ") + ')' : ways.front());
  }
  whole.text = join(clauses, " && ");
  return whole;
}

} // namespace parcc::effects
