#include "Reference.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace parcc {
using namespace ir;
namespace {

/// A way to see a box as rows: each holds all of some inner dimensions.
struct Cut {
  Expr width, pitch;
};

/// The innermost of the cuts that leaves wide gaps.
std::optional<Span::Rows> sparsestOf(const std::vector<Cut> &cuts, const Expr &first) {
  std::optional<Span::Rows> best;
  for (const auto &[width, pitch] : llvm::reverse(cuts)) {
    const Expr hasGaps = atMost(width, pitch / i64(2));
    if (hasGaps.asInteger() != 0)
      best = best ? Span::Rows{first, select(hasGaps, width, best->width),
                               select(hasGaps, pitch, best->pitch)}
                  : Span::Rows{first, width, pitch};
  }
  return best;
}

/// Whether the subscript may leave out half of its range, and more than the borders of a stencil.
bool mayBeNarrow(AffineEvaluator &evaluator, Symbols &symbols, const poly::Bounds &bounds,
                 const Polynomial &size) {
  constexpr long border = 8;
  if (!evaluator.isAffine(size))
    return true;
  const isl::id id = symbols.temporary();
  const isl::pw_aff count = bounds.last.sub(bounds.first).add_constant(1),
                    all = poly::parameter(id);
  return !subscriptValues(evaluator, size, 1, id)
              .intersect(count.scale(2).le_set(all))
              .intersect(count.add_constant(border).lt_set(all))
              .is_empty();
}

/// The smallest box around the subscripts, from isl.
Span boxOf(AffineEvaluator &evaluator, Symbols &symbols, const Layout &layout,
           const std::vector<Reference> &references) {
  const isl::ctx ctx = references.front().where.ctx();
  std::vector<isl::id> ids;
  for (std::size_t dimension = 0; dimension < layout.subscripts.front().size(); ++dimension)
    ids.push_back(symbols.temporary());
  const isl::multi_id element = poly::tuple(ctx, "A", ids);
  isl::set touched = poly::nothing(ctx).unbind_params(element), certain = touched;
  for (const auto &[index, reference, subscripts] :
       llvm::enumerate(references, layout.subscripts)) {
    if (llvm::any_of(llvm::seq(index), [&](std::size_t earlier) {
          const Reference &other = references[earlier];
          return layout.subscripts[earlier] == subscripts && other.type == reference.type &&
                 other.isCertain == reference.isCertain &&
                 poly::isPlainlyEqual(other.where, reference.where);
        }))
      continue;
    isl::set own = reference.where;
    bool isExact = reference.isCertain;
    for (const auto &[dimension, subscript] : llvm::enumerate(subscripts)) {
      own = own.intersect(subscriptValues(evaluator, subscript,
                                          dimension == 0 ? sizeOf(reference.type) / layout.unit : 1,
                                          ids[dimension]));
      isExact = isExact &&
                !evaluator.has(subscript, [](const Atom &atom) { return atom.own.has_value(); });
    }
    own = evaluator.parametersOf(own).unbind_params(element);
    touched = touched.unite(own).coalesce();
    if (isExact)
      certain = certain.unite(own).coalesce();
  }

  Expr low = i64(0), high = i64(layout.unit), stride = i64(layout.unit), bytes = i64(layout.unit);
  isl::set box = touched.space().universe_set();
  std::vector<Cut> cuts;
  bool hasGaps = false; ///< between the steps of the next dimension
  for (unsigned dimension = 0; dimension < ids.size(); ++dimension) {
    const poly::Bounds bounds = poly::boundsOf(touched, dimension);
    const Expr first = symbols.toExpr(bounds.first), last = symbols.toExpr(bounds.last);
    const Expr step =
        dimension <= layout.sizes.size()
            ? stride
            : saturatingProduct(
                  stride,
                  checkedValueOf(evaluator, layout.strides[dimension - layout.sizes.size() - 1]));
    // The steps of all further dimensions must be multiples of this one.
    if (hasGaps && (dimension <= layout.sizes.size() || dimension + 1 == ids.size()))
      cuts.push_back({cast(Type::I64, cast(Type::U64, high) - cast(Type::U64, low)), step});
    hasGaps = dimension >= layout.sizes.size() ||
              mayBeNarrow(evaluator, symbols, bounds, layout.sizes[dimension]);
    low = lowestOf(low, first, last, step);
    high = highestOf(high, first, last, step);
    bytes = saturatingProduct(bytes, last - first + i64(1));
    if (dimension < layout.sizes.size())
      stride = saturatingProduct(stride, checkedValueOf(evaluator, layout.sizes[dimension]));
    const isl::pw_aff any = poly::parameter(ids[dimension]);
    box = box.intersect(
        bounds.first.le_set(any).intersect(any.le_set(bounds.last)).unbind_params(element));
  }
  const bool isFull = box.is_subset(certain);
  const Expr reached = symbols.toExpr(touched.params());
  const Expr dense = !isFull ? boolean(false)
                     : ids.size() == 1
                         ? boolean(true)
                         : both(reached, equal(cast(Type::U64, bytes),
                                               cast(Type::U64, high) - cast(Type::U64, low)));
  const bool endsAreTouched =
      ids.size() == 1 && touched.lexmin().unite(touched.lexmax()).is_subset(certain);
  return {.low = select(reached, low, i64(0)),
          .high = select(reached, high, i64(0)),
          .isDense = dense,
          .isWithinObject = isFull || endsAreTouched,
          .rows = sparsestOf(cuts, low)};
}

/// From interval arithmetic, for subscripts that isl cannot describe.
std::optional<Span> hullOf(AffineEvaluator &evaluator, const std::vector<Reference> &references) {
  std::optional<Span> span;
  for (const Reference &reference : references) {
    const Range range = evaluator.intervals().of(evaluator.toExpr(reference.offset));
    if (!range)
      return std::nullopt;
    const Expr high = highestOf(i64(sizeOf(reference.type)), range.high, range.high, i64(1));
    span = span ? Span{min(span->low, range.low), max(span->high, high)} : Span{range.low, high};
  }
  return span;
}

/// Around the flat references and the others.
std::optional<Span> spanOfBoth(AffineEvaluator &evaluator, Symbols &symbols, const Layout &layout,
                               const std::vector<Reference> &references, const Expr &extent) {
  std::array<Layout, 2> layouts{Layout{layout.unit, layout.sizes, {}, {}},
                                Layout{layout.unit, {}, {}, {}}};
  std::array<std::vector<Reference>, 2> groups;
  for (const auto &[reference, subscripts, isFlat] :
       llvm::zip(references, layout.subscripts, layout.isFlat)) {
    groups[isFlat].push_back(reference);
    layouts[isFlat].subscripts.push_back(isFlat ? std::vector{reference.offset / layout.unit}
                                                : subscripts);
  }
  const std::optional<Span> rows = spanOf(evaluator, symbols, layouts[0], groups[0], extent),
                            flat = spanOf(evaluator, symbols, layouts[1], groups[1], extent);
  if (!rows || !flat)
    return std::nullopt;
  // An empty span is at 0, which need not be within the object.
  return Span{min(rows->low, flat->low), max(rows->high, flat->high), boolean(false),
              static_cast<bool>(extent), rows->isHull};
}

} // namespace

