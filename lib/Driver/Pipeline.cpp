#include "parcc/Driver/Pipeline.h"
#include "parcc/Analysis/FarOffsets.h"
#include "parcc/Analysis/Unchecked.h"
#include "parcc/IR/Print.h"
#include "parcc/Lower/Lower.h"
#include "parcc/Normalize/Normalize.h"
#include "parcc/Target/InPlace.h"
#include "parcc/Target/Sketch.h"
#include "parcc/Transform/Extents.h"
#include "parcc/Transform/Measurement.h"
#include "parcc/Transform/Rewrites.h"
#include "llvm/ADT/STLExtras.h"
#include <list>

namespace parcc {
namespace {

/// A rewritten region must be cheaper by this factor.
constexpr double worthwhile = 0.9;

/// Yields the value of a step, or refuses if that runs out of isl operations.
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

struct Analysis {
  Dependences dependences;
  AliasChecks checks;
  Transforms transforms;
};

template <class Kind> bool has(const Transforms &transforms) {
  return llvm::any_of(transforms, [](auto &each) { return std::holds_alternative<Kind>(each); });
}

/// The last of its fallbacks.
const Target &hostOf(const Target &target) {
  const Target *last = &target;
  while (last->fallback())
    last = last->fallback();
  return *last;
}

std::ptrdiff_t countLoops(const std::vector<Node> &nodes) {
  return llvm::count_if(nodes, [](Node node) { return node.isLoop; });
}

/// A time loop may write the indices that its inner loops only read.
bool mayMeasureEachStep(const Model &model, const std::vector<LoopVerdict> &verdicts) {
  if (model.loops.empty() || countLoops(model.loops.front().children) < 2)
    return false;
  const auto outer = std::ranges::find(verdicts, model.loops.front().source.id, &LoopVerdict::loop);
  return outer != verdicts.end() && outer->verdict != Verdict::Parallel &&
         !unboundedArraysOf(model).empty();
}

PlanShape shapeOf(const Analysis &analysis, const Plan &plan) {
  PlanShape shape{.testsEachRead = !analysis.checks.watched.empty(),
                  .onlyShares = analysis.transforms.empty() && !isReordered(plan)};
  for (const Step &step : plan.steps)
    if (const auto loop = step.phase ? std::nullopt : plan.model.loops[step.loop].source.id)
      shape.steppedLoops.push_back(*loop);
  shape.tilesTime = llvm::any_of(plan.steps, [](const Step &step) {
    return step.phase && (step.phase->kind == Phase::Kind::Trapezoids ||
                          step.phase->kind == Phase::Kind::Pipeline);
  });
  return shape;
}

/// Which code a nest gets, if the target is not the host.
enum class Devices : std::uint8_t { Both, OnlyTarget, OnlyHost };

/// Threads need not know the range of a gather, and must not wait for a pass that finds it. They
/// also have a better way to run steps with pivots.
bool suitsOnlyDevice(const Analysis &analysis, const Plan &plan) {
  return !plan.target->runsOnHost() &&
         (plan.model.measurement || has<applied::PivotPeeling>(analysis.transforms));
}

/// One try at a region, at one precision.
class PipelineRun {
public:
  PipelineRun(const NormalRegion &normal, Precision precision, const Settings &settings,
              const Tracer &trace, bool isRequired, Devices devices = Devices::Both)
      : context(settings.islBudget), normal(normal), precision(precision), settings(settings),
        trace(trace), isRequired(isRequired), devices(devices) {}

  /// Set if that is why `run` has refused.
  std::optional<CertainOverlap> overlap;
  PlanShape shape;
  /// Whether the nest has no code for threads.
  bool leavesThreads() const { return devices == Devices::OnlyTarget; }

