#include "parcc/Transform/Mirror.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

constexpr std::int64_t steepestSlope = 16;

/// { [how far an edge goes in time, how far in the skewed member] }
isl::set stepsOf(const Dependence &edge, const Member &time, const Member &skewed) {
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

std::optional<Mirror> mirrorOf(const Member &time, const Member &skewed, const Edges &edges) {
  std::vector<isl::set> steps;
  for (const Dependence &edge : edges)
    steps.push_back(stepsOf(edge, time, skewed));
  if (!shiftsFor(steepestSlope, edges, steps))
    return std::nullopt;
  for (std::int64_t slope = 1;; ++slope)
    if (std::optional<Shifts> shifts = shiftsFor(slope, edges, steps)) {
      for (const StatementId id : llvm::make_first_range(skewed.values))
        shifts->emplace(id, 0);
      return Mirror{slope, *shifts};
    }
}

Member Mirror::memberFor(const Member &time, const Member &skewed) const {
  Member member{skewed.name, {}};
  for (const auto &[id, shift] : shifts)
    member.values.emplace(
        id, time.values.at(id).scale(slope).sub(skewed.values.at(id)).add_constant(shift));
  return member;
}

std::int64_t Mirror::largestShift() const {
  return *llvm::max_element(llvm::make_second_range(shifts));
}

} // namespace parcc
