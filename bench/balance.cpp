// Stands in for the thread pool, to show how the work would divide on a larger machine.
//
// The program is built with -fsanitize-coverage=trace-pc, and each basic block is one unit of work.
// Threads are fibers, and the one that is least far in its own time runs next, as on real cores.
#include "parcc/runtime.h"
#include <algorithm>
#include <boost/context/fiber.hpp>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

struct parcc_team {
  long rank = 0;
  long work = 0, time = 0; ///< the second includes waits
  long barriers = 0, firstClaim = 0;
  std::map<long, long> timeOfTicket;
  std::function<bool()> isReady;
  boost::context::fiber context;
};

namespace {

long blocks = 0;
long claims = 0;
std::vector<parcc_team> threads;
std::vector<std::pair<long, long>> barriers; ///< how many have arrived, and when the last did
void *scratch = nullptr;

/// Prints "mean busiest elapsed" for the nests of the kernel's own file.
struct Totals {
  double mean = 0, busiest = 0, elapsed = 0;
  ~Totals() { std::fprintf(stderr, "%.0f %.0f %.0f\n", mean, busiest, elapsed); }
} totals;

void account(parcc_team &team) {
  team.work += blocks;
  team.time += std::exchange(blocks, 0);
}

void waitUntil(parcc_team &team, std::function<bool()> isReady) {
  team.isReady = std::move(isReady);
  team.context = std::move(team.context).resume();
}

void runAll() {
  while (true) {
    parcc_team *next = nullptr;
    for (parcc_team &team : threads)
      if (team.context && (!next || team.time < next->time) && team.isReady())
        next = &team;
    if (!next)
      return;
    next->context = std::move(next->context).resume();
  }
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming, bugprone-reserved-identifier): the compiler's name
extern "C" void __sanitizer_cov_trace_pc() { ++blocks; }

long parcc_least_work = 0;
long parcc_threads_for(double) { return std::atol(std::getenv("PARCC_NUM_THREADS")); }
int parcc_profiling = 0;
__thread int parcc_wide_loops = 0;
long parcc_choose(parcc_nest *, parcc_tuner *, double, long proposed, int) { return proposed; }
void parcc_stop_clock(parcc_tuner *) {}
void parcc_mark(parcc_nest *) {}
void parcc_note_trips(parcc_nest *, double, const char *, long) {}
long parcc_cache_bytes() { return 1 << 20; }
int parcc_decline(parcc_nest *, const char *) { return 0; }
long parcc_rank(const parcc_team *team) { return team->rank; }
long parcc_size(const parcc_team *) { return std::ssize(threads); }
void *parcc_scratch(const parcc_team *) { return scratch; }

int parcc_run(parcc_nest *nest, void (*worker)(parcc_team *, void *), void *argument, long size,
              long scratchBytes) {
  scratch = std::aligned_alloc(64, scratchBytes + 64);
  threads = std::vector<parcc_team>(size);
  barriers.clear();
  blocks = claims = 0;
  for (parcc_team &team : threads) {
    team.rank = &team - threads.data();
    team.isReady = [] { return true; };
    team.context = boost::context::fiber([&](boost::context::fiber &&scheduler) {
      team.context = std::move(scheduler);
      worker(&team, argument);
      account(team);
      return std::move(team.context);
    });
  }
  runAll();
  std::free(scratch);
  if (std::string(nest->parcc_id).find("harness.h") != std::string::npos)
    return 1;
  for (const parcc_team &team : threads)
    totals.mean += static_cast<double>(team.work) / static_cast<double>(size);
  totals.busiest += static_cast<double>(std::ranges::max_element(threads, {}, &parcc_team::work)->work);
  totals.elapsed += static_cast<double>(std::ranges::max_element(threads, {}, &parcc_team::time)->time);
  return 1;
}

void parcc_barrier(parcc_team *team) {
  account(*team);
  const long number = team->barriers++;
  barriers.resize(std::max(std::ssize(barriers), number + 1));
  barriers[number] = {barriers[number].first + 1, std::max(barriers[number].second, team->time)};
  waitUntil(*team, [number] { return barriers[number].first == std::ssize(threads); });
  team->time = barriers[number].second;
}

long parcc_claim(parcc_team *team, long count) {
  account(*team);
  waitUntil(*team, [] { return true; });
  if (claims < team->firstClaim + count)
    return claims++ - team->firstClaim;
  team->firstClaim += count;
  return -1;
}

void parcc_post(parcc_team *team, long ticket) {
  account(*team);
  team->timeOfTicket[ticket] = team->time;
}

void parcc_await(parcc_team *team, long rank, long ticket) {
  account(*team);
  const std::map<long, long> &posted = threads[rank].timeOfTicket;
  const auto isPosted = [&] { return !posted.empty() && posted.rbegin()->first >= ticket; };
  if (!isPosted())
    waitUntil(*team, isPosted);
  team->time = std::max(team->time, posted.lower_bound(ticket)->second);
}
