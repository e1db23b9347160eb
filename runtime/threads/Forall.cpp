// Whether to run a kept body in chunks, on how many threads, and what follows from a stop.
#include "Forall.h"
#include "Environment.h"
#include "Faults.h"
#include "FloatModes.h"
#include "GuardedThread.h"
#include "Inspection.h"
#include "Pace.h"
#include "PrivateCopies.h"
#include "Profile.h"
#include "Sliced.h"
#include "Stack.h"
#include "Sweep.h"
#include "Tuner.h"
#include "Verify.h"
#include <algorithm>
#include <climits>
#include <malloc.h>

using namespace parcc::runtime;

PARCC_LINK_WITH(parcc_puts);
PARCC_LINK_WITH(parcc_exit);

__thread int parcc_wide_loops = 0;

namespace {

/// A probe that takes longer leaves the remaining iterations to threads.
constexpr double probeSeconds = 30e-6;

struct Decision {
  enum class Way {
    Original,
    InPlace, ///< on the caller, with the log and the handlers of the chunk that it is in, if any
    Probe,   ///< on the caller until the loop turns out to be long
    Team,
    Sliced, ///< as `sweepSliced` sees fit
  };
  Way way = Way::Original;
  long threads = 1;
  const char *reason = nullptr; ///< for the original loop, unless it is just too short
};
using Way = Decision::Way;

Decision original(const char *reason = nullptr) { return {.reason = reason}; }

long threadsFor(double cycles, long trips) {
  return std::min(parcc_threads_for(cycles * double(trips)), trips);
}

Decision decide(const Body &body, parcc_pace &pace, long trips) {
  const parcc_loop &loop = body.loop;
  const Environment &limits = environment();
  const bool sumsFloats = body.has(PARCC_SUMS_FLOATS);
  if (sumsFloats && !limits.force && trips <= mostTripsOfOneChunk(loop)) {
    skipAlways(pace, mostTripsOfOneChunk(loop));
    return original();
  }
  const bool mustRun = sumsFloats || limits.force;
  if (!mustRun && limits.threads == 1) {
    skipAlways(pace, LONG_MAX);
    return original("the run has one thread");
  }
  // Other threads would not see the stand-ins of a loop around this one.
  const bool isBusy = GuardedThread::own() || !isPoolFree() || parcc_has_work_arrays();
  if (!mustRun && isBusy) {
    skipBriefly(loop, pace, trips);
    return original("the threads are busy");
  }
  if (trapsFloatExceptions())
    return original("the caller traps floating-point exceptions");
  if (isBusy)
    return {GuardedThread::own() || !body.isGuarded() || body.slice() ? Way::InPlace : Way::Team};
  // So few iterations seldom balance, whereas the nests in them can use every thread.
  constexpr long leastTripsPerThread = 4;
  if ((!mustRun || (body.slice() && !sumsFloats)) && body.has(PARCC_HOLDS_NESTS) &&
      trips < leastTripsPerThread * limits.threads)
    return original("there are few trips for each thread");
  if (body.slice() && limits.threads == 1)
    return sumsFloats ? Decision{Way::InPlace} : original();
  if (body.slice())
    return !mustRun && threadsFor(cyclesOf(loop, pace), trips) < 2 && takeSkip(pace, trips)
               ? original()
               : Decision{Way::Sliced};
  const long threads = threadsFor(cyclesOf(loop, pace), trips);
  if (threads > 1 || limits.force || limits.threads == 1)
    return {Way::Team, std::max(threads, 1L)};
  if (sumsFloats)
    return {Way::Probe};
  if (takeSkip(pace, trips))
    return original();
  if (hasRoomyStack())
    return {Way::Probe};
  skipBriefly(loop, pace, trips);
  return original();
}

Swept probe(const Body &body, long trips) {
  const Swept first = sweepFor(body,
                               body.has(PARCC_SUMS_FLOATS) ? chunksOf(body, 0, trips, 1, 0, false)
                                                           : chunksForProbe(trips),
                               probeSeconds);
  if (first.end == 0 || first.end == trips || first.stop.kind != Stop::Kind::None)
    return first;
  const double cycles = cyclesIn(first.seconds) / double(first.end);
  const long threads = std::max(threadsFor(cycles, trips - first.end), 1L);
  Swept both = sweep(body, chunksOf(body, first.end, trips, threads, cycles, false), threads);
  both.seconds += first.seconds;
  both.effort = {std::max(both.effort.threads, 1L), both.effort.seconds + first.effort.seconds,
                 both.effort.secondsOfBusiest + first.effort.seconds};
  return both;
}

/// On as many threads as the clock has found best. One thread's chunks are the original's own text.
Swept sweepTuned(const Body &body, parcc_pace &pace, long trips, long proposed) {
  const double cycles = cyclesOf(body.loop, pace);
  const double work = std::max(body.loop.parcc_estimate, 1.0) * double(trips);
  auto [contest, ways] = proposed > 1 && !body.has(PARCC_MAY_STOP)
                             ? enterContest(&pace, work, proposed, false)
                             : Entrant();
  const long threads = contest ? contest->choose(ways, work) : proposed;
  const bool isTimed = contest && contest->isTimed();
  const bool isGuess = pace.parcc_cycles == 0 || environment().force;
  const double start = isTimed ? secondsNow() : 0;
  const Swept swept = sweep(body, chunksOf(body, 0, trips, threads, cycles, isGuess), threads);
  if (isTimed)
    contest->noteTime(secondsNow() - start);
  pace.parcc_skips = 0;
  // The nests in the original loop might take the threads that this one has turned down.
  if (contest && contest->isSettledOn(1) && !body.has(PARCC_SUMS_FLOATS | PARCC_HOLDS_NESTS))
    skipCalls(pace, contest->takeUntimedCalls(), trips);
  return swept;
}

Swept run(const Body &body, parcc_pace &pace, long trips, Decision &decision) {
  const parcc_loop &loop = body.loop;
  const double cycles = cyclesOf(loop, pace);
  if (decision.way == Way::InPlace)
    return sweepInPlace(body, chunksOf(body, 0, trips, 1, cycles, false));
  const CancellationGuard guard;
  if (decision.way == Way::Sliced)
    return sweepSliced(body, pace, trips, decision.reason);
  const Swept swept = decision.way == Way::Probe ? probe(body, trips)
                                                 : sweepTuned(body, pace, trips, decision.threads);
  if (swept.effort.threads == 0)
    return swept;
  notePace(loop, pace, trips, swept.seconds, swept.end < trips);
  if (body.has(PARCC_SUMS_FLOATS) || decision.way != Way::Probe)
    return swept;
  // A single short call of a loop that was long is not enough to skip it.
  if (threadsFor(pace.parcc_cycles, trips) < 2)
    skipUntilNextProbe(loop, pace, trips);
  else
    pace.parcc_skips = 0;
  return swept;
}

} // namespace

