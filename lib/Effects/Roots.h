// The name by which a body reaches an array. A thread can be given an array of its own only if that
// name can be made to lead to it.
#pragma once
#include "Iteration.h"

namespace parcc::effects {

struct Root {
  const llvm::Value *base; ///< a global, or a parameter of the body
  /// If set, the array is behind the pointer that lies so many bytes from the base.
  std::optional<std::int64_t> offset = {};
  bool isVector = false; ///< two more pointers follow, to the ends of its elements and its buffer

  auto operator<=>(const Root &) const = default;
};

/// For a pointer that is no offset from another, and no choice among others.
std::optional<Root> rootOfLeaf(const llvm::Value *leaf, const Body &body);
/// Empty unless each array that the address may lie in has a root.
llvm::SmallVector<Root, 1> rootsOf(const llvm::Value *address, const Body &body);

/// What a body does with the pointers that come from some roots.
struct RootUses {
  llvm::SetVector<const llvm::Value *> leaves;
  /// The instructions that may see more of such a pointer than what it leads to.
  std::vector<const llvm::Instruction *> escapes;
  /// For the base of a root with an offset: the bytes from it that the body reads.
  llvm::DenseMap<const llvm::Value *, std::int64_t> bytesRead;
};
RootUses findUses(llvm::ArrayRef<Root> roots, const Iteration &iteration);

} // namespace parcc::effects
