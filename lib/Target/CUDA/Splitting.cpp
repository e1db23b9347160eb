// Finds the loop along which a kernel with too few points can be split further (split-K):
//
//   forall (i …) {                    forall (slice, i …)
//     sum = b[i];                       for (k in slice) parts[slice][i] += a[k][i] * x[k];
//     for (k …)                  to   forall (i …) {
//       sum += a[k][i] * x[k];          sum = b[i];
//     y[i] = f(sum);                    for (slice …) sum += parts[slice][i];
//   }                                   y[i] = f(sum);
//                                     }
#include "Kernels.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// Nothing unless the statements that run several times at a point all do so in one loop.
std::optional<SplitReduction> partition(const Model &model, const Phase &phase) {
  SplitReduction split;
  for (const StatementId id : phase.statements) {
    const std::vector<LoopIndex> &loops = model.statements[id].loops;
    const std::optional<std::vector<LoopIndex>> axes = loopsOfAxes(model, phase, id);
    if (!axes)
      return std::nullopt;
    const auto further =
        std::find_if(loops.begin() + phase.depth, loops.end(),
                     [&](LoopIndex loop) { return !llvm::is_contained(*axes, loop); });
    if (further == loops.end()) {
      (split.inside.empty() ? split.before : split.after).push_back(id);
      continue;
    }
    if (!split.inside.empty() &&
        (!split.after.empty() || split.loop != *further || split.axes != *axes))
      return std::nullopt;
    split.loop = *further;
    split.axes = *axes;
    split.inside.push_back(id);
  }
  return split.inside.empty() ? std::nullopt : std::optional(split);
}

/// Whether the three parts may run one after another, and the loop passes only updates through
/// memory.
bool respects(const Model &model, const Phase &phase, const SplitReduction &split,
              const Edges &edges) {
  const auto partOf = [&](const AccessId &end) {
    return llvm::is_contained(split.before, end.statement)   ? 0
           : llvm::is_contained(split.inside, end.statement) ? 1
                                                             : 2;
  };
  return llvm::all_of(edges, [&](const Dependence &edge) {
    const bool isInside = partOf(edge.source) == 1 && partOf(edge.sink) == 1;
    return isRelaxed(phase, edge) ||
           (isInside ? edge.fold || model.arrays[edge.array].kind == Array::Kind::Scalar
                     : partOf(edge.source) <= partOf(edge.sink));
  });
}

/// Whether the loop leaves nothing behind but its accumulators, which stay the same at a point.
bool onlyAccumulates(const Model &model, const Phase &phase, const SplitReduction &split) {
  const auto isAccumulator = [&](const Expr &target) {
    return llvm::any_of(split.accumulators,
                        [&](const Accumulator &each) { return each.target == target; });
  };
  const AffineLoop &loop = model.loops[split.loop];
  const Block body = bodiesOf(model, split.inside);
  bool only = llvm::all_of(assignedVars(body), [&](const Var &var) {
    return isAccumulator(var) || (!loop.exposed.contains(var) && !loop.liveAfter.contains(var));
  });
  forEachStmt(body, [&](const Stmt &stmt) {
    only &= !stmt.is<Store>() || isAccumulator(targetValueOf(stmt));
  });
  for (const StatementId id : split.inside)
    for (const LoopIndex inner : llvm::drop_begin(model.statements[id].loops, phase.depth))
      for (const Accumulator &each : split.accumulators)
        only &= llvm::is_contained(split.axes, inner) ||
                !reads(each.target, model.loops[inner].dimension);
  return only;
}

/// The slices run first, so they must not load what the statements before the loop store.
bool canRunAhead(const Model &model, const SplitReduction &split, const Edges &edges) {
  const auto feedsSlices = [&](const Dependence &edge) {
    return edge.kind == DependenceKind::True &&
           model.arrays[edge.array].kind != Array::Kind::Scalar &&
           llvm::is_contained(split.before, edge.source.statement) &&
           (llvm::is_contained(split.before, edge.sink.statement) ||
            (llvm::is_contained(split.inside, edge.sink.statement) &&
             !accessAt(model, edge.sink).update));
  };
  // Dependences say nothing of the order within one statement.
  const auto isRepeatable = [&](StatementId id) {
    const Block &body = model.statements[id].body;
    return llvm::all_of(assignedVars(body),
                        [&](const Var &var) { return repeatableSlice(body, var).has_value(); });
  };
  return llvm::none_of(edges, feedsSlices) && llvm::all_of(split.before, isRepeatable);
}

} // namespace

std::optional<SplitReduction> planSplitting(const Model &model, FloatMode mode, const Phase &phase,
                                            const Edges &edges) {
  if (phase.kind != Phase::Kind::Forall || hasPartialResults(model, phase) ||
      hasUncheckedArrays(model))
    return std::nullopt;
  std::optional<SplitReduction> split = partition(model, phase);
  if (!split)
    return std::nullopt;
  split->accumulators = accumulatorsOf(
      {model.loops[split->loop].dimension, i64(0), i64(0), 1, bodiesOf(model, split->inside)});
  const auto canMerge = [&](const Accumulator &each) {
    return each.fold != Fold::All && each.fold != Fold::Any &&
           isRegroupable(each.fold, each.target.type(), mode);
  };
  return !split->accumulators.empty() && llvm::all_of(split->accumulators, canMerge) &&
                 onlyAccumulates(model, phase, *split) && respects(model, phase, *split, edges) &&
                 canRunAhead(model, *split, edges)
             ? split
             : std::nullopt;
}

} // namespace parcc
