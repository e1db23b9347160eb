// A task is a run of iterations in their own order, which keeps the loop's locality: on a grid,
// some rows of a plane. Where such runs would all depend on each other, it is a piece of one level.
#include "TaskGraph.h"
#include <algorithm>
#include <numeric>

namespace parcc::runtime {
namespace {

/// To hand a task to a thread, and to call the chunk for a single iteration.
constexpr double secondsOfTask = 0.5e-6, secondsOfCall = 4e-9;
/// Iterations that are taken out of their order miss the cache more often.
constexpr double lossOfLocality = 1.25;
constexpr long tasksPerThread = 16, shrinkage = 4;

class Grouper {
public:
  Grouper(const DependenceGraph &graph, const TaskGoal &goal, TaskGraph &best)
      : predecessors(graph.predecessors), isJoined(graph.isJoined), goal(goal),
        trips(long(predecessors.size())), best(best) {}

  bool run() {
    if (!levels.assign(trips, 0) || !taskOf.assign(trips, 0))
      return false;
    for (long iteration = 0; iteration < trips; ++iteration)
      for (const std::uint32_t earlier : predecessors.of(iteration))
        levels[iteration] = std::max(levels[iteration], levels[earlier] + 1);
    if (goal.fixed)
      return takeFixed();
    const long most = std::max(trips / (tasksPerThread * goal.threads), 1L);
    for (long size = most; size > 0 && !isGoodEnough(size); size /= shrinkage)
      if (!takeRuns(size))
        return false;
    const bool isChain = best.seconds > 0.75 * workOf(trips);
    return !goal.mayReorder || !isChain || takeLevels();
  }

private:
  const Adjacency &predecessors;
  const List<bool> &isJoined;
  const TaskGoal &goal;
  const long trips;
  TaskGraph &best;
  List<std::uint32_t> levels, taskOf;

  double workOf(long iterations) const { return double(iterations) * goal.secondsOfIteration; }

  /// Tasks of this size would cost more than they could still gain.
  bool isGoodEnough(long size) const {
    const double least = (workOf(trips) + secondsOfTask * double(trips) / double(size));
    return best.count() > 0 && best.seconds <= 1.1 * least / double(goal.threads);
  }

  bool mayCutAt(long iteration) const {
    return std::size_t(iteration) >= isJoined.size() || !isJoined[iteration];
  }

  bool takeFixed() {
    TaskGraph tasks;
    for (long chunk = 0; chunk <= goal.fixed->count(); ++chunk)
      if (!mayCutAt(goal.fixed->start(chunk) - goal.first) ||
          !tasks.starts.add(goal.fixed->start(chunk)))
        return false;
    return consider(tasks, goal.secondsOfIteration);
  }

  /// An iteration that could start before its task does, such as the first of a plane, begins a new
  /// one. Otherwise that task would chain the two planes together.
  bool takeRuns(long size) {
    TaskGraph tasks;
    for (long iteration = 0, start = 0; iteration <= trips; ++iteration)
      if (iteration == 0 || iteration == trips ||
          (mayCutAt(iteration) && (iteration - start >= size || levels[iteration] < levels[start])))
        if (!tasks.starts.add(goal.first + (start = iteration)))
          return false;
    return consider(tasks, goal.secondsOfIteration);
  }

  /// The last iteration is the last task, as it has the last values.
  bool takeLevels() {
    const std::uint32_t depth = levels[trips - 1] = *std::ranges::max_element(levels) + 1;
    TaskGraph tasks;
    List<long> places;
    if (!places.assign(depth + 2, 0) || !tasks.order.assign(trips, 0))
      return false;
    for (const std::uint32_t level : levels)
      ++places[level + 1];
    std::partial_sum(places.begin(), places.end(), places.begin());
    const double seconds = goal.secondsOfIteration * lossOfLocality + secondsOfCall;
    const long least = static_cast<long>(4 * secondsOfTask / seconds) + 1;
    for (std::uint32_t level = 0; level <= depth; ++level) {
      const long width = places[level + 1] - places[level];
      const long pieces = std::min((width + least - 1) / least, 4 * goal.threads);
      for (long piece = 0; piece < pieces; ++piece)
        if (!tasks.starts.add(goal.first + places[level] + width * piece / pieces))
          return false;
    }
    for (long iteration = 0; iteration < trips; ++iteration)
      tasks.order[places[levels[iteration]]++] = goal.first + iteration;
    return tasks.starts.add(goal.first + trips) && consider(tasks, seconds);
  }

  template <class Visit> void forEachIn(const TaskGraph &tasks, long task, Visit visit) const {
    for (long place = tasks.starts[task] - goal.first; place < tasks.starts[task + 1] - goal.first;
         ++place)
      visit(tasks.order.size() == 0 ? place : tasks.order[place] - goal.first);
  }

  /// Links the tasks, and takes Brent's bound for their time.
  bool consider(TaskGraph &tasks, double secondsOfIteration) {
    const long count = tasks.count();
    List<std::array<std::uint32_t, 2>> edges;
    List<long> lastSuccessors;
    List<double> finishes;
    bool fits = lastSuccessors.assign(count, -1) && finishes.assign(count, 0) &&
                tasks.predecessorCounts.assign(count, 0) &&
                tasks.successors.starts.assign(count + 1, 0);
    double work = 0, span = 0;
    for (long task = 0; fits && task < count; ++task) {
      lastSuccessors[task] = task;
      forEachIn(tasks, task, [&](long iteration) {
        taskOf[iteration] = task;
        for (const std::uint32_t earlier : predecessors.of(iteration))
          if (const std::uint32_t other = taskOf[earlier];
              std::exchange(lastSuccessors[other], task) != task) {
            fits &= edges.add({other, std::uint32_t(task)}) != nullptr;
            ++tasks.predecessorCounts[task];
            ++tasks.successors.starts[other];
            finishes[task] = std::max(finishes[task], finishes[other]);
          }
      });
      const double own =
          secondsOfTask + secondsOfIteration * double(tasks.starts[task + 1] - tasks.starts[task]);
      work += own;
      span = std::max(span, finishes[task] += own);
    }
    tasks.seconds = span + (work - span) / double(goal.threads);
    if (!fits || (best.count() > 0 && best.seconds <= tasks.seconds))
      return fits;
    auto &[starts, nodes] = tasks.successors;
    if (!nodes.assign(edges.size(), 0))
      return false;
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (std::size_t edge = edges.size(); edge-- > 0;)
      nodes[--starts[edges[edge][0]]] = edges[edge][1];
    best = std::move(tasks);
    return true;
  }
};

} // namespace

bool groupIntoTasks(const DependenceGraph &graph, const TaskGoal &goal, TaskGraph &best) {
  return Grouper(graph, goal, best).run();
}

} // namespace parcc::runtime
