#include "AffineEvaluator.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/SaveAndRestore.h"
#include <numeric>

namespace parcc {
using namespace ir;
namespace {

/// 64-bit parameters are checked against this, so that bounds computed from them cannot overflow.
constexpr std::int64_t parameterLimit = std::int64_t{1} << 40;
/// Values stay below this, which leaves room to add a few of them.
constexpr std::int64_t hugeValue = std::int64_t{1} << 60;
/// Of all factors in bounds and tests. A larger one would leave the parameters too small a range.
constexpr std::int64_t largestCommonMultiple = std::int64_t{1} << 32;
/// A larger factor belongs to a hash, which is meant to wrap.
constexpr std::int64_t largestInnocentFactor = std::int64_t{1} << 24;

constexpr const char *noWrapping = "no index or bound wraps around";

bool isIntegral(Type type) { return isInteger(type) || type == Type::Bool; }

bool keepsValue(Type from, Type to) {
  return from == Type::Bool || (sizeOf(to) > sizeOf(from) && (isSigned(to) || !isSigned(from)));
}

isl::set compare(Op op, const isl::pw_aff &left, const isl::pw_aff &right) {
  switch (op) {
  case Op::Less:
    return left.lt_set(right);
  case Op::LessEqual:
    return left.le_set(right);
  case Op::Equal:
    return left.eq_set(right);
  default:
    return left.ne_set(right);
  }
}

Expr isWithin(const Expr &value, std::int64_t least, std::int64_t greatest) {
  return atMost(cast(Type::U64, value) + constant(Type::U64, -least),
                constant(Type::U64, greatest - least));
}

} // namespace

Polynomial AffineEvaluator::add(Atom atom) {
  atoms.push_back(std::move(atom));
  return Polynomial::term({static_cast<AtomId>(atoms.size() - 1)});
}

void AffineEvaluator::enter(const Var &counter, const isl::id &dimension,
                            const isl::pw_aff &value) {
  variantIds.push_back(dimension);
  counters[counter] = atoms.size();
  add({Atom::Kind::Counter, cast(Type::I64, counter), value});
}

isl::pw_aff AffineEvaluator::parameterFor(const Expr &value, Type type) {
  const isl::id id = model.symbols.idOf(value);
  const isl::pw_aff parameter = poly::parameter(id);
  if (llvm::any_of(limits, [&](const auto &limit) { return limit.first.get() == id.get(); }))
    return parameter;
  const std::int64_t least = std::max(leastOf(type), -parameterLimit);
  const std::int64_t greatest = std::min(greatestOf(type), parameterLimit);
  limits.emplace_back(id, parameter.ge_set(poly::constant(ctx, least))
                              .intersect(parameter.le_set(poly::constant(ctx, greatest))));
  if (sizeOf(type) == 8)
    model.magnitudes.push_back(
        {isWithin(value, least, greatest), "sizes and offsets are within 2^40"});
  return parameter;
}

bool AffineEvaluator::admitsFactor(std::int64_t factor) {
  const std::int64_t more = std::abs(factor) / std::gcd(factor, commonMultiple);
  if (more > largestCommonMultiple / commonMultiple)
    return false;
  commonMultiple *= more;
  return true;
}

void AffineEvaluator::limitParameters() {
  const std::int64_t limit = hugeValue / commonMultiple;
  if (limit >= parameterLimit)
    return;
  for (const isl::id &id : llvm::make_first_range(limits))
    model.magnitudes.push_back({isWithin(model.symbols.toExpr(poly::parameter(id)), -limit, limit),
                                "sizes are small enough for the loop's constants"});
}

isl::set AffineEvaluator::withinLimits(const isl::set &set) const {
  isl::set result = set;
  for (const auto &[id, limit] : limits)
    if (poly::involves(set, id))
      result = result.intersect(limit);
  return model.context ? result.intersect(*model.context) : result;
}

bool AffineEvaluator::has(const Polynomial &polynomial,
                          llvm::function_ref<bool(const Atom &)> test) const {
  return llvm::any_of(polynomial.terms(), [&](const auto &term) {
    return llvm::any_of(term.first, [&](AtomId id) { return test(atoms[id]); });
  });
}

bool AffineEvaluator::isVariant(const Polynomial &polynomial) const {
  return has(polynomial, [](const Atom &atom) { return atom.kind != Atom::Kind::Invariant; });
}

bool AffineEvaluator::isAffine(const Polynomial &polynomial) const {
  return !has(polynomial, [](const Atom &atom) { return atom.kind == Atom::Kind::Unknown; }) &&
         llvm::all_of(polynomial.terms(), [&](const auto &term) {
           return term.first.size() <= 1 || !isVariant(Polynomial::term(term.first));
         });
}

std::map<AtomId, Polynomial> AffineEvaluator::stridesIn(const Polynomial &polynomial) const {
  std::map<AtomId, Polynomial> strides;
  for (const auto &[monomial, coefficient] : polynomial.terms()) {
    Monomial variant, invariant;
    for (const AtomId id : monomial)
      (isVariant(id) ? variant : invariant).push_back(id);
    if (variant.size() == 1)
      strides[variant[0]] = strides[variant[0]] + Polynomial::term(invariant, coefficient);
  }
  return strides;
}

isl::pw_aff AffineEvaluator::toAffine(const Polynomial &polynomial) {
  isl::pw_aff sum = poly::constant(ctx, 0);
  for (const auto &[monomial, coefficient] : polynomial.terms()) {
    const Atom *single = monomial.size() == 1 ? &atoms[monomial[0]] : nullptr;
    isl::pw_aff factor = poly::constant(ctx, 1);
    if (single && single->value) {
      factor = single->bounds ? single->value->intersect_params(*single->bounds) : *single->value;
    } else if (!monomial.empty()) {
      const Expr value = toExpr(Polynomial::term(monomial));
      const bool widened = value.is(Op::Cast) && isIntegral(value[0].type());
      factor = parameterFor(speculate(value), widened ? value[0].type() : Type::I64);
    }
    sum = sum.add(factor.scale(coefficient));
  }
  return sum;
}

Expr AffineEvaluator::toExpr(const Polynomial &polynomial) const {
  // Counters come before the sizes that they are multiplied by, and positive terms come first.
  std::multimap<bool, std::pair<Monomial, std::int64_t>> terms;
  for (const auto &term : polynomial.terms())
    terms.emplace(term.second < 0 || term.first.empty(), term);
  Expr sum = i64(0);
  for (auto &[monomial, coefficient] : llvm::make_second_range(terms)) {
    std::ranges::sort(monomial, {}, [&](AtomId id) { return std::pair(!isVariant(id), id); });
    Expr product = i64(std::abs(coefficient));
    for (const AtomId id : monomial)
      product = product * atoms[id].expr;
    sum = coefficient > 0        ? sum + product
          : sum.asInteger() == 0 ? unary(Op::Neg, product)
                                 : sum - product;
  }
  return sum;
}

Polynomial AffineEvaluator::opaque(const Expr &expr) {
  const Expr value = cast(Type::I64, expr);
  if (ranges.isInvariant(expr)) {
    const auto [known, isNew] = invariants.try_emplace(value, atoms.size());
    return isNew ? add({Atom::Kind::Invariant, value}) : Polynomial::term({known->second});
  }
  const Range range = ranges.of(expr);
  if (!range)
    return add({Atom::Kind::Unknown, value});
  const isl::id own = model.symbols.temporary();
  variantIds.push_back(own);
  const isl::pw_aff any = poly::parameter(own);
  const llvm::SaveAndRestore cautious(mayAssume, false);
  // A bound may read the first value of a variable, which is no `exact` value of that variable.
  const auto limit = [&](const Expr &bound) {
    return ranges.isInvariant(bound) ? toAffine(exact(bound)) : parameterFor(bound, Type::I64);
  };
  const isl::set bounds = limit(range.low).le_set(any).intersect(any.le_set(limit(range.high)));
  return add({Atom::Kind::Bounded, value, any, own, bounds});
}

std::optional<Polynomial> AffineEvaluator::ringOperation(const Expr &expr, bool exactly) {
  const auto operand = [&](unsigned index) {
    return exactly ? exact(expr[index]) : congruent(expr[index]);
  };
  const auto tame = [](const Polynomial &result) {
    return result.isTame() ? std::optional(result) : std::nullopt;
  };
  if (expr.is(Op::Neg))
    return operand(0) * -1;
  if (expr.is(Op::BitNot))
    return operand(0) * -1 - 1;
  if (expr.is(Op::Shl) && expr[1].asInteger() >= 0 && expr[1].asInteger() < 31 && !exactly)
    return tame(operand(0) * (std::int64_t{1} << *expr[1].asInteger()));
  if (expr.is(Op::Shl) && !expr[1].asInteger() && !exactly && ranges.isInvariant(expr[1]) &&
      !ranges.isInvariant(expr[0]))
    return tame(asFactor(operand(0)) * opaque(binary(Op::Shl, constant(expr.type(), 1), expr[1])));
  if (!expr.is(Op::Add) && !expr.is(Op::Sub) && !expr.is(Op::Mul))
    return std::nullopt;
  const Polynomial left = operand(0), right = operand(1);
  if (expr.is(Op::Mul) && left.degree() > 0 && right.degree() > 0)
    return tame(asFactor(left) * asFactor(right));
  return tame(expr.is(Op::Add) ? left + right : expr.is(Op::Sub) ? left - right : left * right);
}

/// A quotient such as `n / 2` can be the length of a row only as a parameter.
Polynomial AffineEvaluator::asFactor(const Polynomial &polynomial) {
  Polynomial result = polynomial;
  for (const auto &[monomial, coefficient] : polynomial.terms())
    for (const AtomId id : monomial)
      if (const Expr value = atoms[id].expr;
          atoms[id].kind == Atom::Kind::Affine && ranges.isInvariant(value))
        result = result.withAtomReplaced(id, opaque(value));
  return result;
}

std::optional<Polynomial> AffineEvaluator::halvedIn(const Expr &expr) {
  const bool halves = (expr.is(Op::Div) && expr[1].asInteger() == 2) ||
                      (expr.is(Op::Shr) && expr[1].asInteger() == 1);
  const auto divides = [](const Expr &part) { return part.is(Op::Div) || part.is(Op::Shr); };
  if (!halves || !isInteger(expr.type()) || hasLoad(expr) || ranges.isInvariant(expr) ||
      anyOf(expr[0], divides))
    return std::nullopt;
  const Polynomial whole = exact(expr[0]);
  return whole.isAlwaysEven() ? std::optional(whole) : std::nullopt;
}

/// Equal to `expr` modulo 2 to the width of its type.
Polynomial AffineEvaluator::congruent(const Expr &expr) {
  const Type type = expr.type();
  if (const std::optional<std::int64_t> value = expr.asInteger()) {
    const Polynomial nearest = wrapTo(integerType(sizeOf(type), true), *value);
    return nearest.isTame() ? nearest : add({Atom::Kind::Unknown, cast(Type::I64, expr)});
  }
  if (expr.is(Op::Cast) && isInteger(type) && isIntegral(expr[0].type()))
    return sizeOf(expr[0].type()) >= sizeOf(type) ? congruent(expr[0]) : exact(expr[0]);
  if (const std::optional<Polynomial> result = ringOperation(expr, false))
    return *result;
  if (const auto counter = counters.find(expr.var()); counter != counters.end())
    return Polynomial::term({counter->second});
  if (const std::optional<isl::pw_aff> value = piecewise(expr))
    return add({Atom::Kind::Affine, cast(Type::I64, expr), value});
  const std::optional<Polynomial> twice = halvedIn(expr);
  const Polynomial result = opaque(expr);
  if (twice)
    atoms[result.terms().begin()->first.front()].twice = twice;
  return result;
}

Polynomial AffineEvaluator::exact(const Expr &expr) {
  const Type type = expr.type();
  if (const std::optional<std::int64_t> value = expr.asInteger())
    return Polynomial(*value).isTame() && (type != Type::U64 || *value >= 0)
               ? *value
               : add({Atom::Kind::Unknown, cast(Type::I64, expr)});
  const bool converts = expr.is(Op::Cast) && isInteger(type) && isIntegral(expr[0].type());
  if (converts && keepsValue(expr[0].type(), type))
    return exact(expr[0]);
  if (cannotOverflow(type))
    if (const std::optional<Polynomial> result = ringOperation(expr, true))
      return *result;
  const Polynomial result = congruent(expr);
  const bool isOwnAtom = !converts && toExpr(result) == cast(Type::I64, expr);
  // An atom is an `I64`. A `U64` parameter is checked to be one; data is never taken for affine.
  if (isOwnAtom || fits(result, type))
    return result;
  if (sizeOf(type) <= 2 && !ranges.isInvariant(expr) && isAffine(result) &&
      !has(result, [](const Atom &atom) { return atom.own.has_value(); })) {
    const isl::val least(ctx, leastOf(type));
    const isl::pw_aff folded =
        toAffine(result).add_constant(least.neg()).mod(1L << (8 * sizeOf(type)));
    return add({Atom::Kind::Affine, cast(Type::I64, expr), folded.add_constant(least)});
  }
  const Polynomial whole = opaque(expr);
  if (type == Type::U64 && !isVariant(whole))
    exclude(toAffine(whole).lt_set(poly::constant(ctx, 0)), noWrapping);
  return whole;
}

/// Intervals are tighter for `i * (i - 1)` than for `i * i - i`.
Expr AffineEvaluator::factored(const Polynomial &polynomial) const {
  for (const AtomId id : polynomial.terms().begin()->first)
    if (const auto [quotient, rest] = polynomial.dividedBy(Polynomial::term({id}));
        isVariant(id) && rest == 0)
      return atoms[id].expr * toExpr(quotient);
  return toExpr(polynomial);
}

bool AffineEvaluator::fits(const Polynomial &polynomial, Type type) {
  if (has(polynomial, [](const Atom &atom) { return atom.kind == Atom::Kind::Unknown; }))
    return type == Type::I64;
  const bool mayAssumeHere =
      mayAssume && sizeOf(type) >= 4 &&
      !has(polynomial, [](const Atom &atom) { return atom.own.has_value(); }) &&
      llvm::all_of(polynomial.terms(), [](const auto &term) {
        return term.first.empty() || std::abs(term.second) <= largestInnocentFactor;
      });
  // isl's bounds on a value near the ends of `I64` would overflow; those of intervals saturate.
  const auto mayBeHuge = [&] {
    const isl::pw_aff value = toAffine(polynomial), huge = poly::constant(ctx, hugeValue);
    return !withinLimits(value.gt_set(huge).unite(value.lt_set(huge.neg())).intersect(*here))
                .is_empty();
  };
  if (!isAffine(polynomial) || (sizeOf(type) == 8 && mayBeHuge())) {
    const Range range = ranges.of(factored(polynomial));
    if (!mayAssumeHere || !range)
      return false;
    const Expr fitting = both(atMost(i64(std::max(leastOf(type), -INT64_MAX)), range.low),
                              less(range.high, i64(greatestOf(type))));
    model.assumptions.push_back(
        {either(negation(model.symbols.toExpr(parametersOf(*here))), fitting), noWrapping});
    return true;
  }
  const isl::pw_aff value = toAffine(polynomial);
  const isl::set reached = parametersOf(*here);
  isl::set violations = poly::nothing(ctx);
  for (const isl::set &outside : {value.lt_set(poly::constant(ctx, leastOf(type))),
                                  value.gt_set(poly::constant(ctx, greatestOf(type)))})
    if (!withinLimits(outside.intersect(*here)).is_empty())
      violations = violations.unite(parametersOf(outside.intersect(*here)));
  if (violations.is_empty())
    return true;
  if (!mayAssumeHere || withinLimits(reached.subtract(violations)).is_empty())
    return false;
  exclude(violations, noWrapping);
  return true;
}

void AffineEvaluator::exclude(const isl::set &violations, const std::string &what) {
  if (withinLimits(violations).is_empty())
    return;
  model.assumptions.push_back({negation(model.symbols.toExpr(violations)), what});
  // Only a convex context keeps later steps cheap.
  const isl::set allowed = violations.complement().coalesce();
  if (allowed.n_basic_set() == 1)
    model.context = model.context ? model.context->intersect(allowed) : allowed;
}

std::optional<isl::pw_aff> AffineEvaluator::exactAffine(const Expr &expr) {
  if (!isIntegral(expr.type()) || hasLoad(expr))
    return std::nullopt;
  const Polynomial value = exact(expr);
  if (!isAffine(value) || has(value, [](const Atom &atom) { return atom.own.has_value(); }) ||
      !llvm::all_of(value.terms(), [&](const auto &term) {
        return term.first.empty() || admitsFactor(term.second);
      }))
    return std::nullopt;
  return toAffine(value);
}

std::optional<isl::pw_aff> AffineEvaluator::piecewise(const Expr &expr) {
  if (!isInteger(expr.type()) || expr.operands().size() < 2 || hasLoad(expr))
    return std::nullopt;
  // An invariant is cheaper as one parameter, but a bound like `n / 2` must stay related to `n`.
  if (ranges.isInvariant(expr) && !expr.is(Op::Div) && !expr.is(Op::Shr))
    return std::nullopt;
  if (expr.is(Op::Select)) {
    const Outcomes choice = outcomesOf(expr[0]);
    const auto branch = [&](const Expr &value, const isl::set &taken) {
      const llvm::SaveAndRestore narrower(here, {here->intersect(taken)});
      const std::optional<isl::pw_aff> result = exactAffine(value);
      return result ? std::optional(result->intersect_params(taken)) : std::nullopt;
    };
    const auto ifTrue = choice.isExact ? branch(expr[1], choice.mayHold) : std::nullopt;
    const auto ifFalse = ifTrue ? branch(expr[2], choice.mayFail) : std::nullopt;
    return ifFalse ? std::optional(ifTrue->union_add(*ifFalse)) : std::nullopt;
  }
  if (expr.is(Op::Min) || expr.is(Op::Max)) {
    const auto left = exactAffine(expr[0]), right = exactAffine(expr[1]);
    if (!left || !right)
      return std::nullopt;
    return expr.is(Op::Min) ? left->min(*right) : left->max(*right);
  }
  const std::int64_t by = expr[1].asInteger().value_or(0);
  const bool divides = expr.is(Op::Div) || expr.is(Op::Rem) || expr.is(Op::FloorDiv);
  const bool masks = expr.is(Op::BitAnd) && llvm::isPowerOf2_64(static_cast<std::uint64_t>(by) + 1);
  if (by <= 0 || by > largestInnocentFactor || !(divides || masks || (expr.is(Op::Shr) && by < 24)))
    return std::nullopt;
  // Several strides that wrap around, as in `u[5 * j % 128][3 * j % 256]`, take isl minutes.
  constexpr std::int64_t shortPeriod = 32;
  if ((masks || expr.is(Op::Rem)) && by > shortPeriod &&
      anyOf(expr[0], [](const Expr &part) { return part.is(Op::Mul); }))
    return std::nullopt;
  const std::optional<isl::pw_aff> left = exactAffine(expr[0]);
  if (!left || !admitsFactor(masks ? by + 1 : expr.is(Op::Shr) ? 1L << by : by))
    return std::nullopt;
  if (masks)
    return left->mod(by + 1);
  const isl::pw_aff divisor = poly::constant(ctx, expr.is(Op::Shr) ? 1L << by : by);
  const bool truncates =
      (expr.is(Op::Div) || expr.is(Op::Rem)) &&
      !withinLimits(left->lt_set(poly::constant(ctx, 0)).intersect(*here)).is_empty();
  if (expr.is(Op::Rem))
    return truncates ? left->tdiv_r(divisor) : left->mod(by);
  return truncates ? left->tdiv_q(divisor) : left->div(divisor).floor();
}

Outcomes AffineEvaluator::outcomesOf(const Expr &condition) {
  const auto exactly = [](const isl::set &holds) {
    return Outcomes{holds, holds.complement(), true};
  };
  if (const std::optional<std::int64_t> known = condition.asInteger())
    return exactly(*known ? poly::universe(ctx) : poly::nothing(ctx));
  if (condition.is(Op::Not)) {
    const Outcomes inner = outcomesOf(condition[0]);
    return {inner.mayFail, inner.mayHold, inner.isExact};
  }
  if (condition.is(Op::Or)) {
    const Outcomes neither =
        outcomesOf(Expr({.op = Op::And,
                         .type = Type::Bool,
                         .operands = {negation(condition[0]), negation(condition[1])}}));
    return {neither.mayFail, neither.mayHold, neither.isExact};
  }
  if (condition.is(Op::And)) {
    const Outcomes left = outcomesOf(condition[0]);
    const llvm::SaveAndRestore narrower(here, {here->intersect(left.mayHold)});
    const Outcomes right = outcomesOf(condition[1]);
    return {left.mayHold.intersect(right.mayHold).coalesce(),
            left.mayFail.unite(left.mayHold.intersect(right.mayFail)).coalesce(),
            left.isExact && right.isExact};
  }
  if (condition.is(Op::Cast) && isInteger(condition[0].type()))
    return outcomesOf(unequal(condition[0], constant(condition[0].type(), 0)));
  if (isComparison(condition.op()))
    if (const auto left = exactAffine(condition[0]))
      if (const auto right = exactAffine(condition[1]))
        return exactly(compare(condition.op(), *left, *right));
  if (ranges.isInvariant(condition))
    return exactly(toAffine(opaque(condition)).gt_set(poly::constant(ctx, 0)));
  return {poly::universe(ctx), poly::universe(ctx), false};
}

Polynomial AffineEvaluator::offset(const Expr &expr, const isl::set &where) {
  here = where, mayAssume = true;
  return congruent(expr);
}

std::optional<isl::pw_aff> AffineEvaluator::bound(const Expr &expr, const isl::set &where) {
  here = where, mayAssume = true;
  return exactAffine(expr);
}

Outcomes AffineEvaluator::outcomes(const Expr &condition, const isl::set &where) {
  here = where, mayAssume = false;
  return outcomesOf(condition);
}

/// An invariant condition that implies `condition` throughout the region; null if none is found.
Expr AffineEvaluator::sufficientFor(const Expr &condition) {
  if (ranges.isInvariant(condition))
    return speculate(condition);
  if (condition.is(Op::And) || condition.is(Op::Or)) {
    const Expr left = sufficientFor(condition[0]), right = sufficientFor(condition[1]);
    if (left && right)
      return binary(condition.op(), left, right);
    return condition.is(Op::And) ? Expr() : left ? left : right;
  }
  if ((!condition.is(Op::Less) && !condition.is(Op::LessEqual)) || !isInteger(condition[0].type()))
    return {};
  const Polynomial left = exact(condition[0]), right = exact(condition[1]);
  const Range slack = ranges.of(toExpr(right - left));
  if (!slack)
    return {};
  const Expr ordered = binary(condition.op(), i64(0), slack.low);
  // Atoms are signed, so an unsigned comparison also needs a left side that is not negative.
  const Range smaller = ranges.of(toExpr(left));
  return isSigned(condition[0].type()) ? ordered
         : smaller                     ? both(ordered, atMost(i64(0), smaller.low))
                                       : Expr();
}

bool AffineEvaluator::require(const Expr &condition, const isl::set &where,
                              const std::string &what) {
  here = where, mayAssume = true;
  if (const Outcomes known = outcomesOf(condition); known.isExact) {
    exclude(parametersOf(known.mayFail.intersect(where)), what);
    return true;
  }
  const Expr enough = sufficientFor(condition);
  if (enough)
    model.assumptions.push_back(
        {either(negation(model.symbols.toExpr(parametersOf(where))), enough), what});
  return static_cast<bool>(enough);
}

} // namespace parcc
