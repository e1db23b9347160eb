// Groups the iterations of a dependence graph into tasks that are worth a thread's while.
#pragma once
#include "DependenceGraph.h"

namespace parcc::runtime {

struct TaskGraph {
  /// The iterations in the order of the tasks. It is empty if that is their own.
  List<std::uint32_t> order;
  /// Where each task starts in that order, and where the last one ends. All count from the loop's
  /// first iteration.
  List<long> starts;
  Adjacency successors;
  List<std::uint32_t> predecessorCounts;
  double seconds = 0; ///< an estimate

  long count() const { return long(starts.size()) - 1; }
  Chunks chunks() const { return Chunks(starts); }
};

struct TaskGoal {
  long first, threads;
  double secondsOfIteration;
  bool mayReorder;
  const Chunks *fixed; ///< if not null, the only way to group them
};

/// The grouping that promises the shortest time. Returns false if there is none, or memory is
/// short.
bool groupIntoTasks(const DependenceGraph &graph, const TaskGoal &goal, TaskGraph &best);

} // namespace parcc::runtime
