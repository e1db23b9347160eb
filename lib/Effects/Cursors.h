// The placing pass of a counting sort. Each chunk can count its keys on its own, and then knows
// where its cursors start.
//
//   for (i = 0; i < n; i++)
//     sorted[next[key[i]]++] = key[i];
#pragma once
#include "LeadingSlice.h"

namespace parcc::effects {

/// If the accesses are one update of an integer by 1 or -1, which picks an address: its store.
const llvm::StoreInst *findStep(llvm::ArrayRef<const llvm::Instruction *> accesses,
                                Symbolic &values);

/// The bytes of a cursor, if the state is such an update, and each inspected access lies within the
/// element that the cursor picks.
std::optional<std::int64_t> findCursors(const SliceGoal &goal, const Iteration &iteration,
                                        Symbolic &values);

/// Whether the cursors' values have no bearing on which of them the slice moves.
bool onlyCounts(const Slice &slice);

} // namespace parcc::effects
