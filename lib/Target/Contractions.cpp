#include "Contractions.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {

std::optional<Phase> contractionsOf(const Model &model, const Chain &chain, unsigned row,
                                    unsigned column) {
  const unsigned end = chain.depth + chain.hyperplanes.size();
  ContractionSchedule contracted{sinkInto(sourceForest(model, chain.statements, end),
                                          {chain.hyperplanes[row], chain.hyperplanes[column]}),
                                 {}};
  for (const ScheduleTree &tree : contracted.body)
    if (const std::vector<StatementId> own = statementsOf({tree}); own.size() == 1)
      if (const auto found = matchContraction(model, {chain.statements, chain.depth, end},
                                              own.front(), chain.depth + row, chain.depth + column))
        if (violationsOf(model, *found, chain.edges).empty())
          contracted.contractions.push_back(*found);
  if (contracted.contractions.empty())
    return std::nullopt;
  for (const auto &[index, hyperplane] : llvm::enumerate(chain.hyperplanes))
    if (index != row && index != column)
      for (ScheduleTree &tree : contracted.body)
        tree = ScheduleTree{.hyperplane = hyperplane, .children = {tree}};

  Phase phase = plainPhase(chain);
  phase.contracted = contracted;
  for (const Relaxation &relaxation : chain.relaxations) {
    const Array &array = model.arrays[relaxation.array];
    if (relaxation.kind != Relaxation::Kind::Private || relaxation.keepsLast ||
        array.kind != Array::Kind::Scalar)
      return std::nullopt;
    phase.expanded.push_back(relaxation.array);
    phase.transforms.emplace_back(applied::ScalarExpansion{array.name});
  }
  return phase;
}

ContractionSchedule contractionsOf(const Model &model, const std::vector<StatementId> &statements,
                                   unsigned depth, const Edges &edges, const Hyperplane &row,
                                   const Hyperplane &column) {
  ContractionSchedule contracted;
  std::vector<StatementId> order;
  for (const std::vector<StatementId> &component : componentsOf(statements, edges))
    llvm::append_range(order, component);
  for (const StatementId id : order) {
    llvm::append_range(contracted.body, sourceForest(model, {id}, depth));
    const std::optional<unsigned> rows = loopOf(model, row, id, depth),
                                  columns = loopOf(model, column, id, depth);
    if (rows && columns && rows != columns)
      if (const auto found = matchContraction(model, {statements, depth, 0}, id, *rows, *columns))
        contracted.contractions.push_back(*found);
  }
  for (const Contraction &contraction : contracted.contractions)
    llvm::append_range(contracted.violations, violationsOf(model, contraction, edges));
  for (const Dependence &edge : edges)
    if (llvm::find(order, edge.sink.statement) < llvm::find(order, edge.source.statement))
      contracted.violations.push_back(edge);
  return contracted;
}

std::optional<unsigned> loopOf(const Model &model, const Hyperplane &hyperplane, StatementId id,
                               unsigned depth) {
  std::vector<unsigned> loops;
  for (unsigned loop = depth; loop < model.statements[id].loops.size(); ++loop)
    if (poly::coefficient(hyperplane.values.at(id), loop) != 0)
      loops.push_back(loop);
  return loops.size() == 1 ? std::optional(loops.front()) : std::nullopt;
}

Transform transformOf(const Model &model, const Contraction &contraction,
                      applied::Contraction::Means means) {
  const auto nameOf = [&](unsigned loop) {
    return model.loops[model.statements[contraction.statement].loops[loop]].name;
  };
  const auto depth = llvm::map_range(contraction.depth, nameOf);
  return applied::Contraction{
      {depth.begin(), depth.end()}, nameOf(contraction.row), nameOf(contraction.column), means};
}

} // namespace parcc
