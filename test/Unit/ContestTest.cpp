// The choice among a loop's ways of running, against made-up clocks.
#include "threads/Contest.h"
#include <functional>
#include <gtest/gtest.h>

using namespace parcc::runtime;

namespace {

using Clock = std::function<double(long way)>;

/// The seconds of so many calls, over those of the fastest way.
double slowdown(Contest &contest, const Ways &ways, long calls, const Clock &secondsOf) {
  double best = secondsOf(ways.least), total = 0;
  for (long way = ways.least; way <= ways.most; ++way)
    best = std::min(best, secondsOf(way));
  for (long call = 0; call < calls; ++call) {
    const double seconds = secondsOf(contest.choose(ways, 3e9 * secondsOf(1)));
    if (contest.isTimed())
      contest.noteTime(seconds);
    total += seconds;
  }
  return total / (best * static_cast<double>(calls));
}

TEST(Contest, SettlesOnTheOriginalLoopIfThatIsFastest) {
  Contest contest;
  EXPECT_LT(slowdown(contest, {2, 0, 2}, 20000, [](long way) { return way == 0 ? 20e-6 : 50e-6; }),
            1.03);
  EXPECT_TRUE(contest.isSettledOn(0));
  EXPECT_GT(contest.takeUntimedCalls(), 1000);
}

TEST(Contest, NeverTriesAWayWithOtherBits) {
  Contest contest;
  for (long call = 0; call < 5000; ++call) {
    ASSERT_GE(contest.choose({2, 1, 4}, 1e5), 1);
    if (contest.isTimed())
      contest.noteTime(1e-4);
  }
}

TEST(Contest, FindsTheBestNumberOfThreads) {
  const Clock clock = [](long way) {
    return 1e-3 / static_cast<double>(std::max(way, 1L)) + 16e-6 * static_cast<double>(way);
  };
  for (const long proposed : {1, 64}) {
    Contest contest;
    slowdown(contest, {proposed, 0, 64}, 300000, clock);
    EXPECT_TRUE(contest.isSettledOn(8)) << proposed;
  }
}

TEST(Contest, RisksLittleOnASlowOriginal) {
  const Clock clock = [](long way) { return way == 0 ? 0.4 : 0.02 / static_cast<double>(way); };
  for (const long calls : {3, 30, 3000}) {
    Contest contest;
    EXPECT_LT(slowdown(contest, {2, 0, 2}, calls, clock), 1.05) << calls;
  }
}

TEST(Contest, GivesUpATeamThatIsCrowdedOut) {
  Contest contest;
  slowdown(contest, {2, 1, 2}, 9000, [](long way) { return 40e-6 / static_cast<double>(way); });
  ASSERT_TRUE(contest.isSettledOn(2));
  EXPECT_LT(slowdown(contest, {2, 1, 2}, 5000, [](long way) { return way == 1 ? 40e-6 : 400e-6; }),
            1.3);
}

} // namespace
