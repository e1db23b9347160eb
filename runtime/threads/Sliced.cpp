// The pace of such a loop is that of its iterations in order. Every try at threads is measured
// against it, and a loop that loses waits ever longer for its next try.
#include "Sliced.h"
#include "Environment.h"
#include "Pace.h"
#include "PrivateCopies.h"
#include "Schedules.h"
#include "Speculation.h"
#include <algorithm>
#include <cmath>
#include <ctime>

namespace parcc::runtime {
namespace {

/// A shorter call does not repay the two or three forks of a try.
constexpr double leastSeconds = 60e-6;
/// The parts of the first call that are timed in order, and that the slice is timed on.
constexpr long probeShare = 16, sampleShare = 64;
/// For the dependence graph and the tasks.
constexpr double secondsOfAccess = 25e-9, secondsOfNode = 25e-9;
/// As shares of the loop's time in order: an inspection that one call repays, and a time that wins.
constexpr double cheapInspection = 0.25, clearWin = 0.9, bareWin = 0.97;
/// An inspection gives up at so many times what its sample has promised, and some seconds more.
constexpr double misjudgement = 3, spareSeconds = 10e-3;
/// After a pause the other threads are asleep, and their caches cold.
constexpr double warmUpSeconds = 8e-3;
/// The share of a thread's time that may go on inspections that only later calls can repay.
constexpr double mostStake = 0.03;

constexpr const char *sliceRuns =
    "cannot confirm that its slice runs to its end, and with exact products";

/// What this thread's tries have gained, less what they have cost.
thread_local constinit double balance = 0;

double secondsOfThread() {
  timespec time = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return double(time.tv_sec) + 1e-9 * double(time.tv_nsec);
}

double accessesIn(double seconds) { return seconds / secondsOfAccess; }

/// A first call finds the caches cold, and the iterations of later ones may be of another size.
bool isTimedInOrder(long call) { return call == 3 || (call >= 64 && (call & (call - 1)) == 0); }

class Sliced {
public:
  Sliced(const Body &body, parcc_pace &pace, long trips, const char *&reason)
      : body(body), slice(*body.slice()), record(*slice.parcc_record), pace(pace), trips(trips),
        reason(reason) {}

  Swept run() {
    const long call = record.parcc_calls++;
    if (isForced) {
      pace.parcc_cycles = cyclesOf(body.loop, pace);
    } else if (pace.parcc_cycles == 0) {
      // A loop whose slice fails is better left as it is written, even for the timing.
      if (!sumsFloats && (call < record.parcc_next_try || foresee() < 0)) {
        reason = sliceRuns;
        backOff(call >= record.parcc_next_try);
        return {};
      }
      const Chunks all = chunksInOrder(std::max(trips / probeShare, 1L));
      const Swept probed = timeInOrder(all.front(std::max(all.count() / probeShare, 1L)));
      if (probed.end == trips || probed.effort.threads == 0 || probed.stop.kind != Stop::Kind::None)
        return probed;
      first = probed.end;
    } else if (secondsInOrder() < leastSeconds || isTimedInOrder(call)) {
      const Swept swept = timeInOrder(chunksInOrder(trips));
      if (secondsInOrder() < leastSeconds && !sumsFloats)
        skipUntilNextProbe(body.loop, pace, trips);
      return swept;
    }
    reason = "finding the order of its iterations costs more than threads gain";
    const bool isDue = secondsInOrder() >= leastSeconds && call >= record.parcc_next_try;
    if (threads > 1 && (isForced || isDue))
      if (const Swept swept = tryThreads(); swept.effort.threads != 0)
        return swept;
    return first == 0 && !sumsFloats ? Swept{} : sweepInPlace(body, chunksInOrder(trips));
  }

private:
  const Body &body;
  const parcc_slice &slice;
  parcc_slice_record &record;
  parcc_pace &pace;
  const long trips;
  const char *&reason;
  const bool isForced = environment().force, sumsFloats = body.has(PARCC_SUMS_FLOATS),
             hasState = bytesOfState(body) != 0;
  const long threads = std::min(environment().threads, trips);
  long first = 0;      ///< of the iterations that have not run
  double invested = 0; ///< seconds of this call that later ones profit from

  double secondsOfIteration() const { return pace.parcc_cycles / cyclesIn(1); }
  double secondsInOrder() const { return secondsOfIteration() * double(trips - first); }

  Chunks chunksFor(long team) const {
    return chunksOf(body, first, trips, team, cyclesOf(body.loop, pace), isForced);
  }
  Chunks chunksInOrder(long size) const {
    return sumsFloats ? chunksFor(1) : Chunks(first, trips, size);
  }

  Swept timeInOrder(const Chunks &chunks) {
    const double start = secondsNow();
    const Swept swept = sweepInPlace(body, chunks);
    if (swept.end != 0)
      notePace(body.loop, pace, swept.end, secondsNow() - start, false);
    return swept;
  }

  void backOff(bool hasFailed) {
    if (!hasFailed)
      return;
    record.parcc_slow_seconds = 0;
    record.parcc_next_try =
        record.parcc_calls + (1L << std::min(2 * record.parcc_failures++, 20L)) - 1;
  }

