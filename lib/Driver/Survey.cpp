#include "Survey.h"
#include "parcc/IR/Walk.h"
#include "parcc/Normalize/Normalize.h"

namespace parcc {
using namespace ir;
namespace {

/// A smaller step is one over records. A larger one leaves much work in each plane.
constexpr std::int64_t leastPlaneBytes = 1 << 12, mostPlaneBytes = 1 << 22;

bool isPlaneStep(const Expr &expr) {
  return expr.is(Op::Offset) && expr.scale() >= leastPlaneBytes && expr.scale() <= mostPlaneBytes;
}

bool stepsThroughPlanes(const Region &region) {
  bool hasPlanes = false, steps = false;
  forEachExpr(region.body, [&](const Expr &expr) { hasPlanes |= isPlaneStep(expr); });
  if (!hasPlanes)
    return false;
  if (const auto normal = normalize(region, Generators::Leave, Tracer({}, llvm::nulls())))
    for (const Stmt &stmt : normal->region.body)
      if (const auto *loop = stmt.as<For>())
        forEachExpr(loop->body, [&](const Expr &expr) {
          steps |= isPlaneStep(expr) && reads(expr[1], loop->counter);
        });
  return steps;
}

} // namespace

Survey surveyOf(const Region &region) {
  Survey survey{.stepsThroughPlanes = stepsThroughPlanes(region)};
  forEachStmt(region.body, [&](const Stmt &) { ++survey.statements; });
  return survey;
}

} // namespace parcc
