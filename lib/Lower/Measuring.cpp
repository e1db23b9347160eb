#include "Measuring.h"
#include "Loops.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace parcc::lowering {
namespace {

/// The pass only widens ranges, so a loop whose iterations are all alike needs only its first.
Block withoutRepetitions(const Block &pass, const VarSet &extremes) {
  return rewriteStmts(pass, [&](const Stmt &stmt) -> Block {
    const auto *loop = stmt.as<For>();
    if (!loop || loop->step < 0)
      return {stmt};
    const VarSet assigned = assignedVars({stmt});
    const bool varies = llvm::any_of(flowOf(loop->body).exposed, [&](const Var &var) {
      return assigned.contains(var) && !extremes.contains(var);
    });
    return varies ? Block{stmt}
                  : when(less(cast(loop->end.type(), loop->begin), loop->end), loop->body);
  });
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
  append(body, withoutRepetitions(pass, assignedVars(measurement.start)));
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
