#include "parcc/Driver/Pipeline.h"
#include "parcc/IR/Print.h"
#include "parcc/Lower/Lower.h"
#include "parcc/Normalize/Normalize.h"
#include "parcc/Target/Sketch.h"

namespace parcc {
namespace {

/// Nothing if a step runs out of isl operations.
#define PARCC_WITHIN_BUDGET(...)                                                                   \
  ({                                                                                               \
    auto finished = context.withinBudget([&] { return __VA_ARGS__; });                             \
    if (!finished)                                                                                 \
      return overBudget(normal.region);                                                            \
    std::move(*finished);                                                                          \
  })

Refusal overBudget(const ir::Region &region) {
  return {
      Reason::Limit, region.place,
      "analysing the nest takes more than its budget of isl operations; --isl-budget raises it"};
}

std::vector<LoopVerdict> withNeeds(std::vector<LoopVerdict> verdicts, const NormalRegion &normal) {
  for (LoopVerdict &verdict : verdicts)
    for (const auto &[loop, need] : normal.needs)
      if (loop == verdict.loop && verdict.verdict == Verdict::Parallel)
        verdict.needs.push_back(need);
  return verdicts;
}

Refusable<Nest> attempt(const NormalRegion &normal, Precision precision, const Settings &settings,
                        const Tracer &trace, std::vector<LoopVerdict> &verdicts) {
  const poly::Context context(settings.islBudget); // first, so that it outlives every isl value
  const Model model =
      trace("model", PARCC_TRY(PARCC_WITHIN_BUDGET(buildModel(context, normal.region, precision))));
  const Dependences dependences =
      trace("dependences", PARCC_WITHIN_BUDGET(computeDependences(model)));
  const AliasChecks checks = PARCC_TRY(planAliasChecks(model));
  verdicts = withNeeds(PARCC_WITHIN_BUDGET(judgeLoops(dependences, settings.floatMode)), normal);
  const Plan plan = trace(
      "plan", PARCC_TRY(PARCC_WITHIN_BUDGET(makePlan(context, dependences, settings, precision))));
  PARCC_WITHIN_BUDGET((verifyPlan(dependences, plan), true));
  Nest nest = PARCC_TRY(PARCC_WITHIN_BUDGET(lower(plan, checks, settings)));
  if (settings.wantsSketches)
    if (auto sketches = context.withinBudget([&] { return sketchPlan(dependences, plan); }))
      nest.remark.sketches = std::move(*sketches);
  nest.program = trace("program", std::move(nest.program));
  return nest;
}

Refusable<Nest> run(const ir::Region &source, const Settings &settings, const Tracer &trace,
                    std::vector<LoopVerdict> &verdicts) {
  NormalRegion normal = PARCC_TRY(normalize(source));
  normal.region = trace("normalized", std::move(normal.region));
  Refusable<Nest> nest = attempt(normal, Precision::Exact, settings, trace, verdicts);
  if (nest || nest.refusal().reason != Reason::Limit)
    return nest;
  return attempt(normal, Precision::Coarse, settings, trace, verdicts);
}

} // namespace

Outcome parallelize(const ir::Region &source, const Settings &settings, const Tracer &trace) {
  std::vector<LoopVerdict> verdicts;
  try {
    Refusable<Nest> nest = run(source, settings, trace, verdicts);
    return {verdicts, std::move(nest)};
  } catch (const std::exception &error) {
    return {verdicts, Refusal{Reason::InternalError, source.place,
                              std::string("a bug in parcc (") + error.what() +
                                  "); please report it with this file"}};
  }
}

} // namespace parcc
