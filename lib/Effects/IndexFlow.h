// Where the addresses of a loop come from. These tests only spare the runtime some loops whose
// slices cannot pay, such as those over time steps.
#pragma once
#include "LeadingSlice.h"
#include "Roots.h"

namespace parcc::effects {

/// Whether all iterations use the array in the same way, or as counters that pick places.
bool mayBeState(const Root &root, const Iteration &iteration, Symbolic &values);

/// Whether the inspected writes move on from one iteration to the next, and data decides how.
bool isWorthSlicing(const SliceGoal &goal, const Iteration &iteration, Symbolic &values);

} // namespace parcc::effects
