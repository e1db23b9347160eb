// Finds the checks for overlap that cannot pass, as for `later = state + 1`.
#include "parcc/Analysis/Aliasing.h"
#include "parcc/IR/Walk.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// Shorter loops are never worth sharing, so it does not matter whether their checks pass.
constexpr std::int64_t leastSize = 64;

/// The sizes are small, so nothing saturates.
Expr withoutSaturation(const Expr &expr) {
  if (!expr.is(Op::Call))
    return expr;
  if (expr.name() == "parcc_plus" || expr.name() == "parcc_times")
    return binary(expr.name() == "parcc_plus" ? Op::Add : Op::Mul, expr[0], expr[1]);
  if (expr.name() == "parcc_low" || expr.name() == "parcc_high")
    return expr[0] + binary(expr.name() == "parcc_low" ? Op::Min : Op::Max, expr[1] * expr[3],
                            expr[2] * expr[3]);
  return expr;
}

/// Values for the sizes and offsets in the expression: all alike, and each in turn larger.
std::vector<Substitution> samplesFor(const Expr &expr) {
  VarSet sizes;
  forEachExpr(expr, [&](const Expr &part) {
    if (part.is(Op::Read) && isInteger(part.type()))
      sizes.insert(part.var());
  });
  std::vector<Substitution> samples;
  for (const std::int64_t value : {leastSize, leastSize * leastSize}) {
    Substitution alike;
    for (const Var &size : sizes)
      alike[size] = constant(size->type, value);
    samples.push_back(alike);
    for (const Var &size : sizes)
      samples.emplace_back(alike)[size] = constant(size->type, 3 * value);
  }
  return samples;
}

/// Whether the spans meet in every sample in which both have bytes. The base of `b` is `apart`
/// bytes after that of `a`.
bool alwaysMeet(const Span &a, const Span &b, std::int64_t apart) {
  const Expr exist = both(less(a.low, a.high), less(b.low, b.high)),
             meet = both(less(a.low, b.high + i64(apart)), less(b.low + i64(apart), a.high));
  bool met = false;
  for (const Substitution &sample : samplesFor(exist)) {
    const auto valueOf = [&](const Expr &test) {
      return rewrite(substitute(test, sample), withoutSaturation).asInteger();
    };
    if (valueOf(exist) == 0)
      continue;
    if (valueOf(meet) != 1)
      return false;
    met = true;
  }
  return met;
}

std::optional<Origin> originOf(const Region &region, const Var &var) {
  const auto input = std::ranges::find(region.inputs, var, &Input::var);
  return input == region.inputs.end() ? std::nullopt : input->origin;
}

} // namespace

std::optional<CertainOverlap> findCertainOverlap(const Model &model, const AliasChecks &checks) {
  for (const auto &[first, second] : checks.pairs) {
    const Area &a = checks.areas[first], &b = checks.areas[second];
    const std::optional<Origin> from = originOf(model.region, a.base.var()),
                                to = originOf(model.region, b.base.var());
    const bool areDerived = a.base != b.base && from && to && from->name == to->name;
    if ((a.base != b.base && !areDerived) ||
        !alwaysMeet(a.span.value(), b.span.value(), areDerived ? to->bytes - from->bytes : 0))
      continue;
    const Area &written = a.isWritten ? a : b, &other = a.isWritten ? b : a;
    return CertainOverlap{{Reason::Dependence,
                           written.place,
                           "what the loop writes through '" + written.name +
                               "' overlaps what it uses as '" + other.name + "'",
                           {{other.place, "used here"}}},
                          areDerived ? a.base.var() : nullptr,
                          areDerived ? b.base.var() : nullptr};
  }
  return std::nullopt;
}

Region withOneBase(Region region, const Var &first, const Var &second) {
  const Expr derived = offset(
      first, i64(originOf(region, second).value().bytes - originOf(region, first).value().bytes),
      1);
  region.body = substitute(region.body, {{second, derived}});
  region.body.insert(region.body.begin(),
                     Require{equal(second, derived), region.place,
                             "'" + second->name + "' is derived from '" + first->name + "'"});
  return region;
}

} // namespace parcc
