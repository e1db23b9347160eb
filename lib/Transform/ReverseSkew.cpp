// Finds the second slope of a stencil's dependence cone, as diamond tiling needs it (Bandishti,
// Pananilath and Bondhugula, 2012). If `a[t][i]` reads `a[t - 1][i ± 1]`, no dependence goes
// backwards in `t + i`, and none in `t - i`.
#include "parcc/Transform/ReverseSkew.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

constexpr std::int64_t steepestSlope = 16;

/// { [how far an edge goes in time, how far in the skewed hyperplane] }
isl::set stepsOf(const Dependence &edge, const Hyperplane &time, const Hyperplane &skewed) {
  const auto placeOf = [&](StatementId id) {
    return isl::multi_aff(time.values.at(id)).flat_range_product(skewed.values.at(id)).as_map();
  };
  return poly::differences(edge.pairs.apply_domain(placeOf(edge.source.statement))
                               .apply_range(placeOf(edge.sink.statement)),
                           2);
}

using Shifts = std::map<StatementId, std::int64_t>;

/// The least constants with which no edge goes backwards in `slope * time - skewed + constant`.
std::optional<Shifts> shiftsFor(std::int64_t slope, const Edges &edges,
                                const std::vector<isl::set> &steps) {
  std::vector<std::int64_t> least;
  for (const isl::set &each : steps) {
    const isl::space space = each.space();
    const std::optional<std::int64_t> value = poly::integerOf(
        each.min_val(poly::coordinate(space, 0).scale(slope).sub(poly::coordinate(space, 1))));
    if (!value)
      return std::nullopt;
    least.push_back(*value);
  }
  Shifts shifts;
  for (std::size_t round = 0; round <= edges.size(); ++round) {
    bool hasGrown = false;
    for (const auto &[edge, gap] : llvm::zip(edges, least)) {
      const std::int64_t needed = shifts[edge.source.statement] - gap;
      std::int64_t &shift = shifts[edge.sink.statement];
      hasGrown |= shift < needed;
      shift = std::max(shift, needed);
    }
    if (!hasGrown)
      return shifts;
  }
  return std::nullopt;
}

} // namespace

std::optional<ReverseSkew> reverseSkewOf(const Hyperplane &time, const Hyperplane &skewed,
                                         const Edges &edges) {
  std::vector<isl::set> steps;
  for (const Dependence &edge : edges)
    steps.push_back(stepsOf(edge, time, skewed));
  if (!shiftsFor(steepestSlope, edges, steps))
    return std::nullopt;
  for (std::int64_t slope = 1;; ++slope)
    if (std::optional<Shifts> shifts = shiftsFor(slope, edges, steps)) {
      for (const StatementId id : llvm::make_first_range(skewed.values))
        shifts->emplace(id, 0);
      return ReverseSkew{slope, *shifts};
    }
}

Hyperplane ReverseSkew::hyperplaneFor(const Hyperplane &time, const Hyperplane &skewed) const {
  Hyperplane hyperplane{skewed.name, {}};
  for (const auto &[id, shift] : shifts)
    hyperplane.values.emplace(
        id, time.values.at(id).scale(slope).sub(skewed.values.at(id)).add_constant(shift));
  return hyperplane;
}

std::int64_t ReverseSkew::largestShift() const {
  return *llvm::max_element(llvm::make_second_range(shifts));
}

} // namespace parcc
