// Where `#pragma parcc independent` stands in for an overlap check, two arrays of the model may be
// one memory within an iteration:
//
//   for (i …) {
//     to[p[i]] = 0;
//     sum += from[p[i]];   // sees that store if `to == from`
//   }
//
// A load must then stay on its side of such a store.
#pragma once
#include "parcc/Analysis/Model.h"

namespace parcc {

using ArrayPairs = std::vector<std::pair<ArrayId, ArrayId>>;
/// The arrays that only the pragma keeps apart, in both orders.
ArrayPairs uncheckedPairsOf(const Model &model);
/// Whether the pointers of all these rows can be read before the region.
bool canListRows(const Model &model, const RowTable &rows);

/// Answers for the loads and stores of the model's statements.
class UncheckedOverlaps {
public:
  explicit UncheckedOverlaps(const Model &model) : model(model), pairs(uncheckedPairsOf(model)) {}

  /// Whether the store, into another array, may change what `load` reads.
  bool mayChange(const ir::Store &store, const ir::Expr &load) const;
  /// The first load of `reader` that a store of `writer` may so change; null if there is none.
  ir::Expr firstChangedBy(const ir::Block &writer, const ir::Block &reader) const;
  /// The first load of `code` that, in the region, may follow such a store of its iteration.
  ir::Expr firstAfterStore(const ir::Block &code) const;
  /// Whether an access to another array may reach this one.
  bool mayBeReached(ArrayId array) const;

private:
  const Model &model;
  ArrayPairs pairs;
};

/// Says that a store of its own iteration may change the load.
Refusal changedWithinIteration(const Model &model, const ir::Expr &load);

/// Makes each inner loop read its bound again if it may store to it. Refuses where the region as it
/// was normalized has already moved a load across such a store, as an induction that lags may do.
std::optional<Refusal> allowForUncheckedOverlaps(Model &model, bool hasInductions);

} // namespace parcc
