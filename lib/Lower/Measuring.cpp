#include "Measuring.h"
#include "Loops.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace parcc::lowering {
namespace {

/// The pass only widens ranges, so code that is alike in all iterations need run only once.
Block withoutRepetitions(const For &loop, const VarSet &extremes) {
  const VarSet assigned = assignedVars({loop});
  const auto varies = [&](const Block &code) {
    return llvm::any_of(flowOf(code).exposed, [&](const Var &var) {
      return assigned.contains(var) && !extremes.contains(var);
    });
  };
  if (loop.step > 0 && !varies(loop.body))
    return when(less(cast(loop.end.type(), loop.begin), loop.end), loop.body);
  // A loop that swaps its buffers is unrolled, and tests its counter before each copy of the body.
  Block block;
  For once = loop;
  for (Stmt &part : once.body) {
    const If *test = part.as<If>();
    If branch = test && test->otherwise.empty() ? *test : If{boolean(true), {part}};
    if (!hasLoop(branch.then) || varies(branch.then) ||
        anyOf(branch.condition, [&](const Expr &read) {
          return read.var() != loop.counter && assigned.contains(read.var());
        }))
      return {loop};
    const Var isDue = define(block, "is_due", boolean(true));
    branch.then.push_back(Assign{isDue, boolean(false)});
    part = If{both(isDue, branch.condition), branch.then};
  }
  block.push_back(once);
  return block;
}

} // namespace

Block measure(Lowering &lowering) {
  const Model &model = lowering.model;
  if (!model.measurement)
    return {};
  const Measurement &measurement = *model.measurement;
  const auto ids = llvm::seq<StatementId>(model.statements.size());
  const std::vector<StatementId> all(ids.begin(), ids.end());
  const Phase serial{Phase::Kind::Single, 0, all, sourceForest(model, all, 0)};
  Block body = measurement.start;
  const Block pass =
      Loops(lowering, serial, {}).write([&](StatementId id) { return measurement.bodies[id]; });
  const VarSet extremes = assignedVars(measurement.start);
  append(body, rewriteStmts(pass, [&](const Stmt &stmt) {
           return stmt.is<For>() ? withoutRepetitions(*stmt.as<For>(), extremes) : Block{stmt};
         }));
  append(body, measurement.conclusion);

  // A function of its own leaves the caller's variables as they are.
  Substitution arguments;
  for (const Array &array : model.arrays) {
    const auto isOwnPromoted = [&](const PromotedScalar &promoted) {
      return promoted.var == array.source;
    };
    if (array.kind == Array::Kind::Memory)
      arguments[array.pointer] = array.source;
    else if (array.kind == Array::Kind::Scalar &&
             llvm::none_of(model.region.promotedScalars, isOwnPromoted))
      arguments[array.source] = constant(array.source->type, 0);
  }
  Block block, results;
  const VarSet ends = assignedVars(measurement.conclusion);
  const Var found = allocate(block, "spans", Type::I64, std::ranges::distance(ends));
  for (const auto &[index, end] : llvm::enumerate(ends)) {
    body.push_back(setElement(found, i64(static_cast<std::int64_t>(index)), end));
    results.push_back(Assign{end, elementOf(found, i64(static_cast<std::int64_t>(index)))});
  }
  block.push_back(lowering.outline(FunctionKind::Task, "measure",
                                   "Finds the range of the subscripts that depend on data.", body,
                                   arguments));
  append(block, results);
  lowering.nest.remark.checks.emplace_back("a first pass finds the range of the subscripts");
  return block;
}

} // namespace parcc::lowering
