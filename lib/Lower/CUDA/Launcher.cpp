#include "../Work.h"
#include "Copies.h"

namespace parcc::lowering {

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

  const Var nest = makeVar("nest", Type::Ptr), ran = makeVar("ran", Type::I32);
  Block body{Invoke{"parcc_cuda_begin", {nest}, session.handle},
             If{equal(session.handle, constant(Type::Ptr, 0)), {Return{constant(Type::I32, 0)}}}};
  if (lowering.settings.floatMode == FloatMode::Strict)
    body.insert(body.begin(),
                If{equal(call(Type::I32, "parcc_keeps_subnormals", {}), constant(Type::I32, 0)),
                   {Return{constant(Type::I32, 0)}}});
  append(body, mapArrays(session, lowering.dependences));
  append(body, session.host);
  append(body, clearClonedLocals(session));
  append(body, launches);
  append(body, {Invoke{"parcc_cuda_end", {session.handle}, ran}, Return{ran}});
  Invoke run = lowering.outline(
      FunctionKind::Launcher, "on_gpu",
      "Returns 0, having changed nothing, if the GPU cannot run the nest.", body,
      {{nest, symbol(Type::Ptr, "(char *)&" + lowering.nest.program.nestVariable)}});
  run.result = makeVar("ran_on_gpu", Type::I32);

  const Expr count =
      sumOverPhases(lowering, plan.steps, [](const Step &) { return constant(Type::F64, 1); });
  const Expr pays =
      call(Type::I32, "parcc_gpu_pays", {lowering.work, bytesCopied(lowering.model), count});
  const Expr zero = constant(Type::I32, 0);
  Block block = checks;
  append(block,
         when(unequal(pays, zero), {run, If{unequal(run.result, zero), {Return{run.result}}}}));
  return block;
}

} // namespace parcc::lowering
