// Finds the linear congruential generators, whose state after any number of steps has a closed
// form.
#pragma once
#include "Llvm.h"
#include "parcc/Effects/Forall.h"

namespace parcc::effects {

/// What turns `before` into `after`, if `before` as an unsigned number is at most `most`. The same
/// then holds of `after`.
std::optional<Congruence> findCongruence(const llvm::Value *before, const llvm::Value *after,
                                         std::uint64_t most);

} // namespace parcc::effects
