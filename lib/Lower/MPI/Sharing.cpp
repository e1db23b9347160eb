// Says where each array of a phase lies, and what travels for it.
#include "Phases.h"
#include "parcc/Analysis/TypicalSize.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include <cmath>

namespace parcc::lowering {
namespace {

/// The least and the greatest distance of an array's subscripts from one axis.
struct Spread {
  std::int64_t least = INT64_MAX, greatest = INT64_MIN;
  bool moves = false, isAligned = true;
  std::optional<std::int64_t> stride = {};
};

struct Use {
  std::vector<Spread> axes;
  std::int64_t elementBytes = 0;
  bool isPredictable = true, isWritten = false;
};

/// In the first iteration of all loops, at the sizes that the strides are taken at.
double typicalValueOf(const Model &model, const Expr &value) {
  const auto operand = [&](std::size_t index) { return typicalValueOf(model, value[index]); };
  switch (value.op()) {
  case Op::Constant:
    return double(value.asInteger().value_or(0));
  case Op::Add:
    return operand(0) + operand(1);
  case Op::Sub:
    return operand(0) - operand(1);
  case Op::Mul:
    return operand(0) * operand(1);
  default:
    return std::ranges::count(model.loops, value.var(), &AffineLoop::dimension) ? 0 : typicalSize;
  }
}

/// By how many iterations of each loop the access is ahead, as 1 and -1 for `a[i + 1][j - 1]`.
std::vector<std::int64_t> shiftsOf(const Model &model, const Access &access) {
  const Displacement first = displacementOf(model, access.array, access.address).value();
  double rest = typicalValueOf(model, first.bytes) +
                (first.entry ? typicalValueOf(model, first.entry) * typicalSize : 0);
  std::multimap<std::int64_t, std::size_t, std::greater<>> loops;
  for (const auto &[depth, stride] : llvm::enumerate(access.strides))
    if (stride.value_or(0) != 0)
      loops.emplace(std::abs(*stride), depth);
  std::vector<std::int64_t> shifts(access.strides.size());
  for (const auto &[stride, depth] : loops) {
    // What is left within the least stride chooses a field.
    const double steps = rest / double(stride);
    shifts[depth] = std::llround(stride == loops.rbegin()->first ? std::floor(steps) : steps);
    rest -= double(shifts[depth] * stride);
  }
  return shifts;
}

void widen(Spread &spread, const Model &model, const Access &access, const isl::aff &axis) {
  const std::vector<std::int64_t> shifts = shiftsOf(model, access);
  std::int64_t along = 0;
  for (const auto &[depth, stride] : llvm::enumerate(access.strides))
    if (poly::coefficient(axis, depth) != 0 && stride.value_or(0) != 0) {
      along += *stride;
      spread.least = std::min(spread.least, shifts[depth]);
      spread.greatest = std::max(spread.greatest, shifts[depth]);
    }
  spread.moves |= along != 0;
  spread.isAligned &= spread.stride.value_or(along) == along;
  spread.stride = along;
}

std::string describeUse(const Phase &phase, const Use &use) {
  std::vector<std::string> cut, whole, halos;
  for (const auto &[axis, spread] : llvm::zip(phase.axes, use.axes)) {
    (spread.moves ? cut : whole).push_back(axis.hyperplane.name);
    if (spread.isAligned && spread.least < spread.greatest)
      halos.push_back(std::to_string((spread.greatest - spread.least) * use.elementBytes) +
                      " bytes for each point of a cut of " + axis.hyperplane.name);
  }
  if (!use.isPredictable && use.isWritten)
    return "is cut where it is written, and goes to every rank whenever it has changed";
  if (cut.empty() || !use.isPredictable)
    return "goes to every rank, in one collective whenever it has changed";
  std::string words = "is cut along " + llvm::join(cut, ", ");
  if (!whole.empty())
    words += ", in panels that all blocks of " + llvm::join(whole, ", ") + " get";
  else if (llvm::any_of(use.axes, [](const Spread &spread) { return !spread.isAligned; }))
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
      use.isWritten |= access.isWrite;
      use.elementBytes = sizeOf(access.type);
      use.isPredictable &= isPredictable(model, model.statements[id], access);
      for (const auto &[axis, spread] : llvm::zip(phase.axes, use.axes))
        if (use.isPredictable)
          widen(spread, model, access, axis.hyperplane.values.at(id));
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
