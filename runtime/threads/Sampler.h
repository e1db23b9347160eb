// Samples the call stack of one thread by its CPU time, so that a profile also ranks serial loops.
#pragma once
#include <cstdio>

namespace parcc::runtime {

/// For the calling thread. Where unwinding is not safe, a sample has only its innermost frame.
void startSampling();
void stopSampling();
/// The keys `modules` and `samples` of a profile, each after a comma.
void writeSamples(std::FILE *file);

} // namespace parcc::runtime
