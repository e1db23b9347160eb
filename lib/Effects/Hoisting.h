// Takes an effect out of a body by making its test once, before the loop.
//
//   for (...) {                        if (verbose == 0)
//     if (verbose) trace(i);     to      for (...)
//     out[i] = f(i);                       out[i] = f(i);
//   }
//
// Both functions return whether they have changed the iteration's function, and added a check.
#pragma once
#include "Iteration.h"

namespace parcc::effects {

/// For any test above the instruction, of a flag that the loop does not change.
bool hoistFlag(const llvm::Instruction &instruction, const Iteration &iteration, Symbolic &values,
               std::vector<Check> &checks);

/// For the test that leads to a stop, if its operands have bounds that are known before the loop.
bool hoistTest(const llvm::Instruction &instruction, const Iteration &iteration, Symbolic &values,
               std::vector<Check> &checks);

} // namespace parcc::effects
