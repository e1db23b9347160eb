#pragma once
#include "Layout.h"
#include "Signal.h"

namespace parcc::runtime {

/// What the threads of a fork synchronize through.
struct Meeting {
  struct alignas(linePair) Gate {
    std::atomic<long> arrivals = 0;
    Signal barriersPassed;
  };
  struct alignas(linePair) Progress {
    Signal ticket;
  };

  Layout layout;
  std::array<Gate, mostThreads> gates; ///< one for each group
  alignas(linePair) std::atomic<long> claims = 0;
  std::array<Progress, mostThreads> progress;

  /// Between forks. It writes only what the last fork changed, so the rest stays in every cache.
  void reset(long size);
};

} // namespace parcc::runtime

struct parcc_team {
  long rank = 0, size = 1;
  void *scratch = nullptr;
  parcc::runtime::Meeting *meeting = nullptr; ///< null in a team of one
  bool maySpin = false;
  bool isTimed = false;
  double secondsWaited = 0; ///< for other threads, if the team is timed
  long barriers = 0;        ///< that this thread has reached
  long firstClaim = 0;      ///< the number, among all claims of the fork, of this loop's first
  long ownClaims = 0;       ///< stands in for the meeting's count in a team of one
};
