// The counts that PARCC_PROFILE asks for. Without it, these functions do nothing.
#pragma once
#include "Pool.h"

namespace parcc::runtime {

/// The time at which a run starts.
double startRun();
void recordRun(parcc_nest &nest, double start, const Effort &effort);
void recordDeviceRun(parcc_nest &nest, double start, long bytesCopied);
/// Why the GPU was given up, after which threads may still run the nest.
void recordReason(parcc_nest &nest, const char *reason);
void recordFallback(parcc_nest &nest, const char *reason);

} // namespace parcc::runtime
