#include "Fork.h"
#include <algorithm>
#include <array>
#include <cfenv>
#include <climits>
#include <csignal>
#include <fstream>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>

namespace {

TEST(Pool, KeepsEachRankOnOneThread) {
  const auto threadsOfRanks = [] {
    std::array<std::thread::id, 4> ids;
    forkTeam(4, [&](parcc_team *team) { ids[parcc_rank(team)] = std::this_thread::get_id(); });
    return ids;
  };
  const auto first = threadsOfRanks();
  EXPECT_EQ(first[0], std::this_thread::get_id());
  EXPECT_NE(first[1], first[0]);
  EXPECT_EQ(threadsOfRanks(), first);
}

TEST(Pool, RunsANestedForkOnItsCaller) {
  std::atomic<long> inner = 0;
  EXPECT_EQ(forkTeam(3, [&](parcc_team *) { inner += forkTeam(3, parcc_barrier, 64); }), 3);
  EXPECT_EQ(inner, 3);
}

TEST(Pool, ServesManyCallersAtOnce) {
  std::atomic<long> wrong = 0;
  const auto call = [&] {
    for (int round = 0; round < 200; ++round) {
      std::array<int, 60> visits{};
      forkTeam(3, [&](parcc_team *team) {
        for (long at = parcc_rank(team); at < 60; at += parcc_size(team))
          ++visits[at];
        parcc_barrier(team);
      });
      wrong += 60 - std::count(visits.begin(), visits.end(), 1);
    }
  };
  {
    const std::array callers = {std::jthread(call), std::jthread(call), std::jthread(call)};
  }
  EXPECT_EQ(wrong, 0);
}

TEST(Pool, ReusesScratch) {
  std::array<void *, 2> addresses{};
  for (void *&address : addresses)
    forkTeam(1, [&](parcc_team *team) { address = parcc_scratch(team); }, 1 << 20);
  EXPECT_EQ(addresses[0], addresses[1]);
}

TEST(Pool, LeavesALargeScratchToTheProgram) {
  expectInNewProcess([] {
    constexpr long bytes = 200 << 20;
    const rlimit roomForOne = {bytes * 3 / 2, bytes * 3 / 2};
    setenv("PARCC_NUM_THREADS", "2", 1);
    setrlimit(RLIMIT_DATA, &roomForOne);
    const bool hasRun = forkTeam(2, parcc_barrier, bytes) == 2;
    void *volatile next = std::malloc(bytes);
    const bool isAllocated = next != nullptr;
    std::free(next);
    return hasRun && isAllocated;
  });
}

TEST(Pool, RunsNothingWithoutItsScratch) {
  EXPECT_EQ(forkTeam(2, parcc_barrier, LONG_MAX), 0);
  EXPECT_EQ(forkTeam(2, parcc_barrier, -1), 0);
}

TEST(Pool, LeavesErrnoAlone) {
  errno = EDOM;
  forkTeam(9, parcc_barrier, 1 << 22);
  EXPECT_EQ(errno, EDOM);
}

TEST(Pool, FollowsTheCallersRoundingMode) {
  for (const int mode : {FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST}) {
    std::fesetround(mode);
    std::atomic<long> followers = 0;
    forkTeam(7, [&](parcc_team *) { followers += std::fegetround() == mode; });
    EXPECT_EQ(followers, 7);
  }
}

#ifdef __x86_64__
TEST(Pool, FollowsTheCallersFlushToZero) {
  const auto flushingThreads = [] {
    std::atomic<long> count = 0;
    forkTeam(3, [&](parcc_team *) {
      const volatile double tiny = 1e-308;
      count += tiny / 1000 == 0;
    });
    return count.load();
  };
  EXPECT_EQ(flushingThreads(), 0);
  const unsigned before = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(before | 0x8000U);
  EXPECT_EQ(flushingThreads(), 3);
  __builtin_ia32_ldmxcsr(before);
}
#endif

TEST(Pool, HandsFloatingPointFlagsToTheCallerOnce) {
  std::feclearexcept(FE_ALL_EXCEPT);
  forkTeam(7, [](parcc_team *team) {
    if (parcc_rank(team) == 6)
      std::feraiseexcept(FE_DIVBYZERO);
  });
  EXPECT_TRUE(std::fetestexcept(FE_DIVBYZERO));
  std::feclearexcept(FE_ALL_EXCEPT);
  forkTeam(7);
  EXPECT_FALSE(std::fetestexcept(FE_DIVBYZERO));
}

TEST(Pool, LeavesSignalsToTheProgramsThreads) {
  std::array<int, 3> isBlocked{};
  forkTeam(3, [&](parcc_team *team) {
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, nullptr, &mask);
    isBlocked[parcc_rank(team)] = sigismember(&mask, SIGUSR1);
  });
  EXPECT_EQ(isBlocked, (std::array{0, 1, 1}));
}

bool childForksATeam() {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(forkTeam(3, parcc_barrier) == 3 ? 0 : 1);
  }
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

/// Keeps the pool busy from another thread, with one helper at a barrier, until `done`.
std::thread occupyPool(const std::atomic<bool> &done) {
  static std::atomic<bool> started = false;
  std::thread owner([&] {
    forkTeam(2, [&](parcc_team *team) {
      if (parcc_rank(team) == 0) {
        started = true;
        started.notify_all();
        done.wait(false);
      }
      parcc_barrier(team);
    });
  });
  started.wait(false);
  return owner;
}

TEST(Pool, StartsAgainAfterFork) {
  forkTeam(3, parcc_barrier);
  EXPECT_TRUE(childForksATeam());
}

TEST(Pool, StartsAgainAfterForkDuringARun) {
  expectInNewProcess([] {
    std::atomic<bool> done = false;
    std::thread owner = occupyPool(done);
    const bool works = childForksATeam();
    done = true;
    done.notify_all();
    owner.join();
    return works;
  });
}

TEST(Pool, MakesDoWithTheThreadsThatStart) {
  expectInNewProcess([] {
    const rlimit roomForAFewStacks = {200 << 20, 200 << 20};
    setrlimit(RLIMIT_AS, &roomForAFewStacks);
    const long size = forkTeam(100, parcc_barrier);
    return size >= 1 && size < 100 && forkTeam(100, parcc_barrier) == size &&
           forkTeam(2, parcc_barrier, 1L << 30) == 0;
  });
}

TEST(Pool, LetsAnotherThreadExitDuringARun) {
  expectInNewProcess([] {
    static const std::atomic<bool> never = false;
    alarm(60);
    occupyPool(never).detach();
    return true;
  });
}

TEST(Pool, IdleHelpersSleep) {
  pid_t helper = 0;
  forkTeam(2, [&](parcc_team *team) {
    if (parcc_rank(team) == 1)
      helper = gettid();
  });
  std::string state;
  for (int attempt = 0; attempt < 3000 && state != "S"; ++attempt) {
    usleep(10000);
    std::ifstream("/proc/self/task/" + std::to_string(helper) + "/stat") >> state >> state >> state;
  }
  EXPECT_EQ(state, "S");
}

} // namespace