Expr checkedValueOf(const AffineEvaluator &evaluator, const Polynomial &invariant) {
  Expr sum = i64(0);
  for (const auto &[monomial, coefficient] : invariant.terms()) {
    Expr product = i64(coefficient);
    for (const AtomId id : monomial)
      product = saturatingProduct(product, speculate(evaluator.atom(id).expr));
    sum = sum.asInteger() == 0 ? product : call(Type::I64, "parcc_plus", {sum, product});
  }
  return sum;
}

std::optional<Span> spanOf(AffineEvaluator &evaluator, Symbols &symbols, const Layout &layout,
                           const std::vector<Reference> &references, const Expr &extent) {
  if (llvm::is_contained(layout.isFlat, true))
    return spanOfBoth(evaluator, symbols, layout, references, extent);
  const bool isAffine =
      !layout.isTriangle &&
      llvm::all_of(layout.subscripts, [&](const std::vector<Polynomial> &subscripts) {
        return llvm::all_of(
            subscripts, [&](const Polynomial &subscript) { return evaluator.isAffine(subscript); });
      });
  if (!isAffine && extent)
    return Span{i64(0), extent, boolean(false), true};
  std::optional<Span> span =
      isAffine ? boxOf(evaluator, symbols, layout, references) : hullOf(evaluator, references);
  if (span)
    span->isHull = !isAffine || llvm::any_of(references, [&](const Reference &reference) {
      return evaluator.has(reference.offset, [](const Atom &atom) { return atom.own.has_value(); });
    });
  if (!span || span->isWithinObject || !extent)
    return span;
  return Span{.low = max(span->low, i64(0)),
              .high = min(span->high, extent),
              .isWithinObject = true,
              .rows = span->rows};
}

} // namespace parcc