  Swept tryThreads() {
    const double start = secondsNow();
    bool isTried = true;
    const Swept swept = slice.parcc_is_inspector ? runTasks(isTried) : runChunks();
    const double seconds = secondsNow() - start;
    const bool hasRun = swept.effort.threads != 0;
    balance += (hasRun ? secondsInOrder() : 0) - seconds;
    if (hasRun && seconds - invested < bareWin * secondsInOrder()) {
      record.parcc_failures = 0;
      record.parcc_slow_seconds = 0;
    } else {
      backOff(hasRun ? (record.parcc_slow_seconds += seconds - invested) > warmUpSeconds : isTried);
    }
    return swept;
  }

  /// The seconds that the slice and its analysis will take, by a sample. Negative if it fails.
  double foresee() {
    if (record.parcc_seconds == 0) {
      const long count = std::max((trips - first) / sampleShare, 1L);
      Footprints sample;
      States states(body);
      if (!slice.parcc_is_inspector && !states.reserve(1))
        return -1;
      const double start = secondsNow();
      if (slice.parcc_is_inspector ? !sample.inspect(body, first, first + count, 1,
                                                     accessesIn(secondsInOrder() + spareSeconds))
                                   : speculate(body, 1, 1, [&](long) {
                                       return states.advance(0, first, first + count, nullptr);
                                     }) != Outcome::Done)
        return -1;
      const bool isShared = slice.parcc_is_inspector ? !hasState : hasCursors(body);
      const double seconds = (secondsNow() - start) / double(isShared ? threads : 1) +
                             secondsOfAccess * double(sample.accessCount());
      record.parcc_seconds =
          seconds / double(count) + (slice.parcc_is_inspector ? secondsOfNode : 0);
    }
    return record.parcc_seconds * double(trips - first);
  }

  Swept sweepWithStates(Body own, const Chunks &chunks) {
    States states(body);
    if (hasState && !states.precompute(chunks, threads)) {
      reason = hasCursors(body) ? "no two cursors pass over the same place" : sliceRuns;
      return {};
    }
    own.states = &states;
    return sweep(own, chunks, threads);
  }

  Swept runChunks() {
    const double seconds = isForced ? 0 : foresee();
    if (seconds < 0 ||
        (!isForced && seconds > (clearWin - 1 / double(threads)) * secondsInOrder())) {
      record.parcc_seconds = 0;
      return {};
    }
    return sweepWithStates(body, chunksFor(threads));
  }

  bool isCheap(double seconds) const { return seconds <= cheapInspection * secondsInOrder(); }

  bool inspect(Schedule &schedule, bool isKept) {
    const double start = secondsNow();
    Footprints footprints;
    DependenceGraph graph;
    const Chunks fixed = chunksFor(1);
    const TaskGoal goal{first, threads, secondsOfIteration(),
                        slice.parcc_may_reorder != 0 && !hasState, sumsFloats ? &fixed : nullptr};
    const bool isDone =
        footprints.inspect(body, first, trips, threads,
                           isForced ? HUGE_VAL
                                    : accessesIn(misjudgement * foresee() + spareSeconds)) &&
        findDependences(footprints, first, trips, graph) &&
        groupIntoTasks(graph, goal, schedule.tasks) &&
        (!isKept || schedule.indices.take(footprints.indices));
    const double seconds = secondsNow() - start;
    invested = isKept ? seconds : 0;
    if (isDone) {
      record.parcc_seconds = seconds / double(trips - first);
      schedule.share = schedule.tasks.seconds / secondsInOrder();
    } else {
      schedule.tasks = {};
      reason =
          "cannot confirm that it leaves its index arrays alone, and that no iteration stops it";
    }
    return isDone;
  }

  Swept runTasks(bool &isTried) {
    const ScheduleLease lease(slice, trips);
    Schedule fresh;
    const bool isKept = lease.schedule && first == 0 && !hasState;
    Schedule &schedule = isKept ? *lease.schedule : fresh;
    const auto pays = [&] { return isForced || schedule.share < clearWin; };
    // It takes a few calls to show that these inputs come again.
    const bool recurs = ++schedule.calls > 1;
    const bool isStale = schedule.tasks.count() > 0 && (pays() || isCheap(foresee())) &&
                         !schedule.indices.isCurrent(body, threads);
    if (isStale) {
      schedule.tasks = {};
      schedule.indices = {};
    }
    if (schedule.tasks.count() <= 0) {
      const double seconds = isForced ? 0 : foresee();
      const bool isStaked =
          recurs && !isStale && seconds <= mostStake * secondsOfThread() + balance;
      isTried = seconds < 0 || isStale || isCheap(seconds) || isStaked;
      if (seconds < 0 || !(isCheap(seconds) || isStaked) || !inspect(schedule, isKept))
        return {};
    }
    if (!pays()) {
      reason = "its dependences leave work for more than one thread";
      return {};
    }
    // The inspection has shown that no iteration stops, or prints.
    parcc_loop loop = body.loop;
    loop.parcc_traits &= ~(PARCC_MAY_STOP | PARCC_PRINTS);
    return sweepWithStates({.loop = loop, .inputs = body.inputs, .tasks = &schedule.tasks},
                           schedule.tasks.chunks());
  }
};

} // namespace

Swept sweepSliced(const Body &body, parcc_pace &pace, long trips, const char *&reason) {
  return Sliced(body, pace, trips, reason).run();
}

} // namespace parcc::runtime
