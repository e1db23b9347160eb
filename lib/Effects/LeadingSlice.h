// The part of every iteration that can run ahead of the loop. It advances the recurrences, and
// tells the runtime the addresses that come from index arrays.
//
//   for (i = 0; i < n; i++)                      for (i = first; i < last; i++)
//     for (k = row[i]; k < row[i + 1]; k++)  gives  for (k = row[i]; k < row[i + 1]; k++)
//       x[i] -= a[k] * x[column[k]];                  note(i, &x[column[k]]), note(i, &x[i]);
#pragma once
#include "Slice.h"

namespace parcc::effects {

/// All values are those of the iteration's function.
struct SliceGoal {
  std::vector<Recurrence> recurrences, partlyCarried;
  llvm::SmallPtrSet<const llvm::Value *, 2> carried; ///< also by reductions
  std::size_t workArrays;
  /// The accesses to work arrays that are state, with the numbers of those.
  llvm::MapVector<const llvm::Value *, std::size_t> state = {};
  std::vector<const Access *> inspected = {};

  /// Such a slice also makes every test that could stop an iteration.
  bool isInspector() const { return !inspected.empty() || !partlyCarried.empty(); }
};

/// Nothing if it would need the loop's other results, or a call. Such calls are added to the list.
std::optional<Slice> sliceAhead(const SliceGoal &goal, const Iteration &iteration, Symbolic &values,
                                std::vector<const llvm::Instruction *> &callsInTheWay);

} // namespace parcc::effects
