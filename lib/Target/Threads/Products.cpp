#include "Products.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

/// Of a tile of scalar accumulators. Each operand is packed once for each tile.
constexpr std::int64_t accumulatorRows = 504, accumulatorColumns = 512;
/// Where hazards lie along a diagonal, larger tiles leave more to the ordinary body.
constexpr std::int64_t diagonalRows = 96, diagonalColumns = 96;

std::string describe(const Model &model, const Contraction &contraction) {
  const auto nameOf = [&](unsigned loop) {
    return model.loops[model.statements[contraction.statement].loops[loop]].name;
  };
  std::string depth;
  for (const unsigned loop : contraction.depth)
    depth += (depth.empty() ? "" : ", ") + nameOf(loop);
  return "contraction over " + depth + ", with packed panels and register tiles of " +
         nameOf(contraction.row) + " by " + nameOf(contraction.column);
}

std::optional<Phase> productOf(const Model &model, const Chain &chain, unsigned row,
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

  Phase phase = plainPhase(chain);
  for (const Relaxation &relaxation : chain.relaxations) {
    if (relaxation.kind != Relaxation::Kind::Private)
      return std::nullopt;
    phase.expanded.push_back(relaxation.array);
    phase.transforms.push_back("expanded " + model.arrays[relaxation.array].name + " over a tile");
  }
  for (const auto &[index, member] : llvm::enumerate(chain.members))
    phase.axes.push_back({member, index != row && index != column ? 1
                                  : phase.expanded.empty()        ? 0
                                  : index == row                  ? accumulatorRows
                                                                  : accumulatorColumns});
  phase.sharedAxes = 2;
  for (const auto &[index, member] : llvm::enumerate(chain.members))
    if (index != row && index != column)
      for (Tree &tree : shortcut.body)
        tree = Tree{.member = member, .children = {tree}};
  phase.transforms.push_back(describe(model, shortcut.contractions.front()));
  phase.shortcut = shortcut;
  return phase;
}

/// The one loop of the statement that the member follows, if there is just one.
std::optional<unsigned> loopOf(const Model &model, const Member &member, StatementId id,
                               unsigned depth) {
  std::vector<unsigned> loops;
  for (unsigned loop = depth; loop < model.statements[id].loops.size(); ++loop)
    if (poly::coefficient(member.values.at(id), loop) != 0)
      loops.push_back(loop);
  return loops.size() == 1 ? std::optional(loops.front()) : std::nullopt;
}

class BandMapper {
public:
  BandMapper(const Model &model, const std::vector<StatementId> &statements, unsigned depth,
             const Edges &edges, const Band &band)
      : model(model), statements(statements), depth(depth), edges(edges), band(band) {}

  /// Without a body.
  std::optional<Phase> map(std::size_t row, std::size_t column) const {
    const Shortcut shortcut = shortcutFor(row, column);
    if (shortcut.contractions.empty())
      return std::nullopt;
    Phase phase{.kind = Phase::Kind::Forall,
                .depth = depth,
                .statements = statements,
                .body = {},
                .shortcut = shortcut};
    const bool isClear = shortcut.hazards.empty();
    for (const std::size_t index : {row, column})
      if (isParallel(edges, band[index]))
        phase.axes.push_back({band[index], isClear ? 0 : accumulatorColumns});
    phase.sharedAxes = phase.axes.size();
    if (phase.axes.size() < 2)
      for (const std::size_t index : {row, column})
        if (!isParallel(edges, band[index]))
          phase.axes.push_back({band[index], index == row ? diagonalRows : diagonalColumns});
    if (phase.sharedAxes == 0) {
      phase.kind = Phase::Kind::Pipeline;
      phase.sharedAxes = 2;
      phase.transforms.push_back("wavefront over " + band[row].name + ", " + band[column].name +
                                 ", run as a pipeline");
    }
    const Contraction &first = shortcut.contractions.front();
    if (!isClear) {
      const auto along = llvm::find_if(band, [&](const Member &member) {
        return loopOf(model, member, first.statement, depth) == first.depth.front();
      });
      if (along == band.end() || llvm::any_of(shortcut.contractions, [](const Contraction &each) {
            return each.depth.size() > 1;
          }))
        return std::nullopt;
      phase.axes.push_back({*along});
    }
    phase.transforms.push_back(describe(model, first));
    return phase;
  }

private:
  const Model &model;
  const std::vector<StatementId> &statements;
  unsigned depth;
  const Edges &edges;
  const Band &band;

  /// One statement after another.
  Shortcut shortcutFor(std::size_t row, std::size_t column) const {
    Shortcut shortcut;
    std::vector<StatementId> order;
    for (const std::vector<StatementId> &component : componentsOf(statements, edges))
      llvm::append_range(order, component);
    for (const StatementId id : order) {
      llvm::append_range(shortcut.body, sourceForest(model, {id}, depth));
      const std::optional<unsigned> rows = loopOf(model, band[row], id, depth),
                                    columns = loopOf(model, band[column], id, depth);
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
};

} // namespace

std::vector<Phase> productsOf(const Model &model, const Chain &chain) {
  std::vector<Phase> phases;
  for (unsigned column = chain.members.size(); column-- > 0;)
    for (unsigned row = chain.members.size(); row-- > 0;)
      if (std::optional<Phase> phase =
              row == column ? std::nullopt : productOf(model, chain, row, column))
        phases.push_back(*phase);
  return phases;
}

std::vector<Phase> productsOf(const Model &model, const std::vector<StatementId> &statements,
                              unsigned depth, const Edges &edges, const Band &band,
                              const std::vector<Forest> &orders) {
  std::vector<Phase> phases;
  const BandMapper mapper(model, statements, depth, edges, band);
  for (std::size_t column = band.size(); column-- > 0;)
    for (std::size_t row = 0; row < band.size(); ++row)
      if (const std::optional<Phase> phase = row == column ? std::nullopt : mapper.map(row, column))
        for (const Forest &order : llvm::ArrayRef(orders).take_front(
                 phase->shortcut->hazards.empty() ? 1 : orders.size())) {
          phases.push_back(*phase);
          phases.back().body = order;
        }
  return phases;
}

} // namespace parcc
