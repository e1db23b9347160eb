// Gives a slice the ranges that cover some accesses. An inner loop that walks along an array
// becomes one range, and an access under a test that the slice cannot make counts as if it passed.
#pragma once
#include "Slice.h"

namespace parcc::effects {

/// A slice that is being made. The functions take the values and blocks of the iteration's
/// function.
struct SliceView {
  Slice &slice;
  std::function<const llvm::Value *(const llvm::Value *)> copyOf; ///< null if it is cut off
  std::function<bool(const llvm::Value *)> isKnown;
};

/// Returns the accesses that it has found no range for.
std::vector<const Access *> addRanges(llvm::ArrayRef<const Access *> accesses,
                                      const Iteration &iteration, Symbolic &values,
                                      const SliceView &view);

/// Adds the ranges for `parcc_note_carried`, for the values of a variable in the slice's own
/// function.
void addCarriedRanges(const llvm::Value *before, const llvm::Value *after, std::size_t number,
                      Slice &slice);

} // namespace parcc::effects
