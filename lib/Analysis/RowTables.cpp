// The check for overlap lists all rows before the nest. For `t[i][j][k]` it follows each `t[i]`
// between the first and the last that the nest touches, and reads the same entries of each.
// That is safe only if the nest does so too: a `t[i]` that it skips may be null or an empty
// `std::optional`, and the rows of a triangle are shorter than the longest.
#include "Arrays.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

/// Compares sets of row pointers. One is known by its offset in each table, outermost first.
class RowListing {
public:
  RowListing(AffineEvaluator &evaluator, Model &model, const std::vector<Reference> &references)
      : evaluator(evaluator), model(model), references(references) {}

  /// Whether the region certainly loads each pointer to these rows that the check loads.
  bool isLoadedByRegion(const RowTable &rows) {
    std::vector<isl::id> offsets;
    const std::optional<isl::set> listed = listedPointers(rows, offsets);
    if (!listed || model.region.earlyExit)
      return false;
    isl::set loaded = poly::nothing(listed->ctx());
    for (const Reference &reference : references) {
      if (reference.array != rows.table || !reference.isCertain ||
          reference.type != ir::Type::Ptr ||
          !llvm::all_of(reference.entries, [&](const Polynomial &entry) { return isExact(entry); }))
        continue;
      isl::set own = reference.where.intersect(
          subscriptValues(evaluator, reference.offset, 1, offsets.back()));
      for (const auto &[entry, offset] : llvm::zip(reference.entries, offsets))
        own = own.intersect(subscriptValues(evaluator, entry, 1, offset));
      loaded = loaded.unite(evaluator.parametersOf(own)).coalesce();
    }
    return listed->is_subset(loaded);
  }

  /// Whether the entries are containers and nothing else, in an array whose size is known.
  bool isArrayOfContainers(const RowTable &rows) const {
    const Array &table = model.arrays[rows.table];
    return (table.extent || (table.rows && table.rows->endField)) &&
           llvm::any_of(references, [&](const Reference &reference) {
             return reference.array == rows.table && reference.info && reference.info->sizeField &&
                    reference.info->recordBytes == rows.entryBytes;
           });
  }

private:
  AffineEvaluator &evaluator;
  Model &model;
  const std::vector<Reference> &references;

  bool isExact(const Polynomial &offset) const {
    return evaluator.isAffine(offset) &&
           !evaluator.has(offset, [](const Atom &atom) { return atom.own.has_value(); });
  }

  /// In the parameters that it appends to `offsets`. Nothing if data decides the span of a table.
  std::optional<isl::set> listedPointers(const RowTable &rows, std::vector<isl::id> &offsets) {
    const isl::ctx ctx = references.front().where.ctx();
    const std::optional<RowTable> &outer = model.arrays[rows.table].rows;
    const std::optional<isl::set> tables =
        outer ? listedPointers(*outer, offsets) : poly::universe(ctx);
    if (!tables)
      return std::nullopt;
    const isl::id byte = offsets.emplace_back(model.symbols.temporary());
    isl::set touched = poly::nothing(ctx);
    for (const Reference &reference : references) {
      if (reference.array != rows.table)
        continue;
      if (!isExact(reference.offset))
        return std::nullopt;
      const isl::set own =
          subscriptValues(evaluator, reference.offset, sizeOf(reference.type), byte);
      touched = touched.unite(evaluator.parametersOf(own.intersect(reference.where))).coalesce();
    }
    const poly::Bounds bounds =
        poly::boundsOf(touched.unbind_params(poly::tuple(ctx, "A", {byte})));
    const isl::pw_aff any = poly::parameter(byte), zero = poly::constant(ctx, 0);
    return tables->intersect(any.add_constant(-rows.field).mod(rows.entryBytes).eq_set(zero))
        .intersect(bounds.first.le_set(any))
        .intersect(any.add_constant(sizeOf(ir::Type::Ptr) - 1).le_set(bounds.last));
  }
};

} // namespace

void limitRowListing(AffineEvaluator &evaluator, Model &model,
                     const std::vector<Reference> &references) {
  RowListing listing(evaluator, model, references);
  for (const Array &inner : model.arrays) {
    // The accesses to some rows may all have been dropped, with a statement that had no effect.
    if (!inner.rows || inner.rows->entryBytes == 0)
      continue;
    Array &table = model.arrays[inner.rows->table];
    if (!table.rows)
      continue;
    RowTable &outer = *table.rows;
    if (outer.endField && !listing.isArrayOfContainers(outer) && !listing.isLoadedByRegion(outer))
      outer.endField.reset();
    if (!outer.endField && table.span)
      table.span->isWithinObject = listing.isLoadedByRegion(*inner.rows);
  }
}

} // namespace parcc
