#include "threads/Environment.h"
#include "Fork.h"
#include "threads/Crowding.h"
#include <cmath>
#include <filesystem>
#include <fstream>

using namespace parcc::runtime;

namespace {

constexpr double muchWork = 1e12;

long threadsWith(const char *ours, const char *openMp = "") {
  setenv("PARCC_NUM_THREADS", ours, 1);
  setenv("OMP_NUM_THREADS", openMp, 1);
  return parcc_threads_for(muchWork);
}

TEST(Environment, PrefersItsOwnVariable) {
  expectInNewProcess([] { return threadsWith("5", "3") == 5; });
  expectInNewProcess([] { return threadsWith("", "3,2") == 3; });
  expectInNewProcess([] { return threadsWith("99999999999999999999") == mostThreads; });
}

TEST(Environment, IgnoresNonsenseAloud) {
  for (const char *nonsense : {"0", "-2", "many", "2x", "1.5"})
    expectInNewProcess([&] { return threadsWith(nonsense, "3") == 3; },
                       "ignoring PARCC_NUM_THREADS");
}

TEST(Environment, KeepsToTheAffinityMask) {
  expectInNewProcess([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof one, &one) == 0 && threadsWith("") == 1;
  });
}

TEST(Environment, LeavesSmallWorkToTheOriginalLoop) {
  expectInNewProcess([] {
    return threadsWith("4") == 4 && parcc_threads_for(10) == 0 && parcc_threads_for(NAN) == 0 &&
           parcc_too_small(10) && !parcc_too_small(muchWork);
  });
}

TEST(Environment, ForcesSmallWork) {
  expectInNewProcess([] {
    setenv("PARCC_FORCE", "1", 1);
    return threadsWith("4") == 4 && parcc_threads_for(1) == 4 && !parcc_too_small(1);
  });
}

TEST(Environment, KeepsThreadsWithoutACoreForLargeWork) {
  expectInNewProcess(
      [] { return threadsWith("1024") == 1024 && parcc_threads_for(1e7) <= environment().cores; });
}

TEST(Crowding, TakesRepeatedLossesAndWearsOff) {
  Crowding machine;
  machine.noteGap(1.0, 1.02);
  for (const double start : {2.0, 2.1, 2.2, 2.3})
    machine.noteGap(start, start + 0.004);
  EXPECT_FALSE(machine.isCrowded([] { return 2.31; }));
  for (const double start : {3.0, 3.008, 3.016})
    machine.noteGap(start, start + 0.004);
  EXPECT_TRUE(machine.isCrowded([] { return 3.1; }));
  EXPECT_FALSE(machine.isCrowded([] { return 3.3; }));
}

class Quota : public testing::Test {
protected:
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::string &name, const char *text) const {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  long cores() const { return coresOfQuota((root / "membership").c_str(), root.c_str()); }

private:
  std::filesystem::path root = testing::TempDir() + "parcc-cgroup-" + std::to_string(getpid());
};

TEST_F(Quota, IsTheTightestOfAllAncestorsRoundedUp) {
  write("membership", "0::/outer/inner\n");
  write("outer/inner/cpu.max", "max 100000\n");
  EXPECT_EQ(cores(), 0);
  write("outer/cpu.max", "250000 100000\n");
  write("cpu.max", "800000 100000\n");
  EXPECT_EQ(cores(), 3);
}

TEST_F(Quota, ReadsVersion1) {
  write("membership", "5:cpuset:/other\n4:cpu,cpuacct:/job\n");
  write("cpu/job/cpu.cfs_period_us", "100000\n");
  write("cpu/job/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cores(), 0);
  write("cpu/job/cpu.cfs_quota_us", "400000\n");
  EXPECT_EQ(cores(), 4);
}

} // namespace
