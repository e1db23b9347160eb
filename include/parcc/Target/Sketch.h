#pragma once
#include "parcc/Target/Plan.h"

namespace parcc {

/// One for each parallel phase, for some small values of the sizes.
std::vector<Sketch> sketchPlan(const Dependences &dependences, const Plan &plan);

} // namespace parcc