  Refusable<Nest> run(std::vector<LoopVerdict> &verdicts) {
    const Analysis *analysis = PARCC_TRY(analyse({normal.region}, nullptr));
    overlap = findCertainOverlap(analysis->dependences.model, analysis->checks);
    if (overlap)
      return overlap->refusal;
    verdicts = PARCC_TRY(judge(*analysis));
    if (const auto scans =
            PARCC_WITHIN_BUDGET(exposeScans(analysis->dependences, settings.floatMode)))
      if (const Refusable<const Analysis *> scanned = analyse(*scans, analysis))
        verdicts = improved(verdicts, PARCC_TRY(judge(*(analysis = *scanned))));
    const Model &model = analysis->dependences.model;
    const Target &wanted = wantedTarget(), &host = hostOf(wanted);
    std::optional<Refusal> obstacle = wanted.findObstacle(model, settings.floatMode);
    // Of several loops, some may suit the target on their own.
    if (obstacle && (devices == Devices::OnlyTarget || countLoops(model.top) > 1 ||
                     mayMeasureEachStep(model, verdicts)))
      return *obstacle;
    Refusable<Plan> best = planBestOrApart(analysis, obstacle ? host : wanted, verdicts);
    std::optional<Plan> isolated = best ? std::nullopt : planAroundRecurrences(analysis, host);
    if (isolated && !obstacle && &host != &wanted)
      obstacle = {Reason::Target, normal.region.place,
                  std::string(wanted.name()) + " is slow at what must stay in order"};
    Plan plan = trace("plan", isolated ? std::move(*isolated) : PARCC_TRY(std::move(best)));
    if (!obstacle && (obstacle = wanted.findObstacleToPlan(plan))) {
      if (devices == Devices::OnlyTarget)
        return *obstacle;
      plan.target = &host;
    }
    if (suitsOnlyDevice(*analysis, plan))
      devices = Devices::OnlyTarget;
    Nest nest = PARCC_TRY(lowerWithFallbacks(*analysis, {plan}));
    Transforms &transforms = nest.remark.transforms;
    transforms.insert(transforms.begin(), analysis->transforms.begin(), analysis->transforms.end());
    if (obstacle)
      transforms.emplace_back(applied::HostFallback{obstacle->message});
    shape = shapeOf(*analysis, plan);
    if (settings.wantsSketches)
      if (auto sketches =
              context.withinBudget([&] { return sketchPlan(analysis->dependences, plan); }))
        nest.remark.sketches = std::move(*sketches);
    nest.program = trace("program", std::move(nest.program));
    return nest;
  }

private:
  const poly::Context context; ///< first, so that it outlives every isl value
  const NormalRegion &normal;
  Precision precision;
  const Settings &settings;
  const Tracer &trace;
  bool isRequired;
  Devices devices;
  std::list<Model> models;
  std::list<Analysis> analyses;
  std::optional<Analysis> apart; ///< no rewritten region inherits its assumption

  const Target &wantedTarget() const {
    const Target &target = targetOf(settings.target);
    return devices == Devices::OnlyHost ? hostOf(target) : target;
  }

  /// Threads need no extents, so the model gets none unless they let the target run it.
  void boundForCopies(Model &model, const Target &target) const {
    const std::vector<Array> arrays = model.arrays;
    const std::vector<Assumption> magnitudes = model.magnitudes, assumptions = model.assumptions;
    findExtents(model);
    if (target.findObstacle(model, settings.floatMode))
      std::tie(model.arrays, model.magnitudes, model.assumptions, model.measurement) =
          std::tie(arrays, magnitudes, assumptions, std::nullopt);
  }

  /// A rewritten region inherits the assumptions under which it was rewritten.
  Refusable<const Analysis *> analyse(const Rewritten &input, const Analysis *origin) {
    Model &model = models.emplace_back(trace(
        "model", PARCC_TRY(PARCC_WITHIN_BUDGET(buildModel(context, input.region, precision)))));
    if (origin) {
      llvm::append_range(model.magnitudes, origin->dependences.model.magnitudes);
      llvm::append_range(model.assumptions, origin->dependences.model.assumptions);
      llvm::append_range(model.assumptions, origin->dependences.assumptions);
    }
    if (const Target &target = wantedTarget(); !target.runsOnHost())
      PARCC_WITHIN_BUDGET((boundForCopies(model, target), true));
    const Dependences dependences =
        trace("dependences", PARCC_WITHIN_BUDGET(computeDependences(model)));
    PARCC_WITHIN_BUDGET((measureScatters(model, settings.floatMode), true));
    const AliasChecks checks = PARCC_TRY(planAliasChecks(model));
    if (checks.isIncomplete)
      if (std::optional<Refusal> refusal = allowForUncheckedOverlaps(model, !normal.needs.empty()))
        return *refusal;
    return &analyses.emplace_back(dependences, checks, input.transforms);
  }

  Refusable<std::vector<LoopVerdict>> judge(const Analysis &analysis) const {
    std::vector<LoopVerdict> verdicts =
        PARCC_WITHIN_BUDGET(judgeLoops(analysis.dependences, settings.floatMode));
    for (LoopVerdict &verdict : verdicts)
      for (const auto &[loop, need] : normal.needs)
        if (loop == verdict.loop && verdict.verdict == Verdict::Parallel)
          verdict.needs.push_back(need);
    return verdicts;
  }

