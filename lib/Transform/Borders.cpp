#include "parcc/Transform/Borders.h"
#include "parcc/Analysis/Symbols.h"
#include "parcc/IR/Build.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// Within these, no sum of terms overflows. A model's counters stay far below the first.
constexpr std::int64_t largestValue = std::int64_t{1} << 42, largestFactor = 64, mostTerms = 16;
/// A smaller constant is taken for the border at which the counter starts.
constexpr std::int64_t leastLength = 12;

/// A sum of multiples of `I64`s.
struct Linear {
  std::vector<std::pair<Expr, std::int64_t>> terms = {};
  std::int64_t constant = 0;

  std::int64_t factorOf(const Expr &atom) const {
    const auto found = std::ranges::find(terms, atom, [](const auto &term) { return term.first; });
    return found == terms.end() ? 0 : found->second;
  }

  Linear plus(const Linear &other, std::int64_t times = 1) const {
    Linear sum = *this;
    sum.constant += times * other.constant;
    for (const auto &[atom, factor] : other.terms) {
      const std::int64_t total = factorOf(atom) + times * factor;
      std::erase_if(sum.terms, [&](const auto &term) { return term.first == atom; });
      if (total != 0)
        sum.terms.emplace_back(atom, total);
    }
    return sum;
  }
  Linear plus(std::int64_t amount) const { return plus(Linear{.constant = amount}); }
  Linear minus(const Linear &other) const { return plus(other, -1); }

  bool isSmall() const {
    return std::abs(constant) < largestValue && std::ssize(terms) <= mostTerms &&
           llvm::all_of(terms, [](auto &term) { return std::abs(term.second) <= largestFactor; });
  }

  Expr value(llvm::function_ref<Expr(const Expr &)> valueOf) const {
    Expr sum = i64(0);
    for (const auto &[atom, factor] : terms)
      sum = factor < 0 ? sum - i64(-factor) * valueOf(atom) : sum + i64(factor) * valueOf(atom);
    return constant < 0 ? sum - i64(-constant) : sum + i64(constant);
  }

  bool operator==(const Linear &) const = default;
};

/// Those that must not be negative.
using Needs = std::vector<Linear>;

class InteriorFinder {
public:
  explicit InteriorFinder(const For &loop)
      : loop(loop), counter(loop.counter), changing(assignedVars({loop})) {
    forEachExpr(loop.body, [&](const Expr &expr) {
      if (expr.is(Op::Load) && expr.access() && expr.access()->values && sizeOf(expr.type()) < 8)
        ranges.try_emplace(cast(Type::I64, expr), Linear{.constant = expr.access()->values->first},
                           Linear{.constant = expr.access()->values->second});
    });
  }

  std::optional<Interior> run() {
    Block body = simplify(loop.body);
    if (!hasDecided)
      return std::nullopt;
    Expr begin = i64(-largestValue), end = i64(largestValue), isSome = boolean(true);
    const auto within = [](const Expr &value) {
      return limited(value, i64(-largestValue), i64(largestValue));
    };
    const auto isWide = [](const Expr &atom) {
      return !atom.is(Op::Cast) || sizeOf(atom[0].type()) == 8;
    };
    const auto ahead = [&](const Expr &atom) {
      return isWide(atom) ? within(speculate(atom)) : speculate(atom);
    };
    for (const Expr &atom : atoms)
      if (isWide(atom))
        isSome = both(isSome, equal(ahead(atom), speculate(atom)));
    for (const Linear &need : needs) {
      const std::int64_t factor = need.factorOf(counter);
      const Expr rest = need.plus({{{counter, factor}}}, -1).value(ahead);
      if (factor > 0)
        begin = max(begin, i64(0) - floorDiv(rest, factor));
      else if (factor < 0)
        end = min(end, floorDiv(rest, -factor) + i64(1));
      else
        isSome = both(isSome, atMost(i64(0), rest));
    }
    return Interior{begin, select(isSome, end, i64(-largestValue)), std::move(body)};
  }

private:
  const For &loop;
  const Expr counter;
  const VarSet changing;
  /// The least and the greatest value of each inner counter whose range the loop does not change,
  /// and of each load from a constant table.
  std::unordered_map<Expr, std::pair<Linear, Linear>> ranges;
  Needs needs;
  std::vector<Expr> atoms; ///< of the forms that the interior relies on
  bool hasDecided = false;

  bool isFixed(const Expr &expr) const { return isInvariantInteger(expr, changing); }

