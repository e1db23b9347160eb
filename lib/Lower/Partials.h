// What the workers of a phase keep apart, and how their results come together.
#pragma once
#include "Lowering.h"
#include "parcc/Transform/Accumulators.h"

namespace parcc::lowering {

/// The scalars of which each worker has a value of its own that matters afterwards.
class Partials {
public:
  /// `inOrder`: the right operand of every merge stands for later iterations than the left.
  Partials(Lowering &lowering, const Phase &phase, bool inOrder);

  /// Those that are merged at the end, and those that run on from one iteration to the next.
  const std::vector<Var> &merged() const { return mergedVars; }
  const std::vector<Var> &scanned() const { return scannedVars; }
  /// Whether the bits of a result depend on how the iterations are cut up.
  bool dependsOnShape() const { return rounding; }
  /// Of the sums whose terms the phase's strips take out of order. Workers must keep them up.
  const Peaks &peaks() const { return peakVars; }

  /// A worker's value before its first iteration. One worker is the first.
  Expr startOf(const Var &var, const Expr &isFirst) const;
  using Values = llvm::function_ref<Expr(const Var &)>;
  /// Merges other values into the `merged` variables.
  Block merge(Values right) const;
  /// Arrays with a value of each `merged` variable for each chunk.
  using Slots = std::unordered_map<Var, Var>;
  Block loadSlots(const Slots &slots, const Expr &index) const;
  /// Leaves the result at `left`.
  Block mergeSlots(const Slots &slots, const Expr &left, const Expr &right) const;
  /// Of the `merged` variables: whether `publish` will read an array.
  Expr readsToPublish() const;
  /// Completes the `merged` variables, and stores them as the results of the phase. It may read
  /// the phase's arrays.
  Block publish() const;
  /// A part of a floating-point sum can overflow where the serial sum does not, and the whole is
  /// then not finite. This code adds the phase's terms to the variable or array again, in order.
  /// Nothing for other relaxations, or if the phase overwrites what the terms are computed from.
  std::optional<Block> sumInOrder(const Relaxation &relaxation) const;
  Expr fold(const Var &scanned, const Expr &left, const Expr &right) const;
  Var homeOf(const Var &var) const;

  /// The statement as a worker runs it. `position` grows with the iterations, from 0.
  Block bodyOf(StatementId statement, const Expr &position) const;
  /// Only what it adds to the `scanned` variables.
  Block sliceOf(StatementId statement) const;

  /// The code after loading the other scalars that it reads; in a `Single` phase, followed by
  /// storing those that it assigns.
  Block withScalars(const Block &code) const;

private:
  /// A companion whose value is computed only for the iteration that wins.
  struct Deferred {
    ArrayId leader;
    Var wasAssigned;
    Block keeping; ///< saves what the value needs of that iteration, in `merged` variables
    Expr value;    ///< reads those
  };

  Expr isSound(const Var &sum) const;
  void defer(const Relaxation &companion, const Block &bodies);
  const Relaxation *relaxationFor(const Var &var) const;
  Block mergeChoice(const Relaxation &leader, Values right) const;

  Lowering &lowering;
  const Model &model;
  const Phase &phase;
  bool inOrder;
  bool rounding = false;
  std::vector<Var> mergedVars, scannedVars;
  /// Of the iteration that last assigned a variable; -1 if none has.
  std::map<ArrayId, Var> positions;
  std::map<ArrayId, Deferred> deferred;
  VarSet sliced;
  Peaks peakVars;
};

/// A copy of rows holds them end to end, as one array, and after that a table of their pointers.
struct CopiedRows {
  const Array &table;
  Expr first, count; ///< of the entries
  Expr from, length; ///< of the elements in each row
  Type element;
};

/// An array of which workers have copies: a work array, or the target of a reduction.
struct Copied {
  const Relaxation &relaxation;
  const Array &array;
  Expr low, high;   ///< the bytes in use
  Expr origin;      ///< the byte that a copy starts with, which keeps the alignment
  Expr stride;      ///< from one copy to the next
  bool isAllStored; ///< by the original loops, whatever the data
  std::optional<CopiedRows> rows = {};
  /// So many copies share their storage, and hold each element side by side.
  std::int64_t interleaving = 1;

  /// Stands in for the array's pointer.
  Expr baseOf(const Var &copies, const Expr &index) const;
  /// The pointer through which the statements reach the array, and what leads them to a copy.
  const Var &pointer() const { return rows ? rows->table.pointer : array.pointer; }
  Expr pointerTo(const Expr &base) const;
  /// Fills the table of a copy of rows.
  Block link(const Expr &base) const;
  /// The elements that the array's pointer indexes; bytes if it has no type.
  Type element() const { return rows ? rows->element : array.pointer->pointee.value_or(Type::U8); }
  Expr firstElement() const { return floorDiv(low, sizeOf(element())); }
  Expr endElement() const { return floorDiv(high, sizeOf(element())); }
  Expr at(const Expr &base, const Expr &index) const {
    return offset(base, index, sizeOf(element()));
  }
  Expr inCopy(const Expr &base, const Expr &index) const {
    return at(base, index * i64(interleaving));
  }
  /// Sets an element of a copy to what the workers start from.
  Stmt initialize(const Expr &base, const Expr &index) const;
  /// Folds an element of a copy into the array, which may be shorter than its estimate.
  Block foldIn(const Expr &base, const Expr &index) const;
  /// Folds the elements from `begin` up to `end` of the first `count` copies into the array.
  Block foldCopies(const Var &copies, const Expr &count, const Expr &begin, const Expr &end) const;
  /// The same into the first copy, for a sum. It adds the number of results that are not finite to
  /// `overflows`.
  Block sumIntoFirst(const Var &copies, const Expr &count, const Expr &begin, const Expr &end,
                     const Var &overflows) const;
  /// How many copies there may be, if that may not depend on the threads.
  Expr mostFixedCopies() const;
};
/// Appends the computation of their sizes to `host`.
std::vector<Copied> copiedArraysOf(const Model &model, const Phase &phase, Block &host);

} // namespace parcc::lowering
