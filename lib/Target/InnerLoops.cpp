#include "InnerLoops.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

void visitPaths(const ScheduleForest &forest, std::vector<const ScheduleTree *> &path,
                llvm::function_ref<void(llvm::ArrayRef<const ScheduleTree *>)> visit) {
  for (const ScheduleTree &tree : forest) {
    path.push_back(&tree);
    if (isInnermost(tree))
      visit(path);
    else
      visitPaths(tree.children, path, visit);
    path.pop_back();
  }
}

} // namespace

bool isInnermost(const ScheduleTree &tree) {
  return !tree.statement && llvm::all_of(tree.children, [](const ScheduleTree &each) {
    return each.statement.has_value();
  });
}

void forEachInnermost(const ScheduleForest &forest,
                      llvm::function_ref<void(llvm::ArrayRef<const ScheduleTree *>)> visit) {
  std::vector<const ScheduleTree *> path;
  visitPaths(forest, path, visit);
}

std::vector<MovingLoop> movingLoopsOf(const Problem &problem, const Phase &phase,
                                      llvm::ArrayRef<const ScheduleTree *> path) {
  std::vector<MovingLoop> loops;
  for (const ScheduleTree *tree : path)
    loops.push_back({tree, {}, 1});
  for (const StatementId id : statementsOf(path.back()->children)) {
    const Statement &statement = problem.model.statements[id];
    NullSpace free(statement, phase.depth);
    for (const Axis &axis : phase.axes)
      if (axis.strip == 1)
        free.fix(axis.hyperplane.values.at(id));
    for (MovingLoop &loop : loops) {
      const auto direction =
          loop.tree->tile ? std::nullopt : free.fix(loop.tree->hyperplane.values.at(id));
      if (!direction)
        continue;
      loop.directions[id] = *direction;
      double trips = std::numeric_limits<double>::max();
      for (const auto &[steps, source] : llvm::zip(*direction, statement.loops))
        trips = steps ? std::min(trips, problem.sizes.tripsOf(source)) : trips;
      loop.trips = std::max(loop.trips, trips);
    }
  }
  std::erase_if(loops, [](const MovingLoop &loop) { return loop.directions.empty(); });
  return loops;
}

ir::For outlineOf(const Model &model, const MovingLoop &loop) {
  ir::For outline{ir::makeVar(loop.tree->hyperplane.name, ir::Type::I64),
                  ir::i64(0),
                  ir::makeVar("trips", ir::Type::I64),
                  1,
                  {}};
  // isl gives the loops around both statements one name for each of their values.
  const std::vector<LoopIndex> &first = model.statements[loop.directions.begin()->first].loops;
  for (const auto &[id, direction] : loop.directions) {
    ir::Substitution moved;
    for (const auto &[depth, source] : llvm::enumerate(model.statements[id].loops))
      moved[model.loops[source].dimension] =
          model.loops[depth < first.size() ? first[depth] : source].dimension +
          outline.counter * ir::i64(direction[depth]);
    ir::append(outline.body, substitute(model.statements[id].body, moved));
  }
  return outline;
}

} // namespace parcc
