#include "Pace.h"
#include "Profile.h"
#include <algorithm>
#include <climits>

namespace parcc::runtime {
namespace {

constexpr double cyclesPerSecond = 3e9;
/// A loop is probed again after so many calls, or after so many cycles if that is sooner.
constexpr double callsBetweenProbes = 1000, cyclesBetweenProbes = 1e8;
/// A call of the runtime that only declines is cheap beside this many cycles.
constexpr double cyclesBetweenDeclines = 4000, callsBetweenDeclines = 32;
/// Less than this pays for no second thread.
constexpr double shortLoop = 20000;
constexpr double leastCycles = 1e-15;

/// While a profile sees every call, it is `takeSkip` that counts them down.
void skip(parcc_pace &pace, double calls, long trips) {
  pace.parcc_skips = static_cast<long>(calls);
  pace.parcc_most_trips = countsAllCalls() ? 0 : trips;
}

} // namespace

double cyclesOf(const parcc_loop &loop, const parcc_pace &pace) {
  if (pace.parcc_cycles > 0)
    return pace.parcc_cycles;
  return loop.parcc_estimate >= 1 ? std::min(loop.parcc_estimate, 1e15) : 1;
}

double cyclesIn(double seconds) { return seconds * cyclesPerSecond; }

void notePace(const parcc_loop &loop, parcc_pace &pace, long trips, double seconds, bool stopped) {
  const double cycles = std::max(cyclesIn(seconds) / double(trips), leastCycles);
  // One early hit says little of the next search, so it takes several in a row to be skipped.
  pace.parcc_cycles = stopped ? std::max(cycles, cyclesOf(loop, pace) / 2) : cycles;
}

void skipAlways(parcc_pace &pace, long trips) { skip(pace, double(LONG_MAX / 2), trips); }

void skipCalls(parcc_pace &pace, long calls, long trips) { skip(pace, double(calls), trips); }

void skipUntilNextProbe(const parcc_loop &loop, parcc_pace &pace, long trips) {
  const double cycles = cyclesOf(loop, pace);
  const long shortTrips = static_cast<long>(std::min(shortLoop / cycles, double(LONG_MAX / 2)));
  skip(pace, std::min(callsBetweenProbes, cyclesBetweenProbes / (cycles * double(trips))),
       std::max(trips, shortTrips));
}

void skipBriefly(const parcc_loop &loop, parcc_pace &pace, long trips) {
  const double work = cyclesOf(loop, pace) * double(trips);
  skip(pace, std::min(callsBetweenDeclines, cyclesBetweenDeclines / work), trips);
}

bool takeSkip(parcc_pace &pace, long trips) {
  if (pace.parcc_skips <= 0 || pace.parcc_cycles == 0)
    return false;
  skip(pace, double(pace.parcc_skips - 1), std::max(trips, pace.parcc_most_trips));
  return true;
}

} // namespace parcc::runtime
