#include "parcc/Target/Alignment.h"
#include "parcc/Analysis/TypicalSize.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

namespace parcc {
using namespace ir;
namespace {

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

/// Far beyond any halo, and safe to compute with.
std::int64_t toDistance(double value) { return std::llround(std::clamp(value, -1e9, 1e9)); }

struct Position {
  /// By how many iterations of each loop the access is ahead, as 1 and -1 for `a[i + 1][j - 1]`.
  std::vector<std::int64_t> shifts;
  std::int64_t field;
};

Position positionOf(const Model &model, const Access &access) {
  const Displacement first = displacementOf(model, access.array, access.address).value();
  double rest = typicalValueOf(model, first.bytes) +
                (first.entry ? typicalValueOf(model, first.entry) * typicalSize : 0);
  std::multimap<double, std::size_t, std::greater<>> loops;
  for (const auto &[depth, stride] : llvm::enumerate(access.strides))
    if (stride.value_or(0) != 0)
      loops.emplace(std::abs(double(*stride)), depth);
  std::vector<std::int64_t> shifts(access.strides.size());
  for (const auto &[stride, depth] : loops) {
    // What is left within the least stride chooses a field.
    const double steps = rest / stride;
    shifts[depth] = toDistance(stride == loops.rbegin()->first ? std::floor(steps) : steps);
    rest -= double(shifts[depth]) * stride;
  }
  return {shifts, toDistance(rest)};
}

void addAccess(Alignment &alignment, const Model &model, const Phase &phase, StatementId id,
               const Access &access) {
  const Position position = positionOf(model, access);
  alignment.fields[position.field] = sizeOf(access.type);
  std::vector<bool> isCut(access.strides.size());
  for (const auto &[axis, spread] : llvm::zip(phase.axes, alignment.axes)) {
    std::int64_t along = 0;
    for (const auto &[depth, stride] : llvm::enumerate(access.strides))
      if (poly::coefficient(axis.hyperplane.values.at(id), depth) != 0 && stride.value_or(0) != 0) {
        along += *stride;
        isCut[depth] = true;
        spread.least = std::min(spread.least, position.shifts[depth]);
        spread.greatest = std::max(spread.greatest, position.shifts[depth]);
      }
    spread.moves |= along != 0;
    spread.isUniform &= spread.stride.value_or(along) == along;
    spread.stride = along;
  }
  for (std::size_t depth = phase.depth; depth < isCut.size(); ++depth)
    if (const std::string &name = model.loops[model.statements[id].loops[depth]].name;
        !isCut[depth] && access.strides[depth] != 0 &&
        !llvm::is_contained(alignment.innerLoops, name))
      alignment.innerLoops.push_back(name);
}

} // namespace

std::int64_t Alignment::bytesOfElement() const {
  return llvm::sum_of(llvm::make_second_range(fields));
}

std::map<ArrayId, Alignment> alignmentsOf(const Model &model, const Phase &phase, unsigned axes) {
  std::map<ArrayId, Alignment> alignments;
  for (const StatementId id : phase.statements)
    for (const Access &access : model.statements[id].accesses) {
      if (model.arrays[access.array].kind == Array::Kind::Scalar ||
          isTableOfRows(model, access.array) || relaxationOf(phase, access.array))
        continue;
      Alignment &alignment = alignments[access.array];
      alignment.axes.resize(axes);
      alignment.isWritten |= access.isWrite;
      if (isPredictable(model, model.statements[id], access)) {
        addAccess(alignment, model, phase, id, access);
      } else {
        alignment.isPredictable = false;
        alignment.fields.emplace(0, sizeOf(access.type));
      }
    }
  return alignments;
}

std::optional<std::int64_t> radiusOf(const std::map<ArrayId, Alignment> &alignments) {
  constexpr std::int64_t greatestRadius = 4;
  const auto all = llvm::make_second_range(alignments);
  const auto written = llvm::find_if(all, std::mem_fn(&Alignment::isWritten));
  if (written == all.end() || !llvm::all_of(written->axes, std::mem_fn(&Alignment::Spread::moves)))
    return std::nullopt;
  std::int64_t radius = 0;
  bool hasHalo = false;
  for (const Alignment &alignment : all)
    for (const auto &[spread, centre] : llvm::zip(alignment.axes, written->axes)) {
      if (!alignment.isPredictable || !spread.isUniform)
        return std::nullopt;
      hasHalo |= spread.least < spread.greatest;
      if (spread.moves)
        radius = std::max({radius, centre.greatest - spread.least, spread.greatest - centre.least});
    }
  // Arrays that are only shifted against one another lie shifted on the ranks too.
  radius = hasHalo ? radius : 0;
  return radius <= greatestRadius ? std::optional(radius) : std::nullopt;
}

} // namespace parcc
