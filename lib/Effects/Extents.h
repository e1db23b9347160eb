// The sizes of the objects that a loop's pointers lead to.
#pragma once
#include "Iteration.h"

namespace parcc::effects {

/// In bytes. Nothing unless the value, in the body, is known to be the start of an object.
std::optional<Spelling> spellExtent(const Iteration &iteration, const llvm::Value *base,
                                    Symbolic &values);

} // namespace parcc::effects
