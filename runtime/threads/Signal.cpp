#include "Signal.h"
#include "Crowding.h"
#include "Environment.h"
#include <climits>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace parcc::runtime {
namespace {

/// Long enough to bridge the serial code between two nests, as waking costs tens of microseconds.
constexpr double spinSeconds = 2e-3;
/// Other processes may share the cores, so even a spinning thread yields now and then.
constexpr int pausesBetweenYields = 256;
constexpr int yieldsWhenCrowded = 8;

} // namespace

bool Signal::spinUntil(long wanted, bool maySpin) const {
  if (!maySpin) {
    for (int round = 0; round < yieldsWhenCrowded && get() < wanted; ++round)
      sched_yield();
    return get() >= wanted;
  }
  for (double deadline = 0;;) {
    for (int round = 0; round < pausesBetweenYields; ++round) {
      relax();
      if (get() >= wanted)
        return true;
    }
    const double now = secondsNow();
    if (deadline == 0)
      deadline = now + spinSeconds;
    else if (now > deadline)
      return false;
    sched_yield();
    crowding.noteGap(now, secondsNow());
  }
}

/// No wake-up is lost: either `set` sees the sleeper, or the sleeper sees the value.
void Signal::sleepUntil(long wanted) {
  ++sleepers;
  for (std::uint32_t seen = wakeUps; value < wanted; seen = wakeUps)
    syscall(SYS_futex, &wakeUps, FUTEX_WAIT_PRIVATE, seen, nullptr, nullptr, 0);
  --sleepers;
}

void Signal::wakeAll() {
  ++wakeUps;
  syscall(SYS_futex, &wakeUps, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

} // namespace parcc::runtime
