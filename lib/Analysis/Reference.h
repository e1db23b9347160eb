#pragma once
#include "AffineEvaluator.h"

namespace parcc {

/// Rows must be able to stay apart when they are at least this long, not only in toy cases.
constexpr std::int64_t realisticRow = 16;

/// A load or a store, before the dimensions of its array are known.
struct Reference {
  StatementId statement;
  ArrayId array;
  Polynomial offset; ///< in bytes
  /// For rows: the offsets of the row pointers in their tables, outermost first.
  std::vector<Polynomial> entries;
  std::vector<std::int64_t> rowBytes; ///< the scales in its address, which hint at declared rows
  isl::set where;                     ///< in parameters: when it may be executed
  bool isCertain;                     ///< it is executed whenever it may be
  bool isWrite;
  std::optional<Fold> update;
  ir::Type type;
  ir::AccessRef info;
  bool isInContainer; ///< for rows: its pointer is that of a container, which knows its size
  ir::Expr address;
};

/// An array's offsets, split into subscripts.
struct Layout {
  std::int64_t unit = 1;         ///< bytes in a step of the innermost subscript
  std::vector<Polynomial> sizes; ///< of all dimensions but the outermost; innermost first
  /// For each reference, innermost first. A subscript that is not affine can have any value.
  std::vector<std::vector<Polynomial>> subscripts;
  /// The references that sweep the array as a whole, across its rows. Their subscripts mean
  /// nothing.
  std::vector<bool> isFlat;
  /// Of further dimensions, whose subscripts come last; in steps of the outermost other one.
  std::vector<Polynomial> strides = {};
  bool isTriangle = false; ///< its rows differ in length, so it has no `sizes`
};

/// Recovers dimensions from flat offsets, as `[i][j]` from `i * n + j`. For an array that is
/// written, that rows do not overlap becomes an assumption.
Layout delinearize(AffineEvaluator &evaluator, const Array &array,
                   const std::vector<Reference> &references);

/// Nothing unless all references are sure to stay within the rows of one packed triangle.
std::optional<Layout> unpackTriangle(AffineEvaluator &evaluator,
                                     const std::vector<Reference> &references);

/// Gives a dimension to each factor of the counters that is left in the outermost subscript.
void splitByStrides(AffineEvaluator &evaluator, const std::vector<Reference> &references,
                    Layout &layout);
/// Holds only if different subscripts of those dimensions mean different elements.
ir::Expr areStridesApart(AffineEvaluator &evaluator, Symbols &symbols, const Layout &layout,
                         const std::vector<Reference> &references);

/// In saturating arithmetic.
ir::Expr checkedValueOf(const AffineEvaluator &evaluator, const Polynomial &invariant);

/// In parameters: the values that `subscript`, and the `width - 1` after it, give `element`.
isl::set subscriptValues(AffineEvaluator &evaluator, const Polynomial &subscript,
                         std::int64_t width, const isl::id &element);

/// The bytes that the references may touch; `extent` is the size of the object, or null.
std::optional<Span> spanOf(AffineEvaluator &evaluator, Symbols &symbols, const Layout &layout,
                           const std::vector<Reference> &references, const ir::Expr &extent);

} // namespace parcc
