// Puts into words the effects that parcc does not know, or cannot put in order.
#pragma once
#include "Iteration.h"

namespace parcc::effects {

/// `origin` has the effect. It is `at`, in the loop's body, or lies in a function that `at` calls.
Refusal refuseUnknown(const Iteration &iteration, const llvm::Instruction &at,
                      const llvm::Instruction &origin);

} // namespace parcc::effects
