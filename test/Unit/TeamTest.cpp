#include "Fork.h"
#include <numeric>
#include <vector>

namespace {

class Team : public testing::TestWithParam<long> {};
INSTANTIATE_TEST_SUITE_P(Sizes, Team, testing::Values(1, 2, 3, 7, 70, 9, 37));

TEST_P(Team, GivesEachRankToOneThread) {
  const long size = GetParam();
  std::vector<long> seen(size);
  for (int round = 0; round < 50; ++round)
    ASSERT_EQ(forkTeam(size, [&](parcc_team *team) { seen[parcc_rank(team)] += parcc_size(team); }),
              size);
  EXPECT_EQ(seen, std::vector<long>(size, 50 * size));
}

TEST_P(Team, BarrierSeparatesPhases) {
  const long size = GetParam();
  std::vector<long> phases(size);
  std::atomic<long> stale = 0;
  for (int round = 0; round < 3; ++round)
    forkTeam(size, [&](parcc_team *team) {
      for (long phase = 1; phase <= 100; ++phase) {
        phases[parcc_rank(team)] = phase;
        parcc_barrier(team);
        stale += std::accumulate(phases.begin(), phases.end(), 0L) != phase * size;
        parcc_barrier(team);
      }
    });
  EXPECT_EQ(stale, 0);
}

TEST_P(Team, ClaimsEachNumberOfEachLoopOnce) {
  const std::vector<long> counts = {100, 0, 1, -5, 1000};
  std::vector<std::atomic<long>> sums(counts.size());
  for (int round = 0; round < 2; ++round)
    forkTeam(GetParam(), [&](parcc_team *team) {
      for (std::size_t loop = 0; loop < counts.size(); ++loop)
        for (long number = 0; (number = parcc_claim(team, counts[loop])) >= 0;)
          sums[loop] += number + 1;
    });
  EXPECT_EQ(std::vector<long>(sums.begin(), sums.end()),
            (std::vector<long>{10100, 0, 2, 0, 1001000}));
}

TEST_P(Team, TicketsOrderAPipelineInEveryFork) {
  constexpr long steps = 200;
  for (int round = 0; round < 3; ++round) {
    std::vector<long> passed(steps);
    std::atomic<long> outOfTurn = 0;
    forkTeam(GetParam(), [&](parcc_team *team) {
      const long rank = parcc_rank(team);
      for (long step = 0; step < steps; ++step) {
        if (rank > 0)
          parcc_await(team, rank - 1, step + 1);
        outOfTurn += passed[step]++ != rank;
        parcc_post(team, step + 1);
      }
    });
    EXPECT_EQ(outOfTurn, 0);
  }
}

TEST_P(Team, SharesAlignedScratch) {
  const long size = GetParam();
  long sum = 0;
  const auto addRanks = [&](parcc_team *team) {
    auto *slots = static_cast<long *>(parcc_scratch(team));
    EXPECT_EQ(PARCC_ADDRESS(slots) % 64, 0U);
    slots[parcc_rank(team)] = parcc_rank(team) + 1;
    parcc_barrier(team);
    if (parcc_rank(team) == 0)
      sum = std::accumulate(slots, slots + size, 0L);
  };
  forkTeam(size, addRanks, size * 8);
  EXPECT_EQ(sum, size * (size + 1) / 2);
}

} // namespace
