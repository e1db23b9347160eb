// Packed triangles, such as `a[i * (i + 1) / 2 + j]`, as arrays of two dimensions.
#include "Reference.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

/// A row starts at `row * (slope * row + linear) / 2`, where the one before it ends.
struct Shape {
  std::int64_t slope;
  Polynomial linear;

  Polynomial twiceStartOf(const Polynomial &row) const { return row * (row * slope + linear); }
};

/// Twice an offset in elements, as a polynomial in which one counter is squared.
struct Quadratic {
  Polynomial twice;
  AtomId counter;
  std::int64_t slope;
};

std::optional<Quadratic> quadraticOf(const AffineEvaluator &evaluator, const Polynomial &offset) {
  Polynomial twice;
  for (const auto &[monomial, coefficient] : offset.terms()) {
    const Atom *single = monomial.size() == 1 ? &evaluator.atom(monomial[0]) : nullptr;
    twice = twice + (single && single->twice ? *single->twice * coefficient
                                             : Polynomial::term(monomial, 2 * coefficient));
  }
  for (const auto &[monomial, coefficient] : twice.terms())
    if (monomial.size() == 2 && monomial[0] == monomial[1] && std::abs(coefficient) == 1 &&
        evaluator.atom(monomial[0]).kind == Atom::Kind::Counter && twice.isTame())
      return Quadratic{twice, monomial[0], coefficient};
  return std::nullopt;
}

/// Rows that grow start with one element. Those that shrink start with about the size that the
/// counter is multiplied by.
std::vector<Shape> shapesFor(const AffineEvaluator &evaluator, const Quadratic &quadratic) {
  if (quadratic.slope > 0)
    return {{1, 1}};
  Polynomial twiceSize;
  for (const auto &[monomial, coefficient] : quadratic.twice.terms())
    if (llvm::is_contained(monomial, quadratic.counter))
      if (const Polynomial factor =
              Polynomial::term(monomial, coefficient).withAtomReplaced(quadratic.counter, 1);
          llvm::count(monomial, quadratic.counter) == 1 && !evaluator.isVariant(factor))
        twiceSize = twiceSize + factor;
  return {{-1, twiceSize}, {-1, twiceSize - 2}, {-1, twiceSize + 2}};
}

/// The column and the row, if the column is sure to be within that row.
std::optional<std::vector<Polynomial>> subscriptsIn(AffineEvaluator &evaluator, const Shape &shape,
                                                    const Quadratic &quadratic,
                                                    const isl::set &where) {
  for (const std::int64_t shift : {0, -1, 1}) {
    const Polynomial row = Polynomial::term({quadratic.counter}) + shift;
    const Polynomial twiceColumn = quadratic.twice - shape.twiceStartOf(row),
                     twiceLength = shape.twiceStartOf(row + 1) - shape.twiceStartOf(row);
    if (!evaluator.isAffine(twiceColumn) || twiceColumn.content() % 2 != 0 ||
        twiceLength.content() % 2 != 0)
      continue;
    const isl::pw_aff column = evaluator.toAffine(twiceColumn),
                      zero = poly::constant(where.ctx(), 0);
    const isl::set outside = column.lt_set(zero)
                                 .unite(column.ge_set(evaluator.toAffine(twiceLength)))
                                 .unite(evaluator.toAffine(row).lt_set(zero));
    if (evaluator.withinLimits(outside.intersect(where)).is_empty())
      return std::vector{twiceColumn / 2, row};
  }
  return std::nullopt;
}

} // namespace

std::optional<Layout> unpackTriangle(AffineEvaluator &evaluator,
                                     const std::vector<Reference> &references) {
  const std::int64_t unit = sizeOf(references.front().type);
  std::vector<Quadratic> quadratics;
  for (const Reference &reference : references) {
    const bool isElement = sizeOf(reference.type) == unit && reference.offset.content() % unit == 0;
    const std::optional<Quadratic> quadratic =
        isElement ? quadraticOf(evaluator, reference.offset / unit) : std::nullopt;
    if (!quadratic)
      return std::nullopt;
    quadratics.push_back(*quadratic);
  }
  for (const Shape &shape : shapesFor(evaluator, quadratics.front())) {
    Layout layout{.unit = unit,
                  .sizes = {},
                  .subscripts = {},
                  .isFlat = std::vector<bool>(references.size()),
                  .isTriangle = true};
    for (const auto &[reference, quadratic] : llvm::zip(references, quadratics))
      if (const auto subscripts = subscriptsIn(evaluator, shape, quadratic, reference.where))
        layout.subscripts.push_back(*subscripts);
    if (layout.subscripts.size() == references.size())
      return layout;
  }
  return std::nullopt;
}

} // namespace parcc
