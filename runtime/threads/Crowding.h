// Notices when other programs want the cores. A fork then takes time slices, not microseconds.
#pragma once
#include <atomic>

namespace parcc::runtime {

/// Threads update it without a lock: a lost update only delays the verdict.
class Crowding {
public:
  /// A spinning thread did not run between these times, in seconds.
  void noteGap(double start, double end) {
    if (end - start < leastGap)
      return;
    if (start > windowStart + window) {
      windowStart = start;
      lost = 0;
      gaps = 0;
    }
    lost = lost + (end - start);
    if (++gaps >= leastGaps && lost > window / 3)
      crowdedUntil = end + pause;
  }

  template <class Clock> bool isCrowded(Clock now) {
    if (crowdedUntil.load(std::memory_order_relaxed) == 0)
      return false;
    if (now() < crowdedUntil)
      return true;
    crowdedUntil = 0;
    return false;
  }

private:
  static constexpr double leastGap = 0.5e-3, window = 30e-3, pause = 200e-3;
  static constexpr int leastGaps = 3;
  std::atomic<double> windowStart = 0, lost = 0, crowdedUntil = 0;
  std::atomic<int> gaps = 0;
};

inline constinit Crowding crowding;

} // namespace parcc::runtime
