// The part of one iteration that computes where it touches its work arrays. If that needs neither
// the counter nor data, then one run of it shows the runtime what every iteration does (Rauchwerger
// and Padua, "The Privatizing DOALL Test", 1994).
//
//   for (k = 0; k < n; k++)                  for (k = 0; k < n; k++)
//     work[k * stride] = f(i, k);     gives    parcc_touch(trace, work + 8 * k * stride, 8, 1);
#pragma once
#include "Iteration.h"
#include "llvm/Analysis/PostDominators.h"

namespace parcc::effects {

/// Bytes from `low` to `high` after an address, or from it to the end of a number of `bytes`.
struct Range {
  bool isWrite;
  const llvm::Value *address, *bytes;
  std::int64_t low = 0, high = 0;
};

struct Slice {
  ScratchFunction function; ///< a copy of the iteration's, without the paths that stop it
  llvm::PostDominatorTree tree;
  /// The parts of that function that belong to the slice. Among the values are its branches.
  llvm::SetVector<const llvm::Value *> values;
  llvm::DenseSet<const llvm::BasicBlock *> blocks;
  /// What each block touches, which counts at its end.
  llvm::DenseMap<const llvm::BasicBlock *, std::vector<Range>> touches;
  std::vector<Spelling> inputs;
  std::vector<const llvm::Value *> originals; ///< of the inputs, in the iteration's function
  llvm::DenseMap<const llvm::Value *, std::size_t> inputOf;

  /// Both pass over the blocks that have nothing to do, and give null for the end.
  const llvm::BasicBlock *firstFrom(const llvm::BasicBlock *block) const;
  const llvm::BasicBlock *after(const llvm::BasicBlock &block, unsigned side) const;
};

/// `leaves` says how the site computes the pointers that the accesses start from. Nothing if the
/// accesses may differ from one iteration to the next.
std::optional<Slice> slice(const Iteration &iteration, llvm::ArrayRef<const Access *> accesses,
                           const llvm::DenseMap<const llvm::Value *, Spelling> &leaves,
                           Symbolic &values);

/// Of an integer or a pointer.
unsigned bitsOf(const llvm::Value *value);

} // namespace parcc::effects
