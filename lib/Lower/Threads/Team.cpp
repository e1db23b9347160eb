#include "Team.h"
#include "../Work.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

constexpr std::int64_t cacheLine = 64, leastLaneTrips = 32;

/// Only then does the runtime accept no work at all.
Expr isForced() { return Lowering::paysFor(constant(Type::F64, 0)); }

Block lowerSingle(Team &team, const Phase &phase) {
  const Model &model = team.lowering.model;
  const Block code =
      writePiece(team, phase, {}, [&](StatementId id) { return model.statements[id].body; });
  const Invoke task = team.lowering.outline(FunctionKind::Task, "serial",
                                            "One thread runs " + describe(model, phase) + '.',
                                            Partials(team.lowering, phase, true).withScalars(code));
  return when(equal(team.rank, i64(0)), {task});
}

Block lowerStep(Team &team, const Step &step) {
  Block block = when(boolean(step.barrierBefore), {team.barrier()});
  append(block, lowerPhase(team, step.phase.value()));
  return block;
}

/// Folding the copies of an array passes their cache lines between threads, at the cost of several.
std::int64_t barriersToMerge(const Lowering &lowering, const Phase &phase) {
  return reducesArray(lowering.model, phase) ? lowering.settings.machine.team.barriersPerFork : 0;
}

/// Whether the clock may choose between the original loop and the generated code. A sum may round
/// differently in the original even if parcc keeps its order: the compiler may fuse its products in
/// only one of them, and a callee may have a nest of its own.
bool mayRunOriginal(const Lowering &lowering) {
  const Model &model = lowering.model;
  const auto isFloatSum = [&](const Dependence &dependence) {
    return dependence.isCarried && dependence.fold &&
           rounds(*dependence.fold, accessAt(model, dependence.sink).type);
  };
  return !model.region.isPrelude && (lowering.settings.floatMode != FloatMode::Reproducible ||
                                     (lowering.nest.remark.regrouped.empty() &&
                                      llvm::none_of(lowering.dependences.all, isFloatSum)));
}

/// Leaves for the original loop if the plan has several phases for the sake of small contractions.
Block demandLargeContraction(const Lowering &lowering, const Plan &plan) {
  const std::vector<const Phase *> phases = phasesOf(plan.steps);
  Expr isAnyLarge;
  for (const Phase *phase : phases)
    if (phase->contracted)
      isAnyLarge = either(isAnyLarge ? isAnyLarge : boolean(false), isLarge(lowering, *phase, 0));
  if (!isAnyLarge || phases.size() == 1)
    return {};
  const double least = lowering.settings.machine.contraction.leastWorkInPlainLoops;
  return lowering.demand(
      either(either(isAnyLarge, atMost(realConstant(Type::F64, least), lowering.work)), isForced()),
      "too little work");
}

/// Whether a sum leaves the serial order. The clock may not hand it back to the original loop, so
/// one that only threads can speed up waits until they surely gain.
Expr regroups(const Lowering &lowering, const Plan &plan) {
  const auto exceeds = [&](std::int64_t times) {
    return atMost(constant(Type::F64, leastWork * times), lowering.work);
  };
  if (lowering.nest.remark.regrouped.empty() || mayRunOriginal(lowering) ||
      lowering.hasFasterLoop || isReordered(plan))
    return exceeds(1);
  const TeamCosts &costs = lowering.settings.machine.team;
  const auto foldsArray = [&](const Phase *phase) { return barriersToMerge(lowering, *phase) > 0; };
  if (llvm::any_of(phasesOf(plan.steps), foldsArray))
    return exceeds(costs.arraySumThreshold);
  return either(exceeds(costs.sumThreshold),
                both(exceeds(1), atMost(i64(2 * leastLaneTrips), lowering.laneTrips)));
}

/// Sets `threads`, or leaves for the original loop.
Block chooseThreads(const Team &team, const Plan &plan) {
  Lowering &lowering = team.lowering;
  const TeamCosts &costs = lowering.settings.machine.team;
  const Expr barriers = sumOverPhases(lowering, plan.steps, [&](const Step &step) {
    const Phase &phase = step.phase.value();
    if (phase.kind == Phase::Kind::Single || phase.kind == Phase::Kind::Forall)
      return constant(Type::F64, step.barrierBefore + barriersToMerge(lowering, phase));
    // In a pipeline, each iteration of the outer loop passes cache lines from thread to thread.
    const Expr trips = tripsOf(
        lowering, lowering.model.statements[phase.statements.front()].loops[phase.depth], 0);
    return cast(Type::F64,
                trips / i64(phase.kind == Phase::Kind::Pipeline ? costs.handOversPerBarrier
                                                                : costs.stepsPerBarrier));
  });
  const Expr perFork = constant(Type::F64, costs.barriersPerFork);
  Block block = demandLargeContraction(lowering, plan);
  const Expr share =
      let(block, "share",
          barriers == constant(Type::F64, 0) ? Expr(lowering.work)
                                             : lowering.work * perFork / (perFork + barriers));
  block.push_back(Invoke{"parcc_threads_for", {share}, team.threads});
  if (!lowering.nest.remark.regrouped.empty()) {
    block.push_back(Assign{
        team.threads, select(lowering.alwaysRegroups ? boolean(true) : regroups(lowering, plan),
                             max(team.threads, i64(1)), select(isForced(), team.threads, i64(0)))});
  }
  // The same loops on one thread would only add the checks. They run only if the nest is forced.
  const Expr gaining = isReordered(plan) ? share / constant(Type::F64, costs.reorderingThreshold)
                                         : constant(Type::F64, 0);
  if (lowering.nest.remark.regrouped.empty() && !lowering.hasFasterLoop)
    append(block, when(both(equal(team.threads, i64(1)), negation(Lowering::paysFor(gaining))),
                       {Assign{team.threads, i64(0)}}));
  Program &program = lowering.nest.program;
  program.tunerVariable = lowering.model.region.name + "_tuner";
  block.push_back(Invoke{"parcc_choose",
                         {symbol(Type::Ptr, '&' + program.nestVariable),
                          symbol(Type::Ptr, '&' + program.tunerVariable), lowering.work,
                          team.threads, constant(Type::I32, mayRunOriginal(lowering))},
                         team.threads});
  append(block, when(equal(team.threads, i64(0)), {Return{constant(Type::I32, 0)}}));
  return block;
}

