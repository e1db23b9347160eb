#pragma once
#include "parcc/Target/Plan.h"

namespace parcc {

/// Gives each phase its `distribution`.
void distribute(const Dependences &dependences, Steps &steps);

} // namespace parcc
