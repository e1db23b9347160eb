#include "Products.h"
#include "../Contractions.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

/// Of a tile of scalar accumulators. Each operand is packed once for each tile.
constexpr std::int64_t accumulatorRows = 504, accumulatorColumns = 512;
/// Where violated dependences lie along a diagonal, larger tiles leave more to the ordinary body.
constexpr std::int64_t diagonalRows = 96, diagonalColumns = 96;

std::optional<Phase> productOf(const Model &model, const Chain &chain, unsigned row,
                               unsigned column) {
  std::optional<Phase> phase = contractionsOf(model, chain, row, column);
  if (!phase)
    return std::nullopt;
  for (const auto &[index, hyperplane] : llvm::enumerate(chain.hyperplanes))
    phase->axes.push_back({hyperplane, index != row && index != column ? 1
                                       : phase->expanded.empty()       ? 0
                                       : index == row                  ? accumulatorRows
                                                                       : accumulatorColumns});
  phase->sharedAxes = 2;
  phase->transforms.push_back(transformOf(model, phase->contracted->contractions.front(),
                                          applied::Contraction::Means::PackedPanels));
  return phase;
}

class BandMapper {
public:
  BandMapper(const Model &model, const std::vector<StatementId> &statements, unsigned depth,
             const Edges &edges, const Band &band)
      : model(model), statements(statements), depth(depth), edges(edges), band(band) {}

  /// Without a body.
  std::optional<Phase> map(std::size_t row, std::size_t column) const {
    const ContractionSchedule contracted =
        contractionsOf(model, statements, depth, edges, band[row], band[column]);
    if (contracted.contractions.empty())
      return std::nullopt;
    Phase phase{.kind = Phase::Kind::Forall,
                .depth = depth,
                .statements = statements,
                .body = {},
                .contracted = contracted};
    const bool isClear = contracted.violations.empty();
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
      phase.transforms.emplace_back(applied::Wavefront{namesOf({band[row], band[column]}),
                                                       applied::Wavefront::Means::Pipeline});
    }
    const Contraction &first = contracted.contractions.front();
    if (!isClear) {
      const auto along = llvm::find_if(band, [&](const Hyperplane &hyperplane) {
        return loopOf(model, hyperplane, first.statement, depth) == first.depth.front();
      });
      if (along == band.end() || llvm::any_of(contracted.contractions, [](const Contraction &each) {
            return each.depth.size() > 1;
          }))
        return std::nullopt;
      phase.axes.push_back({*along});
    }
    phase.transforms.push_back(
        transformOf(model, first, applied::Contraction::Means::PackedPanels));
    return phase;
  }

private:
  const Model &model;
  const std::vector<StatementId> &statements;
  unsigned depth;
  const Edges &edges;
  const Band &band;
};

} // namespace

std::vector<Phase> productsOf(const Model &model, const Chain &chain) {
  std::vector<Phase> phases;
  for (unsigned column = chain.hyperplanes.size(); column-- > 0;)
    for (unsigned row = chain.hyperplanes.size(); row-- > 0;)
      if (std::optional<Phase> phase =
              row == column ? std::nullopt : productOf(model, chain, row, column))
        phases.push_back(*phase);
  return phases;
}

std::vector<Phase> productsOf(const Model &model, const std::vector<StatementId> &statements,
                              unsigned depth, const Edges &edges, const Band &band,
                              const std::vector<ScheduleForest> &orders) {
  std::vector<Phase> phases;
  const BandMapper mapper(model, statements, depth, edges, band);
  for (std::size_t column = band.size(); column-- > 0;)
    for (std::size_t row = 0; row < band.size(); ++row)
      if (const std::optional<Phase> phase = row == column ? std::nullopt : mapper.map(row, column))
        for (const ScheduleForest &order : llvm::ArrayRef(orders).take_front(
                 phase->contracted->violations.empty() ? 1 : orders.size())) {
          phases.push_back(*phase);
          phases.back().body = order;
        }
  return phases;
}

} // namespace parcc
