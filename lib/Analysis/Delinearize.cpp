// Recovers the dimensions of a flat array (Grosser and others, "Optimistic Delinearization of
// Parametrically Sized Arrays", 2015). `a[i * n + j]` becomes `a[i][j]`, under a check that `j`
// stays within a row.
#include "Reference.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"
#include <numeric>
#include <set>

namespace parcc {
namespace {

/// A constant factor below this is taken for a step, as in `a[2 * i + k]`, not for a row length.
constexpr std::int64_t shortestFlatRow = 8;

struct Split {
  Polynomial size;
  std::vector<Polynomial> outer = {}, inner = {};
  std::size_t innerAtoms = 0;
  std::vector<bool> isFlat = {};
};

/// Negative offsets stay in their row, as in `a[i][j - 1]`.
std::int64_t rowsIn(std::int64_t offset, std::int64_t size, bool isField) {
  return llvm::divideFloorSigned(offset + (isField                  ? 0
                                           : size < shortestFlatRow ? size / 2
                                                                    : size / shortestFlatRow),
                                 size);
}

class Delinearizer {
public:
  Delinearizer(AffineEvaluator &evaluator, const Array &array,
               const std::vector<Reference> &references)
      : evaluator(evaluator), array(array), references(references) {}

  Layout run() {
    layout.unit = 0;
    for (const Reference &reference : references)
      layout.unit =
          std::gcd(layout.unit, std::gcd(reference.offset.content(), sizeOf(reference.type)));
    for (const Reference &reference : references)
      rest.push_back(reference.offset / layout.unit);
    layout.subscripts.resize(references.size());
    isLost.resize(references.size());
    layout.isFlat.resize(references.size());
    while (layout.sizes.size() < 8 && splitOnce()) {
    }
    for (std::size_t index = 0; index < references.size(); ++index)
      layout.subscripts[index].push_back(rest[index]);
    for (std::size_t index = 0; index < references.size(); ++index)
      if (isLost[index])
        layout.subscripts[index].assign(layout.sizes.size() + 1, *isLost[index]);
    if (array.isWritten)
      splitByStrides(evaluator, references, layout);
    return layout;
  }

private:
  AffineEvaluator &evaluator;
  const Array &array;
  const std::vector<Reference> &references;
  Layout layout;
  std::vector<Polynomial> rest;
  /// An inner subscript that is not affine may leave its row, so all subscripts become that one.
  std::vector<std::optional<Polynomial>> isLost;

  bool isUnknown(const Polynomial &polynomial) const {
    return evaluator.has(polynomial,
                         [](const Atom &atom) { return atom.kind == Atom::Kind::Unknown; });
  }

  std::vector<Polynomial> candidates() const {
    std::vector<Polynomial> sizes;
    const auto consider = [&](Polynomial size) {
      if (size.terms().empty())
        return;
      size = size.terms().begin()->second < 0 ? size * -1 : size;
      if (size != 1 && !llvm::is_contained(sizes, size) && (array.isWritten || size.degree() > 0))
        sizes.push_back(size);
    };
    for (const Polynomial &offset : rest)
      for (const auto &[atom, stride] : evaluator.stridesIn(offset)) {
        consider(stride / std::max<std::int64_t>(stride.content(), 1));
        consider(stride);
        consider(stride.content());
        for (const auto &[monomial, coefficient] : stride.terms())
          consider(Polynomial::term(monomial));
      }
    return sizes;
  }

  std::pair<Polynomial, Polynomial> divide(const Polynomial &offset, const Polynomial &size) const {
    const std::optional<std::int64_t> length = size.asConstant();
    if (!length)
      return offset.dividedBy(size);
    Polynomial rows;
    for (const auto &[monomial, coefficient] : offset.terms())
      if (!monomial.empty()) {
        const std::int64_t magnitude =
            rowsIn(std::abs(coefficient), *length, *length < shortestFlatRow);
        rows = rows + Polynomial::term(monomial, coefficient < 0 ? -magnitude : magnitude);
      }
    const Polynomial within = offset - rows * size;
    const auto constant = within.terms().find({});
    if (constant != within.terms().end())
      rows = rows + rowsIn(constant->second, *length, within.degree() == 0);
    return {rows, offset - rows * size};
  }

  std::optional<Split> splitBy(const Polynomial &size) const {
    Split split{.size = size, .isFlat = layout.isFlat};
    for (std::size_t index = 0; index < rest.size(); ++index) {
      const auto [outer, inner] = divide(rest[index], size);
      if (!evaluator.isAffine(inner) && !isUnknown(inner))
        return std::nullopt;
      split.outer.push_back(outer);
      split.inner.push_back(inner);
      split.innerAtoms += evaluator.stridesIn(inner).size();
    }
    return split;
  }

  /// `a[i * n + n - 1 - j]` divides into row `i + 1`, but means row `i`.
  void borrowRows(Split &split) const {
    const isl::pw_aff size = evaluator.toAffine(split.size), zero = poly::constant(size.ctx(), 0);
    for (std::size_t index = 0; index < rest.size(); ++index) {
      if (isUnknown(split.inner[index]) || split.outer[index] == 0)
        continue;
      const isl::set where = references[index].where.intersect(size.gt_set(zero));
      if (evaluator
              .withinLimits(evaluator.toAffine(split.inner[index]).ge_set(zero).intersect(where))
              .is_empty()) {
        split.inner[index] = split.inner[index] + split.size;
        split.outer[index] = split.outer[index] - 1;
      }
    }
  }

