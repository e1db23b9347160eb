#include "Session.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// Whether every step launches the same grids, with no wait for the host in between. A condition
/// may still leave out a launch now and then.
bool isSteady(const For &loop) {
  bool steady = true;
  forEachStmt(loop.body, [&](const Stmt &stmt) {
    const auto varies = [&](const Expr &expr) { return reads(expr, loop.counter); };
    if (const auto *launch = stmt.as<Launch>())
      steady = steady && llvm::none_of(launch->grid, varies);
    else if (!stmt.is<If>() && !stmt.is<Comment>())
      steady = steady && stmt.is<Assign>() && !varies(stmt.as<Assign>()->value);
  });
  return steady;
}

/// A graph repeats its arguments too, so the kernels read the step from the device's memory.
Block withStepOnDevice(Session &session, For loop) {
  Var step;
  std::vector<Function> &functions = session.lowering.nest.program.functions;
  loop.body = rewriteStmts(loop.body, [&](const Stmt &stmt) -> Block {
    if (!stmt.is<Launch>())
      return {stmt};
    Launch launch = *stmt.as<Launch>();
    Function &kernel = *std::ranges::find(functions, launch.kernel, &Function::name);
    for (auto [parameter, argument] : llvm::zip(kernel.parameters, launch.arguments))
      if (argument.var() == loop.counter) {
        if (!step)
          step = session.reserve(loop.counter->name + "_device", Type::I64, i64(sizeOf(Type::I64)));
        kernel.body.insert(kernel.body.begin(), Assign{parameter.var, elementOf(step)});
        parameter = {step};
        argument = step;
      }
    return {launch};
  });
  if (!step)
    return {loop};
  const auto setStep = [&](const std::string &role, const std::string &comment, const Expr &value) {
    return session.launch(role, comment, {setElement(step, i64(0), value)}, {i64(1)}, {i64(1)});
  };
  const Stmt first = setStep("first_step", "Starts the device's count of steps.", loop.begin);
  loop.body.insert(loop.body.end() - 1,
                   setStep("next_step", "Counts a step.", elementOf(step) + i64(loop.step)));
  return {first, loop};
}

} // namespace

Block markSteps(Session &session, const Block &launches) {
  return rewriteStmts(launches, [&](const Stmt &stmt) -> Block {
    if (!stmt.is<For>() || !isSteady(*stmt.as<For>()))
      return {stmt};
    For loop = *stmt.as<For>();
    loop.body.push_back(Invoke{"parcc_cuda_step", {session.handle}});
    return withStepOnDevice(session, loop);
  });
}

} // namespace parcc::lowering
