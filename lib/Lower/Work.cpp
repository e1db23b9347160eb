#include "Work.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

namespace parcc::lowering {
namespace {

Expr sum(const Expr &left, const Expr &right) {
  if (left.is(Op::Constant) && right.is(Op::Constant))
    return realConstant(Type::F64, left.real() + right.real());
  return left == real(0) ? right : right == real(0) ? left : left + right;
}

Expr product(const Expr &trips, const Expr &right) {
  const Expr left = cast(Type::F64, trips);
  if (left.is(Op::Constant) && right.is(Op::Constant))
    return realConstant(Type::F64, left.real() * right.real());
  return right == real(0) ? right : right == real(1) ? left : left * right;
}

/// In sixteenths, which print briefly.
Expr rounded(double cycles) { return real(std::ceil(cycles * 16) / 16); }

Expr workOf(const Lowering &lowering, const ScheduleForest &forest, unsigned depth, unsigned level,
            const Expr &unknownTrips) {
  Expr work = real(0);
  for (const ScheduleTree &tree : forest) {
    const StatementId first = statementsOf({tree}).front();
    const auto [cycles, perTrip] = lowering.costs[first];
    work = sum(
        work, tree.statement
                  ? sum(rounded(cycles), product(unknownTrips, rounded(perTrip)))
                  : product(tripsOf(lowering, lowering.model.statements[first].loops[level], depth),
                            workOf(lowering, tree.children, depth, level + 1, unknownTrips)));
  }
  return work;
}

} // namespace

Expr tripsOf(const Lowering &lowering, LoopIndex index, unsigned depth) {
  const Model &model = lowering.model;
  const AffineLoop &loop = model.loops[index];
  const poly::Bounds bounds = boundsOf(loop);
  isl::set trips =
      poly::valuesOf(bounds.last.sub(bounds.first).add_constant(1), poly::universe(loop.id.ctx()));
  for (unsigned outer = depth; outer < loop.depth; ++outer)
    trips = trips.project_out_param(
        model.loops[model.statements[loop.statements.front()].loops[outer]].id);
  const Expr most = lowering.symbols.toExpr(poly::boundsOf(trips).last);
  return max(mayExitEarly(model, loop.statements)
                 ? min(most, i64(lowering.settings.machine.sizes.tripsUntilEarlyExit))
                 : most,
             i64(0));
}

Expr workOf(const Lowering &lowering, const std::vector<StatementId> &statements, unsigned depth,
            const Expr &unknownTrips) {
  return workOf(lowering, sourceForest(lowering.model, statements, depth), depth, depth,
                unknownTrips ? unknownTrips
                             : real(lowering.settings.machine.sizes.tripsOfDataLoop));
}

Expr rowLengthOf(const Lowering &lowering, const Phase &phase, const Axis &axis,
                 const Expr &whole) {
  Expr length = i64(0);
  for (const StatementId id : phase.statements)
    for (const auto &[depth, loop] : llvm::enumerate(lowering.model.statements[id].loops))
      if (depth > phase.depth && poly::coefficient(axis.hyperplane.values.at(id), depth) != 0) {
        const Expr trips = tripsOf(lowering, loop, phase.depth);
        if (!anyOf(length, [&](const Expr &part) { return part == trips; }))
          length = length.asInteger() == 0 ? trips : max(length, trips);
      }
  return length.asInteger() == 0 ? whole : min(length, whole);
}

Expr sumOverPhases(const Lowering &lowering, const Steps &steps,
                   llvm::function_ref<Expr(const Step &)> value) {
  Expr total = real(0);
  for (const Step &step : steps)
    total = sum(total, step.phase ? value(step)
                                  : product(tripsOf(lowering, step.loop, 0),
                                            sumOverPhases(lowering, step.steps, value)));
  return total;
}

Expr isLarge(const Lowering &lowering, const Phase &phase, unsigned outerLoops) {
  constexpr std::int64_t leastRows = 4, leastColumns = 8, leastDepth = 6;
  const std::int64_t leastUpdates = lowering.settings.machine.contraction.leastUpdates;
  const Contraction &contraction = phase.contracted.value().contractions.front();
  const auto trips = [&](unsigned loop) {
    return min(
        tripsOf(lowering, lowering.model.statements[contraction.statement].loops[loop], outerLoops),
        i64(leastUpdates));
  };
  Expr depth = trips(contraction.depth.front());
  for (const unsigned loop : llvm::drop_begin(contraction.depth))
    depth = min(depth * trips(loop), i64(leastUpdates));
  const Expr rows = trips(contraction.row), columns = trips(contraction.column);
  return both(
      both(atMost(i64(leastRows), rows), atMost(i64(leastColumns), columns)),
      both(atMost(i64(leastDepth), depth), atMost(i64(leastUpdates), rows * columns * depth)));
}

Expr wholeCycles(const Expr &work) {
  constexpr double most = 1e15;
  if (work.is(Op::Constant))
    return i64(static_cast<std::int64_t>(std::min<long double>(work.real(), most)));
  return cast(Type::I64, select(less(work, real(most)), work, real(most)));
}

} // namespace parcc::lowering