  /// The parameter values for which the inner subscripts are a whole row apart, and those for which
  /// there are any.
  std::pair<isl::set, isl::set> overlapsOf(const Split &split) const {
    const isl::pw_aff size = evaluator.toAffine(split.size);
    // A stencil has many references to few columns.
    std::vector<std::pair<Polynomial, isl::set>> seen;
    std::optional<isl::set> values;
    for (std::size_t index = 0; index < rest.size(); ++index) {
      if (isUnknown(split.inner[index]) || isLost[index] || split.isFlat[index])
        continue;
      const std::int64_t width =
          layout.sizes.empty() ? sizeOf(references[index].type) / layout.unit : 1;
      for (const std::int64_t byte : std::set<std::int64_t>{0, width - 1}) {
        const Polynomial column = split.inner[index] + byte;
        const isl::set &where = references[index].where;
        if (llvm::any_of(seen, [&](const auto &each) {
              return each.first == column && poly::isPlainlyEqual(each.second, where);
            }))
          continue;
        seen.emplace_back(column, where);
        const isl::set own =
            evaluator.parametersOf(poly::valuesOf(evaluator.toAffine(column), where));
        values = values ? values->unite(own).coalesce() : own;
      }
    }
    if (!values)
      return {poly::nothing(size.ctx()), poly::nothing(size.ctx())};
    const poly::Bounds bounds = poly::boundsOf(*values);
    const isl::pw_aff reach = bounds.last.sub(bounds.first);
    return {reach.ge_set(size).intersect(reach.ge_set(size.neg())).coalesce(), values->params()};
  }

  /// A loop over `a[k]` beside loops over `a[i * n + j]` need not stay within the first row.
  void findFlat(Split &split) const {
    std::vector<std::size_t> suspects;
    for (std::size_t index = 0; index < rest.size(); ++index)
      if (!split.isFlat[index] && !evaluator.isVariant(split.outer[index]) &&
          evaluator.isVariant(split.inner[index]) && evaluator.isAffine(references[index].offset)) {
        suspects.push_back(index);
        split.isFlat[index] = true;
      }
    if (suspects.empty())
      return;
    const auto [overlapping, reached] = overlapsOf(split);
    const isl::set fine = reached.subtract(overlapping);
    for (const std::size_t index : suspects) {
      split.isFlat[index] = false;
      split.isFlat[index] =
          !evaluator.withinLimits(overlapsOf(split).first.intersect(fine)).is_empty();
    }
  }

  bool looksLikeRows(const Split &split, std::int64_t length) const {
    std::int64_t bytes = length * layout.unit;
    for (const Polynomial &size : layout.sizes)
      bytes *= size.asConstant().value_or(0);
    return llvm::any_of(llvm::seq(rest.size()), [&](std::size_t index) {
      return evaluator.isVariant(split.outer[index]) && evaluator.isVariant(split.inner[index]) &&
             (length >= shortestFlatRow || llvm::is_contained(references[index].rowBytes, bytes));
    });
  }

  bool accept(Split &split) {
    if (!array.isWritten)
      return true;
    const std::optional<std::int64_t> length = split.size.asConstant();
    if (llvm::all_of(split.inner, [&](const Polynomial &inner) { return isUnknown(inner); }) ||
        (length &&
         llvm::any_of(split.inner, [&](const Polynomial &inner) { return isUnknown(inner); })))
      return false;
    borrowRows(split);
    if (!length)
      findFlat(split);
    const auto [overlapping, reached] = overlapsOf(split);
    if (evaluator.withinLimits(overlapping).is_empty())
      return true;
    if (length && !looksLikeRows(split, *length))
      return false;
    isl::set passing = reached.subtract(overlapping);
    if (!length)
      passing = passing.intersect(
          evaluator.toAffine(split.size).ge_set(poly::constant(passing.ctx(), realisticRow)));
    if (evaluator.withinLimits(passing).is_empty())
      return false;
    evaluator.exclude(overlapping, "the rows of " + quotedName(array.name) + " do not overlap");
    return true;
  }

  bool splitOnce() {
    // The innermost dimension is the one that leaves the fewest counters in its subscript.
    std::multimap<std::pair<std::size_t, std::size_t>, Split> splits;
    for (const Polynomial &size : candidates())
      if (std::optional<Split> split = splitBy(size))
        splits.emplace(std::pair(split->innerAtoms, size.degree()), *split);
    for (auto &[rank, split] : splits) {
      if (!accept(split))
        continue;
      layout.sizes.push_back(split.size);
      rest = split.outer;
      layout.isFlat = split.isFlat;
      for (std::size_t index = 0; index < rest.size(); ++index) {
        layout.subscripts[index].push_back(split.inner[index]);
        if (isUnknown(split.inner[index]))
          isLost[index] = split.inner[index];
      }
      return true;
    }
    return false;
  }
};

} // namespace

Layout delinearize(AffineEvaluator &evaluator, const Array &array,
                   const std::vector<Reference> &references) {
  return Delinearizer(evaluator, array, references).run();
}

isl::set subscriptValues(AffineEvaluator &evaluator, const Polynomial &subscript,
                         std::int64_t width, const isl::id &element) {
  if (!evaluator.isAffine(subscript))
    return poly::universe(element.ctx());
  const isl::pw_aff first = evaluator.toAffine(subscript), any = poly::parameter(element);
  return width == 1 ? any.eq_set(first)
                    : any.ge_set(first).intersect(any.lt_set(first.add_constant(width)));
}

} // namespace parcc
