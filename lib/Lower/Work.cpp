#include "Work.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

namespace parcc::lowering {
namespace {

Expr real(double value) { return realConstant(Type::F64, value); }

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

Expr workOf(const Lowering &lowering, const Forest &forest, unsigned depth, unsigned level) {
  Expr work = real(0);
  for (const Tree &tree : forest) {
    const Statement &first = lowering.model.statements[statementsOf({tree}).front()];
    work = sum(work, tree.statement ? real(std::ceil(cyclesOf(first)))
                                    : product(tripsOf(lowering, first.loops[level], depth),
                                              workOf(lowering, tree.children, depth, level + 1)));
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
  return max(most, i64(0));
}

Expr workOf(const Lowering &lowering, const std::vector<StatementId> &statements, unsigned depth) {
  return workOf(lowering, sourceForest(lowering.model, statements, depth), depth, depth);
}

Expr countPhases(const Lowering &lowering, const Steps &steps,
                 llvm::function_ref<bool(const Step &)> test) {
  Expr count = real(0);
  for (const Step &step : steps)
    count = sum(count, step.phase ? real(test(step) ? 1 : 0)
                                  : product(tripsOf(lowering, step.loop, 0),
                                            countPhases(lowering, step.steps, test)));
  return count;
}

Expr isLarge(const Lowering &lowering, const Phase &phase) {
  constexpr std::int64_t leastRows = 4, leastColumns = 8, leastDepth = 6;
  const Contraction &contraction = phase.shortcut.value().contractions.front();
  const auto trips = [&](unsigned loop) { return tripsOf(lowering, lowering.model.statements[contraction.statement].loops[loop], phase.depth); };
  Expr depth = i64(1);
  for (const unsigned loop : contraction.depth)
    depth = depth * min(trips(loop), i64(leastDepth));
  return both(both(atMost(i64(leastRows), trips(contraction.row)), atMost(i64(leastColumns), trips(contraction.column))), atMost(i64(leastDepth), depth));
}

Expr wholeCycles(const Expr &work) {
  constexpr double most = 1e15;
  if (work.is(Op::Constant))
    return i64(static_cast<std::int64_t>(std::min<long double>(work.real(), most)));
  return cast(Type::I64, select(less(work, real(most)), work, real(most)));
}

} // namespace parcc::lowering