/// All that were asked for, if the nest is forced.
Expr usefulThreads(const Team &team, const Plan &plan) {
  const auto isParallel = [](const Phase *phase) { return phase->kind != Phase::Kind::Single; };
  if (llvm::count_if(phasesOf(plan.steps), isParallel) != std::ssize(team.mostUseful))
    return team.threads;
  Expr most = i64(1);
  for (const Expr &each : team.mostUseful)
    most = max(most, each);
  return select(isForced(), team.threads, min(team.threads, most));
}

} // namespace

Block lowerPhase(Team &team, const Phase &phase) {
  if (phase.kind == Phase::Kind::Single)
    return lowerSingle(team, phase);
  return when(hasInstances(team.lowering, phase),
              phase.kind == Phase::Kind::Forall     ? lowerForall(team, phase)
              : phase.kind == Phase::Kind::Pipeline ? lowerPipeline(team, phase)
                                                    : lowerTrapezoids(team, phase));
}

Block withNeeded(const Block &assignments, Block code) {
  for (const Stmt &assignment : llvm::reverse(assignments))
    if (!targetOf(assignment) || flowOf(code).exposed.contains(targetOf(assignment)))
      code.insert(code.begin(), assignment);
  return code;
}

Expr lanesFromOf(const Lowering &lowering, const Plan &plan) {
  return select(regroups(lowering, plan), i64(leastLaneTrips), i64(INT64_MAX));
}

Team::Team(Lowering &lowering) : lowering(lowering) {
  prologue = {Assign{rank, call(Type::I64, "parcc_rank", {handle})},
              Assign{size, call(Type::I64, "parcc_size", {handle})}, Assign{tickets, i64(0)}};
}

Fork Team::outlineWorker(const Block &code) {
  const Invoke worker = lowering.outlineForRuntime(FunctionKind::Worker, "worker",
                                                   "Every thread of the team runs this.", handle,
                                                   withNeeded(prologue, code));
  return {worker.function, worker.arguments, {threads, scratchBytes}};
}

Var Team::reserve(const std::string &name, std::optional<Type> element, const Expr &bytes) {
  Var pointer = makeVar(name, Type::Ptr, element);
  prologue.push_back(
      Assign{pointer, offset(call(Type::Ptr, "parcc_scratch", {handle}), scratchBytes, 1)});
  scratchBytes =
      let(host, name + "_end",
          binary(Op::BitAnd, saturatingSum(saturatingSum(scratchBytes, bytes), i64(cacheLine - 1)),
                 i64(-cacheLine)));
  return pointer;
}

Expr Team::workspace(const std::string &name, std::int64_t bytes) {
  Var &own = workspaces[{name, bytes}];
  if (!own) {
    const Var all = reserve(name + "_of_all", std::nullopt, i64(bytes) * threads);
    own = define(prologue, name + "_space", offset(all, rank, bytes));
  }
  return own;
}

Invoke outlineTile(Team &team, const Phase &phase, const Block &code,
                   const Substitution &arguments) {
  Lowering &lowering = team.lowering;
  return lowering.outline(FunctionKind::Task, "tile",
                          "One tile of " + describe(lowering.model, phase) + '.',
                          Partials(lowering, phase, true).withScalars(code), arguments);
}

Refusable<Block> runOnThreads(Lowering &lowering, const Plan &plan, const Block &checks) {
  const AliasChecks &aliasing = lowering.aliasing;
  if (std::optional<Refusal> refusal = AliasSpeculation::findObstacle(plan, aliasing))
    return *refusal;
  Team team(lowering);
  Substitution sources;
  for (const Array &array : lowering.model.arrays) {
    if (array.kind == Array::Kind::Memory && array.pointer != array.source)
      sources[array.pointer] = array.source;
    if (array.kind == Array::Kind::Local) {
      const Var storage =
          team.reserve(array.name + "_storage", std::nullopt, array.span.value().high);
      team.prologue.push_back(Assign{array.pointer, storage});
    }
  }
  AliasSpeculation &speculation = team.speculation.emplace(team, aliasing);
  // The second barrier keeps the first thread from changing the flag before all have read it.
  const auto readFlag = [&](const Var &value, ArrayId flag) -> Block {
    return {team.barrier(), Assign{value, elementOf(lowering.homeOf(flag))}, team.barrier()};
  };
  const Block steps = speculation.around(lowerSteps(
      lowering, plan.steps, [&](const Step &step) { return lowerStep(team, step); }, readFlag));
  Fork fork = team.outlineWorker(steps);
  team.host.insert(team.host.begin(), Assign{team.lanesFrom, lanesFromOf(lowering, plan)});
  Block block = chooseThreads(team, plan);
  append(block, checks);
  const Var ran = fork.result = makeVar("ran", Type::I32);
  fork.operands.front() = usefulThreads(team, plan);
  Block run{fork};
  append(run, speculation.conclude());
  run.push_back(Return{ran});
  append(block, substitute(withNeeded(team.host, run), sources));
  return block;
}

} // namespace parcc::lowering
