// Describes an order that the planner has chosen as a unimodular transformation (Wolf and Lam,
// 1991). Skewing is T = [1 0; 1 1]:
//
//   for (t …)                                 for (t …)
//     for (i = 0; i < n; i++) S(t, i);   to     for (j = t; j < t + n; j++) S(t, j - t);
#include "parcc/Transform/Unimodular.h"
#include "llvm/ADT/STLExtras.h"

#include <numeric>
#include <set>

namespace parcc {
namespace {

constexpr std::size_t mostDistances = 9;

using Row = std::vector<std::int64_t>;

/// The loops around the statement that move it, outermost first.
Band pathTo(const Model &model, const ScheduleForest &order, StatementId id, unsigned depth) {
  Band path;
  NullSpace nullSpace(model.statements[id], depth);
  for (const ScheduleForest *level = &order; !level->empty();) {
    const ScheduleTree &tree = *llvm::find_if(*level, [&](const ScheduleTree &each) {
      return llvm::is_contained(statementsOf({each}), id);
    });
    if (!tree.statement && nullSpace.fix(tree.hyperplane.values.at(id)))
      path.push_back(tree.hyperplane);
    level = &tree.children;
  }
  return path;
}

/// Those that are constant, between statements in all of the loops.
std::vector<Row> distancesAmong(const Model &model, const Edges &edges, const Statement &deepest,
                                unsigned depth) {
  std::set<Row> distances;
  for (const Dependence &edge : edges) {
    if (!edge.isCarried || model.statements[edge.source.statement].loops != deepest.loops ||
        model.statements[edge.sink.statement].loops != deepest.loops)
      continue;
    Dependence nearest = edge;
    nearest.pairs = nearestPairsOf(model, edge);
    Row row;
    for (const DistanceVector all = distancesOf(model, nearest);
         const Distance distance : llvm::drop_begin(all, depth))
      if (distance.sign == Distance::Sign::Constant)
        row.push_back(distance.value);
    if (row.size() == deepest.loops.size() - depth && distances.size() < mostDistances)
      distances.insert(row);
  }
  return {distances.begin(), distances.end()};
}

} // namespace

Transforms classifyOrder(const Model &model, const ScheduleForest &order, unsigned depth,
                         const Edges &edges, bool asWavefront) {
  const std::vector<StatementId> statements = statementsOf(order);
  const StatementId id = *std::ranges::max_element(
      statements, {}, [&](StatementId each) { return model.statements[each].loops.size(); });
  const Statement &deepest = model.statements[id];
  const Band path = pathTo(model, order, id, depth);
  std::vector<Row> matrix;
  Transforms found;
  bool shifts = false, fuses = false;
  for (const Hyperplane &hyperplane : path) {
    Row &row = matrix.emplace_back();
    for (unsigned loop = depth; loop < deepest.loops.size(); ++loop)
      row.push_back(poly::coefficient(hyperplane.values.at(id), loop));
    const unsigned innermost =
        depth + row.size() - 1 -
        (llvm::find_if(llvm::reverse(row), [](std::int64_t value) { return value != 0; }) -
         row.rbegin());
    for (const auto &[other, value] : hyperplane.values) {
      const bool isBeside = model.statements[other].loops.size() > innermost &&
                            commonDepth(model, id, other) <= innermost &&
                            poly::coefficient(value, innermost) != 0;
      fuses = fuses || isBeside;
      shifts =
          shifts || (isBeside && !value.constant_val().eq(hyperplane.values.at(id).constant_val()));
    }
  }
  if (fuses)
    found.emplace_back(applied::TileFusion{shifts});
  if (asWavefront && matrix.size() > 1)
    for (const auto &[first, second] : llvm::zip(matrix[0], matrix[1]))
      first += second;

  bool skews = false, interchanges = false;
  for (const auto &[index, row] : llvm::enumerate(matrix)) {
    skews = skews || llvm::count(row, 0) + 1 < std::ssize(row);
    interchanges = interchanges || row[index] == 0;
  }
  if (!skews && !interchanges)
    return found;
  const auto names = llvm::map_range(llvm::drop_begin(deepest.loops, depth), [&](LoopIndex loop) {
    return (model.loops[loop].isReversed ? "-" : "") + model.loops[loop].name;
  });
  const std::vector<Row> before = distancesAmong(model, edges, deepest, depth);
  std::vector<Row> after;
  for (const Row &distance : before) {
    after.emplace_back();
    for (const Row &row : matrix)
      after.back().push_back(
          std::inner_product(row.begin(), row.end(), distance.begin(), std::int64_t{0}));
  }
  found.emplace_back(applied::Unimodular{
      {names.begin(), names.end()}, matrix, skews, interchanges, before, after});
  return found;
}

} // namespace parcc
