#pragma once
#include "parcc/runtime.h"
#include <atomic>
#include <cstdlib>
#include <gtest/gtest.h>

/// Runs `body(team)` on a team, and returns how many threads took part.
template <class Body> long forkTeam(long threads, Body body, long scratchBytes = 0) {
  static parcc_nest nest = {"test", nullptr};
  std::atomic<long> members = 0;
  auto member = [&](parcc_team *team) {
    ++members;
    body(team);
  };
  const auto worker = [](parcc_team *team, void *call) {
    (*static_cast<decltype(member) *>(call))(team);
  };
  parcc_run(&nest, worker, &member, threads, scratchBytes);
  return members;
}

inline long forkTeam(long threads) {
  return forkTeam(threads, [](parcc_team *) {});
}

/// Expects `check()` to hold in a new process, whose runtime has not yet read its environment.
template <class Check> void expectInNewProcess(Check check, const char *message = "") {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::exit(check() ? 0 : 1), testing::ExitedWithCode(0), message);
}
