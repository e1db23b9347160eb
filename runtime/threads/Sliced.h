// Runs a loop that has a slice: in order, or in parallel after the slice, whichever the clock
// favours.
#pragma once
#include "Sweep.h"

namespace parcc::runtime {

/// Without threads in the result's effort, nothing has run, and `reason` may say why.
Swept sweepSliced(const Body &body, parcc_pace &pace, long trips, const char *&reason);

} // namespace parcc::runtime
