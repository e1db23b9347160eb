#include "parcc/Transform/Pieces.h"
#include "parcc/Analysis/Unchecked.h"
#include "parcc/IR/Saturating.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

/// Whether the same elements are touched in every row. The span is that of the longest.
bool isRectangular(const isl::set &touched) {
  const unsigned others = touched.tuple_dim() - 1;
  const isl::set rows = isl::manage(isl_set_eliminate(touched.copy(), isl_dim_set, others, 1));
  const isl::set columns = isl::manage(isl_set_eliminate(touched.copy(), isl_dim_set, 0, others));
  return rows.intersect(columns).is_subset(touched);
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
         (!array.rows || llvm::all_of(accessesOf(model, id), [](const Access *access) {
           return isRectangular(access->elements.range());
         }));
}

std::optional<Span> spanOfRow(const Model &model, ArrayId id, const ir::Var &entry) {
  using namespace ir;
  const Array &array = model.arrays[id];
  const std::vector<const Access *> accesses = accessesOf(model, id);
  constexpr std::size_t mostAccesses = 12;
  const auto isExact = [](const Access *access) {
    return access->isAffine && !access->flat && access->elements.range_tuple_dim() == 2;
  };
  if (accesses.empty() || accesses.size() > mostAccesses || !array.sizes.empty() ||
      model.arrays[array.rows.value().table].rows || !llvm::all_of(accesses, isExact))
    return std::nullopt;
  // Of two arrays that may be one, the checks list only the written one, for both.
  if (llvm::any_of(model.sharedBases, [&](const SharedBase &pair) { return pair.written == id; }))
    return std::nullopt;
  // The bounds of a union of many sets take long to find, and seldom leave much out.
  constexpr unsigned mostSets = 3;
  isl::set touched = isl::set::empty(accesses.front()->elements.range().space());
  for (const Access *access : accesses)
    if ((touched = touched.unite(access->elements.range()).coalesce()).n_basic_set() > mostSets)
      return std::nullopt;
  if (isRectangular(touched))
    return std::nullopt;
  Symbols symbols = model.symbols;
  const isl::pw_aff row = poly::coordinate(touched.space(), 0);
  touched = touched.intersect(row.bind(symbols.idOf(entry)));
  const poly::Bounds bounds = poly::boundsOf(touched, 1);
  const Expr reached = symbols.toExpr(touched.params()), unit = i64(array.rows->unit);
  return Span{
      select(reached, saturatingProduct(symbols.toExpr(bounds.first), unit), i64(0)),
      select(reached, saturatingProduct(symbols.toExpr(bounds.last) + i64(1), unit), i64(0))};
}

} // namespace parcc
