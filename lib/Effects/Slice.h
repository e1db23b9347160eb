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
  bool isCarried = false; ///< the address is the number of a variable, as for `parcc_note_carried`
};

/// A scalar of a variable that passes from one iteration to the next.
struct Recurrence {
  const llvm::Value *before, *after; ///< the first is null if nothing uses it
  std::string variable;
  std::int64_t offset;
};

/// What a load or a store of a slice reaches, if that is not the program's own memory.
struct Window {
  const llvm::AllocaInst *local = nullptr;
  std::size_t workArray = 0; ///< if it is not local

  auto operator<=>(const Window &) const = default;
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

  /// Only a slice of all iterations has these.
  const llvm::Value *counter = nullptr;
  std::vector<Recurrence> recurrences;
  std::size_t windowOfRecurrences = 0;
  llvm::DenseMap<const llvm::Value *, Window> windows;
  /// What must hold at the end of a block, for the iteration not to stop.
  llvm::DenseMap<const llvm::BasicBlock *, Condition> guards;

  /// Whether an iteration starts with it: the counter, or a recurrence.
  bool isStart(const llvm::Value *value) const;
  /// The branches that decide whether the block runs.
  llvm::SmallVector<const llvm::Instruction *> decidersOf(const llvm::BasicBlock *block) const;
  /// Adds the block, and those branches.
  void addBlock(const llvm::BasicBlock *block);
  /// Adds the operands of a value, and the blocks that it needs.
  void addSourcesOf(const llvm::Value *value);
  void addInput(const llvm::Value *value, const llvm::Value *original, const Spelling &spelling);

  /// Both pass over the blocks that have nothing to do, and give null for the end.
  const llvm::BasicBlock *firstFrom(const llvm::BasicBlock *block) const;
  const llvm::BasicBlock *after(const llvm::BasicBlock &block, unsigned side) const;
};

/// `leaves` says how the site computes the pointers that the accesses start from. Nothing if the
/// accesses may differ from one iteration to the next.
std::optional<Slice> slice(const Iteration &iteration, llvm::ArrayRef<const Access *> accesses,
                           const llvm::DenseMap<const llvm::Value *, Spelling> &leaves,
                           Symbolic &values);

/// Leaves only the paths that come to the end of the iteration. Returns the tests that it takes
/// out.
llvm::DenseMap<const llvm::BasicBlock *, Condition> cutDeadEnds(llvm::Function &function);

/// Whether a phi or a select may pass the value on.
bool isChoiceOf(const llvm::Use &use);

/// Of a number or a pointer.
unsigned bitsOf(const llvm::Value *value);

} // namespace parcc::effects
