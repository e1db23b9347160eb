#pragma once
#include "../Problem.h"

namespace parcc {

/// Cycles for one execution of the phase on a few cores, with the barrier after it.
double costOnThreads(const Problem &problem, const Phase &phase);

} // namespace parcc
