#include "parcc/Transform/Pieces.h"
#include "parcc/Analysis/Unchecked.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

/// Whether the same elements are touched in every row. The span is that of the longest.
bool isRectangular(llvm::ArrayRef<const Access *> accesses) {
  return llvm::all_of(accesses, [](const Access *access) {
    const isl::set touched = access->elements.range();
    const unsigned others = touched.tuple_dim() - 1;
    const isl::set rows = isl::manage(isl_set_eliminate(touched.copy(), isl_dim_set, others, 1));
    const isl::set columns = isl::manage(isl_set_eliminate(touched.copy(), isl_dim_set, 0, others));
    return rows.intersect(columns).is_subset(touched);
  });
}

} // namespace

bool canListPieces(const Model &model, ArrayId id) {
  const Array &array = model.arrays[id];
  return array.rows ? canListRows(model, *array.rows) && (array.span || array.rows->endField)
                    : array.span.has_value();
}

bool hasKnownPieces(const Model &model, ArrayId id) {
  const Array &array = model.arrays[id];
  if (!canListPieces(model, id))
    return false;
  if (array.rows && array.rows->endField)
    return true;
  const auto isExact = [](const Access *access) { return access->isCertain && access->isAffine; };
  return (array.span->isWithinObject ||
          (!model.region.earlyExit && llvm::all_of(accessesOf(model, id), isExact))) &&
         (!array.rows || isRectangular(accessesOf(model, id)));
}

} // namespace parcc
