// The loops of a phase, for one piece of its axes.
#pragma once
#include "Lowering.h"

namespace parcc::lowering {

bool allocates(const Block &block);

/// The values that an axis takes in one run of its phase.
struct Range {
  Expr first, count;
  Expr last() const { return first + count - i64(1); }
};

Expr pointsOf(const std::vector<Range> &box);
/// The values of the loops of a box, outermost first, for one of its points in their order.
std::vector<Expr> coordinatesOf(Expr point, const std::vector<Range> &box);

/// Whether the phase has any instance in this iteration of the loops around it.
Expr hasInstances(const Lowering &lowering, const Phase &phase);
/// Right only if it has.
std::vector<Range> rangesOf(const Lowering &lowering, const Phase &phase, Block &block);

/// Over all runs of the phase.
Range rangeInNestOf(const Lowering &lowering, const Phase &phase, const Axis &axis);

/// A part of an axis's range, never empty. It is one value if both ends are one variable.
struct Window {
  Var first, last;
};
Window makeWindow(const Axis &axis, bool isOneValue = false);

/// What an axis spans within a window of the first.
struct Reach {
  Expr exists, first, last;
};
Reach reachOf(Lowering &lowering, const Phase &phase, const Axis &axis, const Window &rows);

/// A window on any function of the loops of some statements.
struct Limit {
  Hyperplane hyperplane;
  Window window;
};
std::vector<Limit> limitsOf(const Phase &phase, const std::vector<Window> &windows);
/// The statement's instances in this run of the phase that are within the limits.
isl::set instancesWithin(Lowering &lowering, const Phase &phase, StatementId statement,
                         const std::vector<Limit> &limits);
/// What is known of the parameters where the code for such windows runs.
isl::set contextOf(Lowering &lowering, const Phase &phase, const std::vector<Window> &windows);

/// The instances that lie within a window for each axis.
class Loops {
public:
  Loops(Lowering &lowering, const Phase &phase, const std::vector<Window> &windows)
      : Loops(lowering, phase, windows, phase.body) {}
  Loops(Lowering &lowering, const Phase &phase, const std::vector<Window> &windows,
        const ScheduleForest &order, const std::vector<Limit> &further = {});

  using BodyOf = llvm::function_ref<Block(StatementId)>;
  /// May replace a loop of the plan, after the loops in it.
  using Refine = llvm::function_ref<Block(const For &, const ScheduleTree &)>;
  Block write(BodyOf bodyOf, Refine refine = {});

private:
  isl::schedule scheduleOf(const ScheduleForest &forest, unsigned depth,
                           const std::vector<Limit> &limits);
  Block write(const isl::ast_node &node, BodyOf bodyOf, Refine refine);
  Block writeLoop(const isl::ast_node_for &loop, BodyOf bodyOf, Refine refine);

  Lowering &lowering;
  const Phase &phase;
  /// With their depths. A mark in the schedule is an index.
  std::vector<std::pair<const ScheduleTree *, unsigned>> marked;
  std::map<std::string, const ScheduleTree *> treeOfIterator;
  isl::ast_node root;
};

} // namespace parcc::lowering
