#pragma once
#include "parcc/Target/Plan.h"

namespace parcc {

/// Gives each phase its `distribution`.
void distribute(const Dependences &dependences, Steps &steps);
/// For rank 0 alone: gives the sums that round the chunks that they would have on the ranks.
void tileRoundedSums(const Dependences &dependences, Steps &steps);

} // namespace parcc
