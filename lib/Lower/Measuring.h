#pragma once
#include "Lowering.h"

namespace parcc::lowering {

/// Runs the model's measurement, if it has one, and so sets the spans that depend on data.
Block measure(Lowering &lowering);

} // namespace parcc::lowering
