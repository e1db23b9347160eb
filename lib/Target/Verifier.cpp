// Checks a plan against the dependences, without trusting how the planner arrived at it.
#include "parcc/Target/Plan.h"
#include "llvm/ADT/STLExtras.h"
#include <set>

namespace parcc {
namespace {

/// Each edge must go forwards in the sequence, or stay within one of its groups.
void checkSequence(const std::vector<std::vector<StatementId>> &groups, const Edges &edges) {
  const auto positionOf = [&](StatementId id) {
    const auto holds = [&](const std::vector<StatementId> &group) {
      return llvm::is_contained(group, id);
    };
    invariant(llvm::count_if(groups, holds) == 1, "the plan does not run a statement exactly once");
    return llvm::find_if(groups, holds);
  };
  for (const Dependence &edge : edges)
    invariant(positionOf(edge.source.statement) <= positionOf(edge.sink.statement),
              "the plan reverses two dependent statements");
}

void checkForest(const Model &model, const ScheduleForest &forest, const Edges &edges) {
  std::vector<std::vector<StatementId>> groups;
  for (const ScheduleTree &tree : forest)
    groups.push_back(statementsOf({tree}));
  checkSequence(groups, edges);
  for (const auto &[tree, group] : llvm::zip(forest, groups)) {
    const Edges inside = edgesAmong(edges, group);
    if (tree.statement) {
      invariant(inside.empty(), "the plan leaves two dependent instances unordered");
      continue;
    }
    invariant(edgesWhere(inside, tree, poly::Order::Greater).empty(),
              "a loop of the plan runs against a dependence");
    if (!tree.carriesMemory)
      for (const Dependence &edge : edgesWhere(inside, tree, poly::Order::Less))
        invariant(model.arrays[edge.array].kind == Array::Kind::Scalar,
                  "a loop that is marked independent carries a dependence");
    if (tree.mayRegroup)
      for (const Dependence &edge : edgesWhere(inside, tree, poly::Order::Less))
        invariant(edge.fold || model.arrays[edge.array].kind == Array::Kind::Scalar,
                  "a loop that may be regrouped carries more than updates");
    invariant(tree.strategy != ScheduleTree::Strategy::VectorAccumulators || tree.mayRegroup,
              "a loop that must keep its order has several accumulators");
    if (tree.unrollAndJam)
      invariant(innermostUnder(tree) && canUnrollAndJam(model, *innermostUnder(tree), inside),
                "unroll-and-jam joins two dependent instances");
    checkForest(model, tree.children, edgesWhere(inside, tree, poly::Order::Equal));
  }
}

void checkContracted(const Model &model, const ContractionSchedule &contracted, Edges edges) {
  for (Dependence &edge : edges)
    for (const Dependence &violation : contracted.violations)
      if (violation.source == edge.source && violation.sink == edge.sink &&
          violation.level == edge.level)
        edge.pairs = edge.pairs.subtract(violation.pairs);
  std::erase_if(edges, [](const Dependence &edge) { return edge.pairs.is_empty(); });
  checkForest(model, contracted.body, edges);
  for (const Contraction &contraction : contracted.contractions)
    invariant(violationsOf(model, contraction, edges).empty(),
              "a contraction reads what it writes");
}

void checkPhase(const Model &model, const Phase &phase, const Edges &edges) {
  invariant(statementsOf(phase.body) == phase.statements, "a phase does not hold its statements");
  Edges shared, withinWorker;
  for (const Dependence &edge : edges) {
    const Relaxation *relaxation =
        isRelaxed(phase, edge) ? relaxationOf(phase, edge.array) : nullptr;
    if (!relaxation)
      shared.push_back(edge);
    // The iterations of one worker still share its copy, unless each has its own or any order will
    // do.
    const bool isFree = relaxation && (llvm::is_contained(phase.expanded, edge.array) ||
                                       (relaxation->kind == Relaxation::Kind::Reduction &&
                                        edge.fold == relaxation->fold &&
                                        model.arrays[edge.array].kind == Array::Kind::Scalar));
    if (!isFree)
      withinWorker.push_back(edge);
  }
  invariant((phase.kind == Phase::Kind::Single) == phase.axes.empty(),
            "a parallel phase needs an axis");
  for (const auto &[index, axis] : llvm::enumerate(phase.axes)) {
    invariant(edgesWhere(shared, axis.hyperplane, poly::Order::Greater).empty(),
              "a dependence runs against an axis");
    if (phase.kind == Phase::Kind::Trapezoids && index > 0 && index < phase.sharedAxes)
      invariant(edgesWhere(shared,
                           axis.reverseSkew.value().hyperplaneFor(phase.axes.front().hyperplane,
                                                                  axis.hyperplane),
                           poly::Order::Greater)
                    .empty(),
                "a dependence enters a trapezoid from its neighbour");
    const unsigned cutAxes = phase.distribution ? phase.distribution->axes : phase.tiledAxes;
    invariant(phase.kind != Phase::Kind::Forall || index >= std::max(phase.sharedAxes, cutAxes) ||
                  edgesWhere(shared, axis.hyperplane, poly::Order::Less).empty(),
              "a dependence crosses workers without a wait");
  }
  checkForest(model, phase.body, withinWorker);
  if (phase.contracted)
    checkContracted(model, *phase.contracted, withinWorker);
}

void checkOrder(const Model &model, const Steps &steps, const Edges &edges, unsigned depth) {
  std::vector<std::vector<StatementId>> groups;
  for (const Step &step : steps) {
    groups.emplace_back();
    const Steps alone{step};
    for (const Phase *phase : phasesOf(alone))
      llvm::append_range(groups.back(), phase->statements);
  }
  checkSequence(groups, edges);
  for (const auto &[step, group] : llvm::zip(steps, groups)) {
    if (step.phase) {
      invariant(step.phase->depth == depth, "a phase is at another depth than it says");
      checkPhase(model, *step.phase, edgesAmong(edges, group));
      continue;
    }
    for (const StatementId id : group)
      invariant(model.statements[id].loops.at(depth) == step.loop,
                "a statement is in a loop that is not its own");
    checkOrder(model, step.steps, edgesAmong(edges, group, depth + 1), depth + 1);
  }
}

void checkRelaxations(const Dependences &dependences, const Phase &phase, FloatMode mode) {
  const Model &model = dependences.model;
  const std::vector<LoopIndex> &loops = model.statements[phase.statements.front()].loops;
  if (phase.kind == Phase::Kind::Pipeline) {
    for (const Relaxation &relaxation : phase.relaxations)
      invariant(phase.relaxedLoops == 2 && phase.depth + 1 < loops.size() &&
                    relaxation == privatizeInBoth(model, {loops[phase.depth], phase.statements},
                                                  {loops[phase.depth + 1], phase.statements},
                                                  relaxation.array),
                "a pipeline passes values through a private variable");
    invariant(phase.expanded.empty(), "a pipeline expands a variable");
    return;
  }
  invariant(phase.relaxations.empty() ||
                (phase.kind == Phase::Kind::Forall && phase.depth < loops.size()),
            "only a parallel loop can be relaxed");
  for (const Relaxation &relaxation : phase.relaxations)
    invariant(!relaxation.isAmongOthers &&
                  isValid(dependences, {loops[phase.depth], phase.statements}, mode, relaxation,
                          phase.relaxations),
              "a loop does not meet the conditions of its relaxation");
  for (const ArrayId array : phase.expanded) {
    const Relaxation *relaxation = relaxationOf(phase, array);
    invariant(relaxation && relaxation->kind == Relaxation::Kind::Private && !relaxation->keepsLast,
              "a variable is expanded that is not a temporary");
  }
}

void checkStrategies(const Phase &phase, const ScheduleForest &forest) {
  const auto has = [&](Relaxation::Kind kind) {
    return llvm::is_contained(llvm::map_range(phase.relaxations, std::mem_fn(&Relaxation::kind)),
                              kind);
  };
  for (const ScheduleTree &tree : forest) {
    invariant(tree.strategy != ScheduleTree::Strategy::Screening ||
                  has(Relaxation::Kind::Selection),
              "a loop is screened that selects nothing");
    invariant(tree.strategy != ScheduleTree::Strategy::BranchlessCompaction ||
                  has(Relaxation::Kind::Compaction),
              "a loop is compacted that is no filter");
    checkStrategies(phase, tree.children);
  }
}

void checkKernel(const Model &model, const Settings &settings, const Phase &phase,
                 const Kernel &kernel) {
  invariant(std::holds_alternative<SerialKernel>(kernel) == (phase.kind == Phase::Kind::Single) &&
                std::holds_alternative<WavefrontKernel>(kernel) ==
                    (phase.kind == Phase::Kind::Pipeline),
            "a kernel does not run its kind of phase");
  invariant(!hasPartialResults(model, phase) || std::holds_alternative<ReductionKernel>(kernel),
            "a kernel drops its threads' partial results");
  invariant(!std::holds_alternative<ContractionKernel>(kernel) || phase.contracted,
            "a kernel has no contraction to run");
  invariant(!std::holds_alternative<WarpKernel>(kernel) ||
                canShareAmongLanes(model, settings, phase),
            "the lanes of a warp share a loop that carries a value");
  if (const auto *staged = std::get_if<StagedKernel>(&kernel))
    for (const StatementId id : phase.statements)
      for (const Access &access : model.statements[id].accesses)
        for (const StagedKernel::Tile &tile : staged->tiles)
          invariant(!access.isWrite || access.array != tile.access->array,
                    "a kernel writes an array that it has staged");
}

/// An epilogue runs beside the other threads of its kernel, unless that has only one left.
void checkEpilogues(const Model &model, const Steps &steps) {
  const Phase *previous = nullptr;
  for (const Step &step : steps) {
    checkEpilogues(model, step.steps);
    const auto *serial = step.phase && step.phase->kernel
                             ? std::get_if<SerialKernel>(&*step.phase->kernel)
                             : nullptr;
    if (serial && !serial->follows.empty())
      invariant(previous && previous->statements == serial->follows &&
                    statementsOf(previous->epilogue) == step.phase->statements &&
                    (!step.barrierBefore || mergesScalars(model, *previous)),
                "an epilogue does not wait for the threads that it depends on");
    else
      invariant(!previous || previous->epilogue.empty(), "a statement also runs as an epilogue");
    previous = step.phase ? &*step.phase : nullptr;
  }
}

/// Follows, along every path, which phases some worker may still be in.
class BarrierChecker {
public:
  explicit BarrierChecker(const Dependences &dependences) : dependences(dependences) {}
  /// A phase is known by its first statement.
  using Running = std::map<StatementId, const Phase *>;

