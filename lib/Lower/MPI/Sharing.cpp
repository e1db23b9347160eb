// Says where each array of a phase lies, and what travels for it.
#include "Phases.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace parcc::lowering {
namespace {

/// The least and the greatest distance of an array's subscripts from one axis.
struct Spread {
  std::int64_t least = INT64_MAX, greatest = INT64_MIN;
  bool moves = false, isAligned = true;
};

struct Use {
  std::vector<Spread> axes;
  std::int64_t elementBytes = 0;
  bool isPredictable = true;
};

void widen(Spread &reach, const Access &access, const isl::aff &axis) {
  bool moves = false;
  for (const auto &[depth, stride] : llvm::enumerate(access.strides))
    moves |= poly::coefficient(axis, depth) != 0 && stride != 0;
  reach.moves |= moves;
  // { [axis] -> [subscript] }
  const isl::map subscripts = isl::multi_aff(axis).as_map().reverse().apply_range(access.elements);
  for (unsigned index = 0; moves && index < subscripts.range_tuple_dim(); ++index) {
    const isl::aff subscript = poly::coordinate(access.elements.range().space(), index);
    const isl::set distances = subscripts.apply_range(isl::multi_aff(subscript).as_map())
                                   .deltas()
                                   .project_out_all_params();
    if (const auto distance = distances.is_singleton() && !distances.is_empty()
                                  ? poly::integerOf(distances.dim_min_val(0))
                                  : std::nullopt) {
      reach.least = std::min(reach.least, *distance);
      reach.greatest = std::max(reach.greatest, *distance);
      return;
    }
  }
  reach.isAligned = false;
}

std::string describeUse(const Phase &phase, const Use &use) {
  std::vector<std::string> cut, whole, halos;
  for (const auto &[axis, reach] : llvm::zip(phase.axes, use.axes)) {
    (reach.moves ? cut : whole).push_back(axis.hyperplane.name);
    if (reach.isAligned && reach.least < reach.greatest)
      halos.push_back(std::to_string((reach.greatest - reach.least) * use.elementBytes) +
                      " bytes for each point of a cut of " + axis.hyperplane.name);
  }
  if (cut.empty() || !use.isPredictable)
    return "goes to every rank, in one collective whenever it has changed";
  std::string words = "is cut along " + llvm::join(cut, ", ");
  if (!whole.empty())
    words += ", in panels that all blocks of " + llvm::join(whole, ", ") + " get";
  else if (llvm::any_of(use.axes, [](const Spread &reach) { return !reach.isAligned; }))
    words += ", and a rank gets what it reads of the other parts";
  if (!halos.empty())
    words += ", with a halo: whenever it has changed, one message to each neighbour, and " +
             llvm::join(halos, " and ");
  return words;
}

} // namespace

applied::RankSharing describeSharing(const Model &model, const Phase &phase,
                                     const std::set<ArrayId> &inspected) {
  const Distribution &distribution = phase.distribution.value();
  applied::RankSharing sharing{describe(model, phase), describe(phase, distribution)};
  std::map<ArrayId, Use> uses;
  for (const StatementId id :
       distribution.isShared() ? phase.statements : std::vector<StatementId>())
    for (const Access &access : model.statements[id].accesses) {
      if (model.arrays[access.array].kind == Array::Kind::Scalar ||
          isTableOfRows(model, access.array) || relaxationOf(phase, access.array))
        continue;
      Use &use = uses[access.array];
      use.axes.resize(distribution.axes);
      use.elementBytes = sizeOf(access.type);
      use.isPredictable &= isPredictable(model, model.statements[id], access);
      for (const auto &[axis, reach] : llvm::zip(phase.axes, use.axes))
        if (use.isPredictable)
          widen(reach, access, axis.hyperplane.values.at(id));
    }
  for (const auto &[id, use] : uses)
    sharing.arrays.push_back(
        quotedName(model.arrays[id].name) + ' ' +
        (inspected.contains(id)
             ? "is gathered: an inspector finds the elements that each rank needs"
             : describeUse(phase, use)));
  if (distribution.isShared() && mergesScalars(model, phase))
    sharing.arrays.emplace_back("the results meet in a tree, in two messages for each rank");
  return sharing;
}

} // namespace parcc::lowering
