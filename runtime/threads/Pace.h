// What a thread remembers of a loop, so that one that is too short costs no call of the runtime.
#pragma once
#include "parcc/forall.h"

namespace parcc::runtime {

/// Of an iteration: as measured, or else as estimated.
double cyclesOf(const parcc_loop &loop, const parcc_pace &pace);
double cyclesIn(double seconds);

/// Notes what a call took. One that has stopped early counts as a call of cheap iterations.
void notePace(const parcc_loop &loop, parcc_pace &pace, long trips, double seconds, bool stopped);

/// These send the next calls to the original loop, if they have at most so many trips.
void skipAlways(parcc_pace &pace, long trips);
void skipCalls(parcc_pace &pace, long calls, long trips);
/// After a probe that has found too little work.
void skipUntilNextProbe(const parcc_loop &loop, parcc_pace &pace, long trips);
/// While the pool is busy. The next call may find it free, so only a few short ones are skipped.
void skipBriefly(const parcc_loop &loop, parcc_pace &pace, long trips);

/// For a call with too little work: whether it is among those to skip, or the time for a probe.
bool takeSkip(parcc_pace &pace, long trips);

} // namespace parcc::runtime