  /// The dependences stay those of the loops as written.
  static std::vector<LoopVerdict> improved(std::vector<LoopVerdict> written,
                                           const std::vector<LoopVerdict> &rewritten) {
    for (const auto &[verdict, other] : llvm::zip(written, rewritten))
      if (verdict.loop == other.loop && verdict.verdict != Verdict::Parallel &&
          other.verdict == Verdict::Parallel)
        verdict = {verdict.loop, other.verdict, other.needs, verdict.dependences};
    return written;
  }

  Refusable<Plan> plan(const Analysis &analysis, const Target &target,
                       unsigned sharedDepth = 0) const {
    // Blocks have their order already, and are costly for isl's scheduler.
    const bool isBlocked = has<applied::PivotBlocking>(analysis.transforms) ||
                           has<applied::PivotPeeling>(analysis.transforms);
    const Reordering reordering = analysis.checks.isIncomplete ? Reordering::WholeIterations
                                  : precision == Precision::Exact && !isBlocked
                                      ? Reordering::Full
                                      : Reordering::SourceLoops;
    return PARCC_WITHIN_BUDGET(
        makePlan(context, analysis.dependences, target, settings, reordering, sharedDepth));
  }

  Refusable<Nest> lowerFor(const Analysis &analysis, llvm::ArrayRef<Plan> plans) const {
    AliasChecks checks = analysis.checks;
    const auto findPairs = [&] {
      return findInPlacePairs(models.front(), analysis.dependences.model, checks, plans);
    };
    if (const auto pairs = context.withinBudget(findPairs))
      checks.inPlace = *pairs;
    return PARCC_WITHIN_BUDGET(
        lower(analysis.dependences, plans, checks, settings,
              leavesThreads() ? Successor::Threads : Successor::OriginalLoop));
  }

  /// Verifies the last of the plans, and adds one for each of its target's fallbacks that can run
  /// the nest.
  Refusable<Nest> lowerWithFallbacks(const Analysis &analysis,
                                     const std::vector<Plan> &plans) const {
    PARCC_WITHIN_BUDGET((verifyPlan(analysis.dependences, plans.back(), settings), true));
    if (const Target *next = plans.back().target->fallback(); next && devices == Devices::Both)
      if (const Refusable<Plan> further = plan(analysis, *next)) {
        std::vector<Plan> more = plans;
        more.push_back(*further);
        if (Refusable<Nest> nest = lowerWithFallbacks(analysis, more))
          return nest;
      }
    return lowerFor(analysis, plans);
  }

  /// Moves `analysis` to the restructured region, if that has the better plan.
  Refusable<Plan> planBest(const Analysis *&analysis, const Target &target) {
    Refusable<Plan> direct = plan(*analysis, target);
    if (analysis->checks.isIncomplete)
      return direct;
    for (const auto rewrite : target.runsOnCpus()
                                  ? std::vector{blockSteps, restructure}
                                  : std::vector{peelSteps, restructure, substituteLoads}) {
      const std::optional<Rewritten> variant =
          context.withinBudget([&] { return rewrite(analysis->dependences); })
              .value_or(std::nullopt);
      const Refusable<const Analysis *> other =
          variant ? analyse(*variant, analysis) : Refusable<const Analysis *>(nullptr);
      if (!other || !*other || target.findObstacle((*other)->dependences.model, settings.floatMode))
        continue;
      // On threads, fusion takes no risk, and its gain may be small beside the nest's other loops.
      const bool fuses = target.runsOnCpus() &&
                         std::holds_alternative<applied::Fusion>(variant->transforms.front());
      Refusable<Plan> rewritten = plan(**other, target);
      if (rewritten && (!direct || rewritten->cost < (fuses ? 1 : worthwhile) * direct->cost)) {
        analysis = *other;
        return rewritten;
      }
    }
    return direct;
  }

  /// Only a nest that has no plan otherwise takes the risk of a check on its offsets.
  Refusable<Plan> planBestOrApart(const Analysis *&analysis, const Target &target,
                                  std::vector<LoopVerdict> &verdicts) {
    Refusable<Plan> best = planBest(analysis, target);
    if (best || best.refusal().reason != Reason::Dependence)
      return best;
    const Model &model = analysis->dependences.model;
    const auto assume = [&] {
      const std::optional<Dependences> rest = assumeFarOffsets(analysis->dependences);
      const bool helps = rest && relax(*rest, {0, model.loops[0].statements}, settings.floatMode);
      return helps ? rest : std::nullopt;
    };
    const std::optional<Dependences> rest = context.withinBudget(assume).value_or(std::nullopt);
    if (!rest)
      return best;
    Refusable<Plan> checked =
        plan(apart.emplace(*rest, analysis->checks, analysis->transforms), target);
    if (!checked)
      return best;
    analysis = &*apart;
    verdicts = improved(verdicts, PARCC_TRY(judge(*analysis)));
    return checked;
  }

