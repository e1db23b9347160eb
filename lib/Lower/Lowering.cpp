#include "Lowering.h"
#include "Tidy.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {

Lowering::Lowering(const Dependences &dependences, const Plan &plan, const AliasChecks &aliasing,
                   const Settings &settings)
    : dependences(dependences), model(plan.model), aliasing(aliasing), costs(plan.costs),
      settings(settings), symbols(model.symbols) {
  nest.program.id = nest.remark.id = model.region.id;
  nest.program.nestVariable = model.region.name + "_nest";
  nest.remark.place = model.region.place;
}

Invoke Lowering::outline(FunctionKind kind, const std::string &role, const std::string &comment,
                         Block body, Substitution arguments) {
  body = withSizesAsInputs(body, arguments);
  // Loops and kernels keep their form, which compilers and registers are sensitive to.
  if (kind != FunctionKind::Task && kind != FunctionKind::Kernel)
    body = reuseValues(body);
  else if (kind == FunctionKind::Task)
    body = hoistDivisions(body);
  const unsigned count = ++roles[role];
  Function function{kind,
                    model.region.name + '_' + role + (count > 1 ? std::to_string(count) : ""),
                    comment,
                    {},
                    std::move(body)};
  Invoke invoke{function.name, {}};
  const bool mayRestrict =
      (kind == FunctionKind::Task || kind == FunctionKind::Kernel) && !hasUncheckedArrays(model);
  const VarFlow flow = flowOf(function.body);
  for (const bool pointers : {true, false})
    for (const Var &var : flow.exposed) {
      if ((var->type == Type::Ptr) != pointers)
        continue;
      // The checks cover the arrays. Other pointers are only compared or copied.
      const bool isArray =
          llvm::any_of(model.arrays, [&](const Array &array) { return array.pointer == var; });
      const bool isAlone = kind == FunctionKind::Kernel || !inPlace.contains(var);
      function.parameters.push_back({var, mayRestrict && isArray && isAlone});
      invoke.arguments.push_back(substitute(Expr(var), arguments));
    }
  nest.program.functions.push_back(std::move(function));
  return invoke;
}

Invoke Lowering::outlineForRuntime(FunctionKind kind, const std::string &role,
                                   const std::string &comment, const Var &first, Block body,
                                   Substitution arguments) {
  Invoke invoke = outline(kind, role, comment, std::move(body), std::move(arguments));
  std::vector<Parameter> &parameters = nest.program.functions.back().parameters;
  std::erase(invoke.arguments, Expr(first));
  std::erase_if(parameters, [&](const Parameter &parameter) { return parameter.var == first; });
  parameters.insert(parameters.begin(), {first});
  return invoke;
}

Block Lowering::demand(const Expr &condition, const std::string &failure) const {
  const Expr declined =
      call(Type::I32, "parcc_decline",
           {symbol(Type::Ptr, '&' + nest.program.nestVariable), stringLiteral(failure)});
  return when(negation(condition), {Return{declined}});
}

Expr Lowering::paysFor(const Expr &cycles) {
  return unequal(call(Type::I64, "parcc_threads_for", {cycles}), i64(0));
}

Var Lowering::homeOf(ArrayId scalar) {
  const Var &source = model.arrays[scalar].source;
  Var &home = homes[scalar];
  if (!home)
    home = makeVar(source->name + "_shared", Type::Ptr, source->type);
  return home;
}

void Lowering::noteRegrouped(const std::string &accumulator) {
  const std::string name = accumulator.empty() ? "the result of a call" : accumulator;
  if (!llvm::is_contained(nest.remark.regrouped, name))
    nest.remark.regrouped.push_back(name);
}

namespace {

Block stepThrough(Lowering &lowering, const Steps &steps,
                  llvm::function_ref<Block(const Step &)> lowerPhase) {
  Block block;
  for (const Step &step : steps) {
    if (step.phase) {
      append(block, lowerPhase(step));
      llvm::append_range(lowering.nest.remark.transforms, step.phase->transforms);
      continue;
    }
    const AffineLoop &loop = lowering.model.loops[step.loop];
    const poly::Bounds bounds = boundsOf(loop);
    const Symbols &symbols = lowering.symbols;
    const Block body = stepThrough(lowering, step.steps, lowerPhase);
    const std::optional<EarlyExit> &earlyExit = lowering.model.region.earlyExit;
    const Stmt stepping = earlyExit && llvm::is_contained(earlyExit->endless, loop.counter)
                              ? Stmt(Loop{substitute(body, {{loop.dimension, i64(0)}})})
                              : For{loop.dimension, symbols.toExpr(bounds.first),
                                    symbols.toExpr(bounds.last.add_constant(1)), 1, body};
    append(block,
           when(symbols.toExpr(bounds.first.domain(),
                               contextAt(lowering.model, loop.statements.front(), loop.depth)),
                {stepping}));
  }
  return block;
}

} // namespace

Block lowerSteps(Lowering &lowering, const Steps &steps,
                 llvm::function_ref<Block(const Step &)> lowerPhase,
                 llvm::function_ref<Block(const Var &, ArrayId)> readFlag) {
  const Model &model = lowering.model;
  if (!model.region.earlyExit)
    return stepThrough(lowering, steps, lowerPhase);
  const ArrayId flag =
      std::ranges::find(model.arrays, model.region.earlyExit->hasEnded, &Array::source) -
      model.arrays.begin();
  const Label end = makeLabel("ended");
  return {Scope{end, stepThrough(lowering, steps, [&](const Step &step) {
                  Block block = lowerPhase(step);
                  if (mayExitEarly(model, step.phase.value().statements)) {
                    const Var hasEnded = makeVar("has_ended", Type::Bool);
                    append(block, readFlag(hasEnded, flag));
                    block.push_back(If{hasEnded, {Exit{end}}});
                  }
                  return block;
                })}};
}

std::string describe(const Model &model, const Phase &phase) {
  const Statement &first = model.statements[phase.statements.front()];
  if (first.loops.size() == phase.depth || !model.loops[first.loops[phase.depth]].source.place)
    return phase.kind == Phase::Kind::Single ? "the statements between the loops"
                                             : "a library loop";
  return "the loop at line " +
         std::to_string(model.loops[first.loops[phase.depth]].source.place.line);
}

} // namespace parcc::lowering