  Running run(const Steps &steps, Running running) const {
    for (const Step &step : steps) {
      if (!step.phase) {
        for (std::size_t known = SIZE_MAX; known != running.size();) {
          known = running.size();
          running.merge(run(step.steps, running));
        }
        continue;
      }
      if (step.barrierBefore)
        running.clear();
      for (const Phase *earlier : llvm::make_second_range(running))
        check(*earlier, *step.phase);
      running[step.phase->statements.front()] = &*step.phase;
    }
    return running;
  }

private:
  const Dependences &dependences;

  void check(const Phase &earlier, const Phase &later) const {
    if (earlier.kind == Phase::Kind::Single && later.kind == Phase::Kind::Single)
      return;
    for (const Dependence &dependence : dependences.all)
      if (llvm::is_contained(earlier.statements, dependence.source.statement) &&
          llvm::is_contained(later.statements, dependence.sink.statement))
        invariant(&earlier == &later && dependence.level >= later.depth,
                  "a dependence between phases crosses no barrier");
  }
};

} // namespace

bool respects(const Plan &plan, const Edges &further) {
  try {
    checkOrder(plan.model, plan.steps, further, 0);
    BarrierChecker(Dependences{plan.model, further}).run(plan.steps, {});
    return true;
  } catch (const InternalError &) {
    return false;
  }
}

void verifyPlan(const Dependences &dependences, const Plan &plan, const Settings &settings) {
  std::vector<StatementId> planned;
  for (const Phase *phase : phasesOf(plan.steps))
    llvm::append_range(planned, phase->statements);
  invariant(planned.size() == plan.model.statements.size() &&
                std::set(planned.begin(), planned.end()).size() == planned.size(),
            "the plan does not run each statement once");
  checkOrder(plan.model, plan.steps, edgesAmong(dependences.all, planned), 0);
  for (const Phase *phase : phasesOf(plan.steps)) {
    checkRelaxations(dependences, *phase, settings.floatMode);
    checkStrategies(*phase, phase->body);
    if (phase->kernel)
      checkKernel(plan.model, settings, *phase, *phase->kernel);
  }
  BarrierChecker(dependences).run(plan.steps, {});
  checkEpilogues(plan.model, plan.steps);
}

} // namespace parcc
