// Samples the call stack of one thread by its CPU time, so that a profile also ranks serial loops.
#pragma once
#include <cstdio>

namespace parcc::runtime {

/// For the calling thread. Does nothing in a static program, where unwinding takes a lock.
void startSampling();
void stopSampling();
/// The keys `modules` and `samples` of a profile, each after a comma.
void writeSamples(std::FILE *file);

} // namespace parcc::runtime
