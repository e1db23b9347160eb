// Arrays whose strides are unrelated, such as `a[k * plane + j * pitch + i]`.
#include "Reference.h"
#include "llvm/ADT/STLExtras.h"
#include <numeric>
#include <set>

namespace parcc {
using namespace ir;
namespace {

constexpr std::size_t mostStrides = 5;

/// What the counters are multiplied by, longest products first. None if a factor is a sum, or if an
/// offset has no such factor, as in a sweep over the whole array.
std::vector<Polynomial> stridesOf(const AffineEvaluator &evaluator,
                                  const std::vector<Polynomial> &offsets) {
  std::map<Monomial, std::int64_t, Polynomial::Graded> factors;
  for (const Polynomial &offset : offsets) {
    if (evaluator.isVariant(offset) && evaluator.isAffine(offset))
      return {};
    for (const auto &[atom, stride] : evaluator.stridesIn(offset)) {
      if (stride.terms().size() != 1)
        return {};
      if (stride.degree() > 0)
        factors[stride.terms().begin()->first] = 0;
    }
  }
  std::vector<Polynomial> strides;
  for (auto [factor, common] : factors) {
    for (const Polynomial &offset : offsets)
      common = std::gcd(common, offset.dividedBy(Polynomial::term(factor)).first.content());
    strides.push_back(Polynomial::term(factor, std::max<std::int64_t>(common, 1)));
  }
  return strides;
}

/// How far apart two subscripts of the dimension can be.
isl::pw_aff reachOf(AffineEvaluator &evaluator, const Layout &layout,
                    const std::vector<Reference> &references, std::size_t dimension) {
  std::optional<isl::set> values;
  for (const auto &[reference, subscripts] : llvm::zip(references, layout.subscripts))
    for (const std::int64_t last :
         {0L, dimension == 0 ? (sizeOf(reference.type) / layout.unit) - 1 : 0}) {
      const isl::set own = evaluator.parametersOf(
          poly::valuesOf(evaluator.toAffine(subscripts[dimension] + last), reference.where));
      values = values ? values->unite(own).coalesce() : own;
    }
  const poly::Bounds bounds = poly::boundsOf(values.value());
  return bounds.last.sub(bounds.first).coalesce();
}

/// A check that can never pass would cost the inner loops their threads too.
bool mayStayApart(AffineEvaluator &evaluator, const Layout &layout,
                  const std::vector<Reference> &references) {
  const isl::pw_aff reach = reachOf(evaluator, layout, references, layout.sizes.size());
  isl::set passing = reach.domain();
  for (const Polynomial &stride : layout.strides) {
    const isl::pw_aff value = evaluator.toAffine(stride);
    passing = passing.intersect(reach.lt_set(value))
                  .intersect(value.ge_set(poly::constant(reach.ctx(), realisticRow)));
  }
  return !evaluator.withinLimits(passing).is_empty();
}

/// Makes a stride of each offset that tells references apart, as `width` does for the sections at
/// `0`, `width` and `2 * width` of a record. Such an offset may be longer than the true strides.
Layout withSections(const AffineEvaluator &evaluator, Layout layout) {
  const std::size_t rest = layout.sizes.size();
  std::set<Monomial> offsets;
  for (const std::vector<Polynomial> &subscripts : layout.subscripts) {
    const Polynomial apart = subscripts[rest] - layout.subscripts.front()[rest];
    for (const Monomial &monomial : llvm::make_first_range(apart.terms()))
      if (!monomial.empty() && !evaluator.isVariant(Polynomial::term(monomial)))
        offsets.insert(monomial);
  }
  for (const Monomial &offset : offsets) {
    layout.strides.push_back(Polynomial::term(offset));
    for (std::vector<Polynomial> &subscripts : layout.subscripts) {
      const auto term = subscripts[rest].terms().find(offset);
      const std::int64_t section = term == subscripts[rest].terms().end() ? 0 : term->second;
      subscripts[rest] = subscripts[rest] - Polynomial::term(offset, section);
      subscripts.emplace_back(section);
    }
  }
  return layout;
}

Expr areAllStepsApart(AffineEvaluator &evaluator, Symbols &symbols, const Layout &layout,
                      const std::vector<Reference> &references) {
  std::vector<Expr> steps{i64(1)}, reaches;
  for (const Polynomial &stride : layout.strides) {
    const Expr value = checkedValueOf(evaluator, stride);
    steps.push_back(max(value, saturatingProduct(value, i64(-1))));
  }
  reaches.reserve(steps.size());
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const isl::pw_aff reach = reachOf(evaluator, layout, references, layout.sizes.size() + index);
    reaches.push_back(select(symbols.toExpr(reach.domain()), symbols.toExpr(reach), i64(0)));
  }
  // Each step must be longer than all that the steps which are no longer can add up to.
  Expr areApart = boolean(true);
  for (const auto &[index, step] : llvm::enumerate(steps)) {
    Expr below = i64(0);
    for (const auto &[other, otherStep] : llvm::enumerate(steps))
      if (other != index && reaches[other].asInteger() != 0)
        below = saturatingSum(below, select(atMost(otherStep, step),
                                            saturatingProduct(otherStep, reaches[other]), i64(0)));
    areApart = both(areApart, either(equal(reaches[index], i64(0)),
                                     both(less(below, step), less(step, i64(INT64_MAX)))));
  }
  return areApart;
}

} // namespace

void splitByStrides(AffineEvaluator &evaluator, const std::vector<Reference> &references,
                    Layout &layout) {
  std::vector<Polynomial> offsets;
  for (const std::vector<Polynomial> &subscripts : layout.subscripts)
    offsets.push_back(subscripts.back());
  Layout split = layout;
  split.strides = stridesOf(evaluator, offsets);
  if (split.strides.size() < 2 || split.strides.size() > mostStrides ||
      llvm::is_contained(layout.isFlat, true))
    return;
  for (std::vector<Polynomial> &subscripts : split.subscripts) {
    for (const Polynomial &stride : split.strides) {
      const auto [quotient, rest] = subscripts[layout.sizes.size()].dividedBy(stride);
      subscripts[layout.sizes.size()] = rest;
      subscripts.push_back(quotient);
    }
    for (const Polynomial &subscript : subscripts)
      if (!evaluator.isAffine(subscript) ||
          evaluator.has(subscript, [](const Atom &atom) { return atom.own.has_value(); }))
        return;
  }
  if (mayStayApart(evaluator, split, references))
    layout = split;
}

Expr areStridesApart(AffineEvaluator &evaluator, Symbols &symbols, const Layout &layout,
                     const std::vector<Reference> &references) {
  // Elements that have the same subscripts in the finer layout have the same in this one too.
  const Layout finer = withSections(evaluator, layout);
  const Expr areApart = areAllStepsApart(evaluator, symbols, layout, references);
  return finer.strides.size() == layout.strides.size() || finer.strides.size() > mostStrides + 1
             ? areApart
             : either(areApart, areAllStepsApart(evaluator, symbols, finer, references));
}

} // namespace parcc
