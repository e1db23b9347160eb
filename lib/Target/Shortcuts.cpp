#include "Shortcuts.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {

std::optional<Phase> contractionsOf(const Model &model, const Chain &chain, unsigned row,
                                    unsigned column) {
  const unsigned end = chain.depth + chain.members.size();
  Shortcut shortcut{sinkInto(sourceForest(model, chain.statements, end),
                             {chain.members[row], chain.members[column]}),
                    {}};
  for (const Tree &tree : shortcut.body)
    if (const std::vector<StatementId> own = statementsOf({tree}); own.size() == 1)
      if (const auto found = matchContraction(model, {chain.statements, chain.depth, end},
                                              own.front(), chain.depth + row, chain.depth + column))
        if (hazardsOf(model, *found, chain.edges).empty())
          shortcut.contractions.push_back(*found);
  if (shortcut.contractions.empty())
    return std::nullopt;
  for (const auto &[index, member] : llvm::enumerate(chain.members))
    if (index != row && index != column)
      for (Tree &tree : shortcut.body)
        tree = Tree{.member = member, .children = {tree}};

  Phase phase = plainPhase(chain);
  phase.shortcut = shortcut;
  for (const Relaxation &relaxation : chain.relaxations) {
    const Array &array = model.arrays[relaxation.array];
    if (relaxation.kind != Relaxation::Kind::Private || relaxation.keepsLast ||
        array.kind != Array::Kind::Scalar)
      return std::nullopt;
    phase.expanded.push_back(relaxation.array);
    phase.transforms.push_back("expanded " + array.name + " over a tile");
  }
  return phase;
}

Shortcut contractionsOf(const Model &model, const std::vector<StatementId> &statements,
                        unsigned depth, const Edges &edges, const Member &row,
                        const Member &column) {
  Shortcut shortcut;
  std::vector<StatementId> order;
  for (const std::vector<StatementId> &component : componentsOf(statements, edges))
    llvm::append_range(order, component);
  for (const StatementId id : order) {
    llvm::append_range(shortcut.body, sourceForest(model, {id}, depth));
    const std::optional<unsigned> rows = loopOf(model, row, id, depth),
                                  columns = loopOf(model, column, id, depth);
    if (rows && columns && rows != columns)
      if (const auto found = matchContraction(model, {statements, depth, 0}, id, *rows, *columns))
        shortcut.contractions.push_back(*found);
  }
  for (const Contraction &contraction : shortcut.contractions)
    llvm::append_range(shortcut.hazards, hazardsOf(model, contraction, edges));
  for (const Dependence &edge : edges)
    if (llvm::find(order, edge.sink.statement) < llvm::find(order, edge.source.statement))
      shortcut.hazards.push_back(edge);
  return shortcut;
}

std::optional<unsigned> loopOf(const Model &model, const Member &member, StatementId id,
                               unsigned depth) {
  std::vector<unsigned> loops;
  for (unsigned loop = depth; loop < model.statements[id].loops.size(); ++loop)
    if (poly::coefficient(member.values.at(id), loop) != 0)
      loops.push_back(loop);
  return loops.size() == 1 ? std::optional(loops.front()) : std::nullopt;
}

std::string describe(const Model &model, const Contraction &contraction, const std::string &means) {
  const auto nameOf = [&](unsigned loop) {
    return model.loops[model.statements[contraction.statement].loops[loop]].name;
  };
  std::string depth;
  for (const unsigned loop : contraction.depth)
    depth += (depth.empty() ? "" : ", ") + nameOf(loop);
  return "contraction over " + depth + ", with " + means + " and register tiles of " +
         nameOf(contraction.row) + " by " + nameOf(contraction.column);
}

} // namespace parcc