  /// Moves `analysis` to the rewritten region, if that has a plan.
  std::optional<Plan> planAroundRecurrences(const Analysis *&analysis, const Target &host) {
    const auto isolate = [&] { return isolateRecurrences(analysis->dependences, isRequired); };
    const std::optional<Rewritten> variant =
        settings.floatMode == FloatMode::Reproducible
            ? context.withinBudget(isolate).value_or(std::nullopt)
            : std::nullopt;
    if (!variant)
      return std::nullopt;
    const Refusable<const Analysis *> other = analyse(*variant, analysis);
    if (!other)
      return std::nullopt;
    const Refusable<Plan> inBlocks = plan(**other, host, 1);
    if (!inBlocks)
      return std::nullopt;
    analysis = *other;
    return *inBlocks;
  }
};

std::optional<ir::Program> programForThreads(NormalRegion normal, Precision precision,
                                             const Settings &settings, bool isRequired) {
  const Tracer quiet({}, llvm::nulls());
  std::vector<LoopVerdict> unused;
  normal.region.name += "_threads";
  const Refusable<Nest> nest =
      PipelineRun(normal, precision, settings, quiet, isRequired, Devices::OnlyHost).run(unused);
  return nest ? std::optional(nest->program) : std::nullopt;
}

/// Also sets all else of the outcome.
Refusable<Nest> run(const ir::Region &source, const Settings &settings, const Tracer &trace,
                    bool isRequired, Outcome &outcome) {
  std::vector<LoopVerdict> &verdicts = outcome.verdicts;
  // On the host, a kept body jumps a generator only once for each chunk, and a fork in each
  // iteration of a solver costs little. Elsewhere that would copy every array.
  const bool isRemote = !targetOf(settings.target).runsOnHost();
  NormalRegion normal =
      PARCC_TRY(normalize(source, isRemote ? Generators::Jump : Generators::Leave, trace));
  // The host is faster if it stops at the first hit.
  if (std::optional<ir::Region> region =
          isRemote ? searchAsReduction(normal.region) : std::nullopt) {
    const NormalRegion reduction{trace("normalized", std::move(*region)), normal.needs};
    PipelineRun pipeline(reduction, Precision::Exact, settings, trace, isRequired,
                         Devices::OnlyTarget);
    if (Refusable<Nest> nest = pipeline.run(verdicts)) {
      outcome.shape.isSearch = true;
      return nest;
    }
    verdicts.clear();
  }
  if (isRemote)
    normal.region = withEarlyExit(normal.region);
  normal.region = trace("normalized", std::move(normal.region));
  const auto runAt = [&](Precision precision) {
    PipelineRun pipeline(normal, precision, settings, trace, isRequired);
    Refusable<Nest> nest = pipeline.run(verdicts);
    outcome.shape = pipeline.shape;
    if (nest && pipeline.leavesThreads())
      outcome.onThreads = programForThreads(normal, precision, settings, isRequired);
    // As one array, the two have dependences that can be named, or turn out to have none.
    if (const std::optional<CertainOverlap> &overlap = pipeline.overlap; overlap && overlap->first)
      return run(withOneBase(source, overlap->first, overlap->second), settings, trace, isRequired,
                 outcome);
    return nest;
  };
  Refusable<Nest> nest = runAt(Precision::Exact);
  return nest || nest.refusal().reason != Reason::Limit ? nest : runAt(Precision::Coarse);
}

} // namespace

Outcome parallelize(const ir::Region &source, const Settings &settings, const Tracer &trace,
                    bool isRequired) {
  const auto bug = [&](const std::string &what) {
    return Refusal{Reason::InternalError, source.place,
                   "a bug in parcc (" + what + "); please report it with this file"};
  };
  Outcome outcome{{}, bug("no result")};
  try {
    outcome.nest = run(trace("region", source), settings, trace, isRequired, outcome);
  } catch (const std::exception &error) {
    outcome = {outcome.verdicts, bug(error.what())};
  }
  return outcome;
}

} // namespace parcc
