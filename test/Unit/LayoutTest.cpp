// The layout of teams on hwloc's synthetic machines.
#include "threads/Layout.h"
#include "Fork.h"
#include <memory>
#include <set>

using namespace parcc::runtime;

namespace {

std::unique_ptr<Layout> layOut(const char *machine, long threads, int firstAllowed,
                               int endAllowed) {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  for (int number = firstAllowed; number < endAllowed; ++number)
    CPU_SET(number, &allowed);
  List<Processor> processors;
  setenv("HWLOC_SYNTHETIC", machine, 1);
  listProcessors(allowed, processors);
  unsetenv("HWLOC_SYNTHETIC");
  auto layout = std::make_unique<Layout>();
  layout->arrange(threads, {processors.begin(), processors.end()});
  return layout;
}

std::vector<int> membersOf(const Group &group) {
  return {group.members.begin(), group.members.begin() + group.memberCount};
}

/// Adds the ranks that a fork reaches from this one, and returns the longest chain of hand-overs.
int reach(const Layout &layout, int rank, std::multiset<int> &reached) {
  reached.insert(rank);
  int longest = 0;
  for (int next = layout.placements[rank].firstFollower; next;
       next = layout.placements[next].nextFollower) {
    EXPECT_GT(next, rank) << "a smaller team would lose this rank";
    longest = std::max(longest, 1 + reach(layout, next, reached));
  }
  return longest;
}

TEST(Layout, ReachesEachRankOnceInFewSteps) {
  for (const char *machine : {"pu:256", "pack:4 core:64 pu:1", "pack:2 l3:8 core:8 pu:2"})
    for (const long threads : {2, 9, 65, 100, 256, 1024}) {
      std::multiset<int> reached;
      EXPECT_LE(reach(*layOut(machine, threads, 0, 256), 0, reached), 4);
      EXPECT_EQ(std::ssize(reached), threads);
      EXPECT_EQ(std::ssize(std::set(reached.begin(), reached.end())), threads);
    }
}

TEST(Layout, CrossesSocketsOnlyAtTheRoot) {
  EXPECT_EQ(membersOf(layOut("pack:4 core:64 pu:1", 256, 0, 256)->groups[0]),
            (std::vector{0, 64, 128, 192}));
  EXPECT_EQ(membersOf(layOut("pack:3 core:10 pu:1", 30, 0, 30)->groups[0]),
            (std::vector{0, 10, 20}));
}

TEST(Layout, GivesEachThreadACoreBeforeSharingOne) {
  // The second thread of core n is processor n + 16, as Linux counts them.
  const auto layout = layOut("pack:2 core:8 pu:2(indexes=2*16:1*2)", 16, 0, 32);
  for (int rank = 0; rank < 16; ++rank)
    EXPECT_EQ(layout->placements[rank].processor, rank);
  EXPECT_EQ(layOut("pack:2 core:8 pu:2(indexes=2*16:1*2)", 32, 0, 32)->placements[1].processor, 16);
}

TEST(Layout, StaysInsideTheAffinityMask) {
  const auto layout = layOut("pack:4 core:64 pu:1", 20, 60, 80);
  EXPECT_EQ(layout->placements[0].processor, 60);
  EXPECT_EQ(layout->placements[19].processor, 79);
  EXPECT_EQ(membersOf(layout->groups[0]), (std::vector{0, 4}));
}

TEST(Layout, PinsHelpersOnRequestButNeverTheCaller) {
  expectInNewProcess([] {
    setenv("PARCC_PIN", "1", 1);
    cpu_set_t before, both;
    std::array<cpu_set_t, 2> masks;
    sched_getaffinity(0, sizeof before, &before);
    forkTeam(2, [&](parcc_team *team) {
      sched_getaffinity(0, sizeof before, &masks[parcc_rank(team)]);
    });
    CPU_AND(&both, &before, &masks[1]);
    return CPU_EQUAL(&before, masks.data()) && CPU_COUNT(&masks[1]) == 1 && CPU_COUNT(&both) == 1;
  });
}

} // namespace