long parcc_forall_hooked(const Body &body, parcc_pace &pace, long trips, void *&exception) {
  parcc_nest *nest = body.loop.parcc_nest_of;
  if (trips < 1 || (parcc_verifying && isInReferenceRun()))
    return 0;
  Decision decision = decide(body, pace, trips);
  if (decision.way == Way::Original)
    return parcc_decline(nest, decision.reason);
  if (const char *failed = body.workArrays() ? inspect(*body.workArrays()) : nullptr)
    return parcc_decline(nest, failed);
  if (body.has(PARCC_SUMS_FLOATS) && bytesOfSums(body) != 0 &&
      chunksOf(body, 0, trips, 1, 0, false).count() < 2)
    return parcc_decline(nest, "its arrays of sums are small beside its work");
  const bool takesStreams = body.cxx && body.has(PARCC_USES_STREAMS) && !GuardedThread::own();
  if (takesStreams && !body.cxx->takeStreams())
    return parcc_decline(nest, "a standard stream is not in its usual state");
  explainIfAlone(cyclesOf(body.loop, pace) * double(trips), decision.threads);
  const RunStart start = startRun(*nest);
  const Swept swept = run(body, pace, trips, decision);
  if (takesStreams)
    body.cxx->returnStreams();
  if (swept.effort.threads == 0)
    return parcc_decline(nest, decision.reason ? decision.reason : "no memory for the chunks");
  recordRun(*nest, start, swept.effort);
  if (swept.stop.kind == Stop::Kind::Ends)
    swept.stop.termination.call(swept.stop.termination);
  if (swept.stop.kind == Stop::Kind::Faults)
    raiseAgain(swept.stop.fault);
  if (swept.stop.kind == Stop::Kind::Throws)
    exception = swept.stop.exception;
  return swept.end;
}

long parcc_forall(const parcc_loop *loop, parcc_pace *pace, void *inputs, long trips) {
  void *exception = nullptr;
  return parcc_forall_hooked({*loop, inputs, nullptr}, *pace, trips, exception);
}

long parcc_block_bytes(const void *block) {
  return static_cast<long>(malloc_usable_size(const_cast<void *>(block)));
}
