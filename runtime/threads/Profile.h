// The counts that PARCC_PROFILE asks for. Without it, these functions do nothing.
#pragma once
#include "Pool.h"

namespace parcc::runtime {

/// Whether the runtime must see each call of a nest, however small. That ends after some thousand
/// calls that ran their original loop, so that a profile costs little.
bool countsAllCalls();

/// Of the short runs of a frequent nest, only some are timed, and stand for the others.
struct RunStart {
  double time = 0;
  long weight = 0; ///< the runs that this one stands for
};
RunStart startRun(parcc_nest &nest);

/// Whether this thread's latest run is timed.
bool isRunTimed();
void recordRun(parcc_nest &nest, RunStart start, const Effort &effort);
/// Notes why this thread's next call, if it is not shared, is not. `proposed` is the number of
/// threads that the estimate gave. Returns the reason.
const char *explainIfAlone(double work, long proposed);
void recordDeviceRun(parcc_nest &nest, RunStart start);
void recordRunOnRanks(parcc_nest &nest, RunStart start);
void recordMessages(parcc_nest &nest, long bytes);
void recordCopies(parcc_nest &nest, long bytes);
/// Why the GPU or the other ranks were given up, after which threads may still run the nest.
void recordReason(parcc_nest &nest, const char *reason);
void recordFallback(parcc_nest &nest, const char *reason);

} // namespace parcc::runtime
