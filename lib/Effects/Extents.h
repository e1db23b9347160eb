// The sizes of the objects that a loop's pointers lead to.
#pragma once
#include "Iteration.h"

namespace parcc::effects {

/// Which to take, if the pointer may lead to objects of several sizes.
enum class Among : std::uint8_t { Least, Greatest };

/// In bytes. Nothing unless the value, in the body, is known to be the start of an object.
std::optional<Spelling> spellExtent(const Iteration &iteration, const llvm::Value *base,
                                    Symbolic &values, Among among);

} // namespace parcc::effects
