#pragma once
#include "../Target.h"

namespace parcc {

/// Cycles for one execution of the phase on a few cores, with the barrier after it.
double costOnThreads(const Model &model, const Sizes &sizes, const Phase &phase);

} // namespace parcc
