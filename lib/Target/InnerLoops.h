// The loops of a phase as one worker meets them, before any code exists. A loop of the plan may be
// skewed or fused, so each statement moves through it in a direction of its own.
#pragma once
#include "Problem.h"

namespace parcc {

/// A loop of the plan that has more than one iteration in a piece of the phase.
struct MovingLoop {
  const ScheduleTree *tree;
  std::map<StatementId, NullSpace::Direction> directions; ///< of the statements that it moves
  double trips;                                           ///< at typical sizes
};

/// Those around an innermost tree and that tree itself, outermost first. `path` leads to it from a
/// root of one of the phase's forests. An axis whose strip is 1 has only one value.
std::vector<MovingLoop> movingLoopsOf(const Problem &problem, const Phase &phase,
                                      llvm::ArrayRef<const ScheduleTree *> path);

/// The bodies of an innermost loop's statements, under a counter that moves them as the loop does.
/// Its bounds are unknown. It is for questions about the body, and never runs.
ir::For outlineOf(const Model &model, const MovingLoop &loop);

bool isInnermost(const ScheduleTree &tree);

/// Visits the path to each innermost tree.
void forEachInnermost(const ScheduleForest &forest,
                      llvm::function_ref<void(llvm::ArrayRef<const ScheduleTree *>)> visit);

} // namespace parcc