  static void keepWithin(Type type, const Linear &form, Needs &own) {
    own.push_back(form.plus(-leastOf(type)));
    own.push_back(Linear{.constant = greatestOf(type)}.minus(form));
  }

  /// Equal to the expression if the needs hold. A `U64` is equal only modulo 2^64.
  std::optional<Linear> formOf(const Expr &expr, Needs &own) const {
    const Type type = expr.type();
    if (!isInteger(type))
      return std::nullopt;
    if (const std::optional<std::int64_t> value = expr.asInteger())
      return *value > -largestValue && *value < largestValue
                 ? std::optional(Linear{.constant = *value})
                 : std::nullopt;
    if (expr == counter || ranges.contains(expr))
      return Linear{{{expr, 1}}};
    if (const Expr wide = cast(Type::I64, expr); ranges.contains(wide))
      return Linear{{{wide, 1}}};
    Needs inner;
    std::optional<Linear> form = formOfOperation(expr, inner);
    if (!form || !form->isSmall())
      return isFixed(expr) ? std::optional(Linear{{{cast(Type::I64, expr), 1}}}) : std::nullopt;
    const bool mayWrap = expr.is(Op::Cast) ? leastOf(expr[0].type()) < leastOf(type) ||
                                                 greatestOf(expr[0].type()) > greatestOf(type)
                                           : !cannotOverflow(type);
    if (mayWrap && sizeOf(type) < 8) {
      if (isFixed(expr))
        return Linear{{{cast(Type::I64, expr), 1}}};
      keepWithin(type, *form, inner);
    }
    llvm::append_range(own, inner);
    return form;
  }

  std::optional<Linear> formOfOperation(const Expr &expr, Needs &own) const {
    if (expr.is(Op::Cast))
      return formOf(expr[0], own);
    if (!expr.is(Op::Add) && !expr.is(Op::Sub) && !expr.is(Op::Mul))
      return std::nullopt;
    const std::optional<Linear> left = formOf(expr[0], own), right = formOf(expr[1], own);
    if (!left || !right)
      return std::nullopt;
    if (!expr.is(Op::Mul))
      return left->plus(*right, expr.is(Op::Add) ? 1 : -1);
    const auto &[factor, other] =
        left->terms.empty() ? std::tie(*left, *right) : std::tie(*right, *left);
    return factor.terms.empty() && std::abs(factor.constant) <= largestFactor
               ? std::optional(Linear().plus(other, factor.constant))
               : std::nullopt;
  }

  std::optional<Linear> exactFormOf(const Expr &expr, Needs &own) const {
    std::optional<Linear> form = formOf(expr, own);
    if (form && expr.type() == Type::U64)
      own.push_back(*form);
    return form;
  }

  void noteAtoms(const Linear &form) {
    for (const Expr &atom : llvm::make_first_range(form.terms))
      if (isFixed(atom) && !llvm::is_contained(atoms, atom))
        atoms.push_back(atom);
  }

  /// For every value of the inner counters.
  void require(const Needs &own) {
    for (const Linear &whole : own) {
      Linear need = whole;
      for (const auto &[atom, factor] : whole.terms)
        if (const auto range = ranges.find(atom); range != ranges.end())
          need = need.plus({{{atom, factor}}}, -1)
                     .plus(factor > 0 ? range->second.first : range->second.second, factor);
      noteAtoms(need);
      if (!llvm::is_contained(needs, need))
        needs.push_back(need);
    }
  }

  /// Whether `left` is less than `right` in the interior, where the two differ by at least
  /// `gapIfLess`, or else `gapIfGreater`. One of them must move with the counter.
  std::optional<bool> isLess(const Expr &left, const Expr &right, std::int64_t gapIfLess,
                             std::int64_t gapIfGreater) {
    Needs own;
    const std::optional<Linear> first = exactFormOf(left, own), second = exactFormOf(right, own);
    if (!first || !second || (first->factorOf(counter) == 0) == (second->factorOf(counter) == 0))
      return std::nullopt;
    const bool movesLeft = first->factorOf(counter) != 0;
    const Linear &border = movesLeft ? *second : *first;
    const bool isLow = border.terms.empty() && border.constant < leastLength;
    return settle(movesLeft != isLow, *first, *second, gapIfLess, gapIfGreater, own);
  }

  bool settle(bool less, const Linear &first, const Linear &second, std::int64_t gapIfLess,
              std::int64_t gapIfGreater, Needs own) {
    own.push_back(less ? second.minus(first).plus(-gapIfLess)
                       : first.minus(second).plus(-gapIfGreater));
    noteAtoms(first), noteAtoms(second);
    require(own);
    hasDecided = true;
    return less;
  }

