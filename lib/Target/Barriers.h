#pragma once
#include "parcc/Target/Plan.h"

namespace parcc {

/// The steps, with a barrier before each phase that must see the work of one that may still run.
Steps placeBarriers(const Dependences &dependences, Steps steps);

} // namespace parcc
