#pragma once
#include "Lowering.h"

namespace parcc::lowering {

/// Runs the model's measurement, if it has one, and so sets the spans that depend on data.
/// For a device, it reuses the spans of an earlier run while the indices stay there unchanged.
Block measure(Lowering &lowering, bool isForDevice);

} // namespace parcc::lowering
