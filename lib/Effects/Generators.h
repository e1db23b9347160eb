// Finds the linear congruential generators among the variables that pass from one iteration to the
// next.
#pragma once
#include "Llvm.h"
#include "parcc/Effects/Forall.h"
#include "parcc/Effects/Marks.h"

namespace parcc::effects {

/// Values with which an iteration starts, and the variables that hold them.
using Variables = llvm::DenseMap<const llvm::Value *, const VariableMark *>;

/// What turns `before` into `after`, from those `variables` alone. Apart from `before`, they must
/// be the same in all iterations. Adds the checks under which the result holds.
std::optional<Congruence> findGenerator(const llvm::Value *before, const llvm::Value *after,
                                        const Variables &variables, std::vector<Check> &checks);

} // namespace parcc::effects