  /// The operand that moves, as a clamp keeps it.
  Expr decideClamp(const Expr &expr) {
    Needs own;
    const std::optional<Linear> first = exactFormOf(expr[0], own),
                                second = exactFormOf(expr[1], own);
    if (!first || !second || (first->factorOf(counter) == 0) == (second->factorOf(counter) == 0))
      return expr;
    const bool movesLeft = first->factorOf(counter) != 0;
    settle(movesLeft == expr.is(Op::Min), *first, *second, 0, 0, own);
    return expr[movesLeft ? 0 : 1];
  }

  /// `(x + 1) % n` stays in its first period, and `(x - 1 + n) % n` in its second.
  Expr decideRemainder(const Expr &expr) {
    Needs own;
    const std::optional<Linear> value = exactFormOf(expr[0], own),
                                period = exactFormOf(expr[1], own);
    if (!value || !period || value->factorOf(counter) != 1 || !isFixed(expr[1]) ||
        (period->terms.empty() && period->constant < 2 * leastLength))
      return expr;
    const bool addsPeriod = period->terms.empty() ? value->constant > period->constant / 2
                                                  : value->factorOf(period->terms.front().first) ==
                                                        period->terms.front().second;
    const Linear rest = addsPeriod ? value->minus(*period) : *value;
    // The bare counter is taken apart, and goes through many periods.
    if (!addsPeriod && *value == Linear{{{counter, 1}}})
      return expr;
    own.push_back(rest);
    settle(true, rest, *period, 1, 0, own);
    return addsPeriod ? expr[0] - expr[1] : expr[0];
  }

  Expr decide(const Expr &expr) {
    if (expr.operands().size() != 2 || !isInteger(expr[0].type()))
      return expr;
    if (expr.is(Op::Min) || expr.is(Op::Max))
      return decideClamp(expr);
    if (expr.is(Op::Rem))
      return decideRemainder(expr);
    if (!isComparison(expr.op()))
      return expr;
    const std::optional<bool> less =
        isLess(expr[0], expr[1], expr.is(Op::LessEqual) ? 0 : 1, expr.is(Op::Less) ? 0 : 1);
    return !less ? expr : boolean(expr.is(Op::NotEqual) || (*less && !expr.is(Op::Equal)));
  }

  /// Compilers find no stride in a counter that is narrowed and widened again.
  Expr widen(const Expr &expr) {
    Needs own;
    if (expr.is(Op::Cast) && sizeOf(expr.type()) == 8 && isInteger(expr.type()) &&
        sizeOf(expr[0].type()) == 4 && reads(expr, loop.counter))
      if (const std::optional<Linear> form = formOf(expr, own)) {
        noteAtoms(*form);
        require(own);
        return cast(expr.type(), form->value([](const Expr &atom) { return atom; }));
      }
    return expr;
  }

  Expr simplify(const Expr &expr) {
    return rewrite(expr, [&](const Expr &part) { return widen(decide(part)); });
  }

  void noteRange(const For &inner) {
    Needs own;
    const std::optional<Linear> begin = formOf(inner.begin, own), end = formOf(inner.end, own);
    if (inner.step == 1 && inner.counter->type == Type::I64 && begin && end &&
        isFixed(inner.begin) && isFixed(inner.end) && own.empty())
      ranges.insert_or_assign(inner.counter, std::pair(*begin, end->plus(-1)));
    else
      ranges.erase(inner.counter);
  }

  Block simplify(const Block &block) {
    Block result;
    for (const Stmt &stmt : block) {
      if (const auto *branch = stmt.as<If>()) {
        const Expr condition = simplify(branch->condition);
        if (const std::optional<std::int64_t> known = condition.asInteger())
          append(result, simplify(*known ? branch->then : branch->otherwise));
        else
          result.push_back(If{condition, simplify(branch->then), simplify(branch->otherwise)});
        continue;
      }
      if (const auto *inner = stmt.as<For>())
        noteRange(*inner);
      result.push_back(mapParts(
          stmt, [&](const Expr &expr) { return simplify(expr); },
          [&](const Block &inner) { return simplify(inner); }));
    }
    return result;
  }
};

} // namespace

std::optional<Interior> findInterior(const For &loop) {
  if (loop.step != 1 || loop.counter->type != Type::I64)
    return std::nullopt;
  return InteriorFinder(loop).run();
}

} // namespace parcc
