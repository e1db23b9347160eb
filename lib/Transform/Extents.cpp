#include "parcc/Transform/Extents.h"
#include "parcc/Transform/Measurement.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

Expr allocatedBytesOf(const Model &model, const Array &array) {
  const std::vector<Extent> &allocations = model.region.allocations;
  const auto found = std::ranges::find(allocations, Expr(array.source), &Extent::base);
  return found == allocations.end() ? Expr() : found->bytes;
}

void takeAllocations(Model &model) {
  constexpr std::int64_t mostBytes = std::int64_t{1} << 40;
  for (const ArrayId id : unboundedArraysOf(model))
    if (const Expr bytes = allocatedBytesOf(model, model.arrays[id])) {
      model.arrays[id].span = Span{i64(0), bytes, boolean(false), false, true};
      model.magnitudes.push_back({both(atMost(i64(0), bytes), atMost(bytes, i64(mostBytes))),
                                  "the size of an allocation is sane"});
    }
}

/// If an array may be carved from another's allocation, the whole of that would overlap it.
bool areAllSeparate(const Model &model) {
  return llvm::all_of(model.arrays, [&](const Array &array) {
    const auto input = std::ranges::find(model.region.inputs, array.source, &Input::var);
    return array.kind != Array::Kind::Memory || array.extent || allocatedBytesOf(model, array) ||
           (input != model.region.inputs.end() && input->provenance == Provenance::Object);
  });
}

} // namespace

std::vector<ArrayId> unboundedArraysOf(const Model &model) {
  std::vector<ArrayId> arrays;
  for (const auto &[id, array] : llvm::enumerate(model.arrays))
    if (array.kind == Array::Kind::Memory && !array.span && firstUseOf(model, id))
      arrays.push_back(id);
  return arrays;
}

void findExtents(Model &model) {
  if (!areAllSeparate(model))
    measureForDevice(model, unboundedArraysOf(model));
  takeAllocations(model);
  measureForDevice(model, unboundedArraysOf(model));
}

} // namespace parcc
