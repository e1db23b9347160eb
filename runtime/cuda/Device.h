// The GPU's context, and what happens when it fails.
#pragma once
#include "parcc/session.h"

namespace parcc::runtime {

/// Null, or what went wrong.
using Error = const char *;
constexpr Error noHostMemory = "out of host memory";

struct Device {
  const parcc_cuda_driver &driver;
  const parcc_cuda_transfers &transfers;
};

/// Why this thread may not call CUDA now, or null.
const char *findObstacleToGpu();
/// Creates the context on another thread, unless that has begun.
void openInBackground(const parcc_cuda_driver &driver);
/// Returns whether there is a GPU. The first time that there is none, it says so.
bool open(const parcc_cuda_driver &driver);

void warnOfFailure(Error error);
/// For when the only copy of some results is gone.
[[noreturn]] void stopForLostData(Error error);

} // namespace parcc::runtime
