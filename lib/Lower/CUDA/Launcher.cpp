#include "../Work.h"
#include "Copies.h"

namespace parcc::lowering {
namespace {

/// The phase's cycles that follow one another, however many threads the device has.
Expr spanOf(const Lowering &lowering, const Phase &phase) {
  const Expr resident = real(lowering.settings.machine.gpu.residentThreads);
  const Expr threads = parallelismOf(lowering, phase).threads;
  return workOf(lowering, phase.statements, 0) /
         call(Type::F64, "parcc_between", {real(1), threads, resident});
}

/// Leaves the launcher unless the runtime chooses the GPU.
Block choose(const Session &session, const Plan &plan, bool hasResults) {
  const Lowering &lowering = session.lowering;
  Expr span;
  for (const Phase *phase : phasesOf(plan.steps))
    span = span ? span + spanOf(lowering, *phase) : spanOf(lowering, *phase);
  const Expr launches = sumOverPhases(lowering, plan.steps, [&](const Step &step) {
    return parallelismOf(lowering, *step.phase).launches;
  });
  const Expr tests = sumOverPhases(lowering, plan.steps, [&](const Step &step) {
    return real(mayExitEarly(lowering.model, step.phase->statements));
  });
  const Expr mayUseGpu = lowering.settings.floatMode == FloatMode::Strict
                             ? call(Type::I32, "parcc_keeps_subnormals", {})
                             : constant(Type::I32, 1);
  const Expr zero = constant(Type::I32, 0);
  Block block;
  const Var isChosen = makeVar("is_chosen", Type::I32);
  const std::vector<Expr> costs = {session.handle,
                                   lowering.work,
                                   let(block, "span", span),
                                   let(block, "launches", launches),
                                   hasResults ? tests + real(1) : tests,
                                   mayUseGpu};
  append(block,
         {Invoke{"parcc_cuda_choose", costs, isChosen}, If{equal(isChosen, zero), {Return{zero}}}});
  return block;
}

} // namespace

Refusable<Block> runOnGpu(Lowering &lowering, const Plan &plan, const Block &checks) {
  Session session(lowering);
  const auto launchIfAny = [&](const Step &step) {
    return when(hasInstances(lowering, *step.phase), launchPhase(session, *step.phase));
  };
  const auto readFlag = [&](const Var &value, ArrayId flag) -> Block {
    return {Invoke{"parcc_cuda_test", {session.handle, session.deviceCopyOf(flag)}, value}};
  };
  const Block launches =
      markSteps(session, lowerSteps(lowering, plan.steps, launchIfAny, readFlag));
  const Block clearing = clearClonedLocals(session);
  const Copies copies = planCopies(session, plan, lowering.dependences);

  const Var nest = makeVar("nest", Type::Ptr), ran = makeVar("ran", Type::I32);
  Block body{Invoke{"parcc_cuda_prepare", {nest}, session.handle}};
  for (const Block &part : {copies.uses, choose(session, plan, copies.hasResults), copies.pointers,
                            session.host, clearing, launches})
    append(body, part);
  append(body, {Invoke{"parcc_cuda_end", {session.handle}, ran}, Return{ran}});
  Invoke run = lowering.outline(
      FunctionKind::Launcher, "on_gpu",
      "Returns 0, with the nest's data unchanged and on the host, if the CPU is to run it.", body,
      {{nest, symbol(Type::Ptr, "(char *)&" + lowering.nest.program.nestVariable)}});
  run.result = makeVar("ran_on_gpu", Type::I32);
  Block block = checks, done = lowering.remembering;
  done.push_back(Return{run.result});
  append(block, {run, If{unequal(run.result, constant(Type::I32, 0)), done}});
  return block;
}

} // namespace parcc::lowering
