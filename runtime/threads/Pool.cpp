#include "Pool.h"
#include "Callers.h"
#include "Profile.h"
#include "Stack.h"
#include "Team.h"
#include <algorithm>
#include <cfenv>
#include <climits>
#include <link.h>
#include <memory>
#include <pthread.h>
#include <sys/auxv.h>
#include <utility>

// NOLINTNEXTLINE(readability-identifier-naming): OpenMP's name, null in a program without it
extern "C" __attribute__((weak)) int omp_in_parallel();
// The linker's name for the header of the executable or library that holds this code.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" __attribute__((visibility("hidden"))) const ElfW(Ehdr) __ehdr_start;

namespace parcc::runtime {
namespace {

/// What passes down the tree at a fork. Helpers compute in the caller's floating-point mode.
struct Order {
  Job job = {}; ///< without a worker, it ends the thread
  femode_t floatMode = {};
  int floatFlags = 0;
  int teamSize = 0;
};

/// What passes up the tree at a join.
struct Result {
  Effort effort;
  int raisedFlags = 0;
};

/// A thread of the pool. Each direction has its own cache line, so a fork and join moves just two.
struct Helper {
  alignas(linePair) Signal started; ///< how many orders it has been given
  Order order;

  alignas(linePair) Signal finished;
  Result result;

  alignas(linePair) pthread_t thread = {};
  cpu_set_t allowed = {}; ///< if it starts on fewer processors than these

  void give(const Order &next) {
    order = next;
    started.set(started.get() + 1);
  }
};

/// All of it is constant-initialized and never destroyed, so static constructors and destructors
/// may run nests.
struct Pool {
  alignas(linePair) std::atomic<bool> inUse = false;
  std::atomic<bool> hasRetired = false; ///< all callers have ended once, so `main` may have too
  bool watchesForks = false;
  bool cannotGrow = false;
  long helperCount = 0;
  long stackBytes = usualStackBytes;       ///< of each helper
  long refusedStackBytes = LONG_MAX;       ///< the least that helpers could not get
  std::array<Helper, mostThreads> helpers; ///< by rank; the caller is rank 0
  Meeting meeting;
};
constinit Pool pool;

bool takePool() {
  if (pool.inUse.exchange(true, std::memory_order_acquire))
    return false;
  announceAcquire(&pool);
  return true;
}

void returnPool() {
  announceRelease(&pool);
  pool.inUse.store(false, std::memory_order_release);
}

bool hasCoreEach(long threads) { return threads <= environment().cores; }

Effort takePart(const Job &job, long rank, long size) {
  parcc_team team{.rank = rank,
                  .size = size,
                  .scratch = job.scratch,
                  .meeting = size > 1 ? &pool.meeting : nullptr,
                  .maySpin = hasCoreEach(size),
                  .isTimed = job.isTimed};
  const double start = team.isTimed ? secondsNow() : 0;
  job.worker(&team, job.argument);
  const double seconds = team.isTimed ? secondsNow() - start - team.secondsWaited : 0;
  return {1, seconds, seconds};
}

template <class Visit> void forEachFollower(long rank, long size, Visit visit) {
  const auto &placements = pool.meeting.layout.placements;
  for (int next = placements[rank].firstFollower; next != 0; next = placements[next].nextFollower)
    if (next < size)
      visit(pool.helpers[next]);
}

/// Passes the order on to the rank's followers, takes part, and gathers their results.
Result lead(const Order &order, long rank) {
  forEachFollower(rank, order.teamSize, [&](Helper &follower) { follower.give(order); });
  Result result{takePart(order.job, rank, order.teamSize)};
  forEachFollower(rank, order.teamSize, [&](Helper &follower) {
    follower.finished.awaitAtLeast(follower.started.get(), hasCoreEach(order.teamSize));
    const Effort &effort = follower.result.effort;
    result.effort.threads += effort.threads;
    result.effort.seconds += effort.seconds;
    result.effort.secondsOfBusiest =
        std::max(result.effort.secondsOfBusiest, effort.secondsOfBusiest);
    result.raisedFlags |= follower.result.raisedFlags;
  });
  return result;
}

void pin(int processor) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  CPU_SET(processor, &mask);
  sched_setaffinity(0, sizeof mask, &mask);
}

void *serve(void *self) {
  Helper &helper = *static_cast<Helper *>(self);
  const Order &order = helper.order;
  const long rank = &helper - pool.helpers.data();
  if (CPU_COUNT(&helper.allowed) != 0)
    sched_setaffinity(0, sizeof helper.allowed, &helper.allowed);
  bool maySpin = false;
  for (long number = 1;; ++number) {
    helper.started.awaitAtLeast(number, maySpin);
    if (!order.job.worker)
      return nullptr;
    if (number == 1 && environment().pins)
      pin(pool.meeting.layout.placements[rank].processor);
    maySpin = hasCoreEach(order.teamSize);
    fesetmode(&order.floatMode);
    if (const int stale = fetestexcept(FE_ALL_EXCEPT) & ~order.floatFlags)
      feclearexcept(stale);
    Result result = lead(order, rank);
    result.raisedFlags |= fetestexcept(FE_ALL_EXCEPT);
    helper.result = result;
    helper.finished.set(number);
  }
}

/// Only the thread that called `fork` lives on in the child.
void forgetHelpers() {
  for (long rank = 0; rank <= pool.helperCount; ++rank)
    std::construct_at(&pool.meeting.progress[rank]);
  for (int group = 0; group < pool.meeting.layout.groupCount; ++group)
    std::construct_at(&pool.meeting.gates[group]);
  pool.helperCount = 0;
  pool.cannotGrow = false;
  pool.inUse = false;
}

/// Linux may start a thread on its parent's processor, and leave both there for milliseconds.
void startElsewhere(Helper &helper, pthread_attr_t &attributes) {
  cpu_set_t allowed;
  const int own = sched_getcpu();
  if (own < 0 || !findProcessors(allowed) || CPU_COUNT(&allowed) < 2)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(own, &others);
  if (pthread_attr_setaffinity_np(&attributes, sizeof others, &others) == 0)
    helper.allowed = allowed;
}

bool start(Helper &helper, bool isElsewhere) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (isElsewhere)
    startElsewhere(helper, attributes);
  const bool started = startThread(helper.thread, attributes, pool.stackBytes, serve, &helper);
  pthread_attr_destroy(&attributes);
  return started;
}

/// Reading the machine takes milliseconds, and tells nothing to a team that is a single group.
void arrange(long threads) {
  const CancellationGuard guard;
  List<Processor> processors;
  cpu_set_t allowed;
  if ((threads > mostMembers || environment().pins) && findProcessors(allowed))
    listProcessors(allowed, processors);
  pool.meeting.reset(pool.meeting.layout.size);
  pool.meeting.layout.arrange(threads, {processors.begin(), processors.end()});
}

/// Returns how many of the wanted threads there are, with the caller.
long grow(long wanted) {
  if (wanted > pool.meeting.layout.size)
    arrange(std::max(wanted, environment().threads));
  if (!pool.watchesForks)
    pool.watchesForks = pthread_atfork(nullptr, nullptr, forgetHelpers) == 0;
  while (pool.helperCount + 1 < wanted && pool.watchesForks && !pool.cannotGrow) {
    // A sandbox may forbid setting the affinity.
    Helper *next = &pool.helpers[pool.helperCount + 1];
    if (start(*std::construct_at(next), true) || start(*std::construct_at(next), false))
      ++pool.helperCount;
    else
      pool.cannotGrow = true;
  }
  return std::min(wanted, pool.helperCount + 1);
}

/// The caller gets the floating-point exceptions of all threads.
Effort share(const Job &job, long size) {
  pool.meeting.reset(size);
  Order order{
      .job = job, .floatFlags = fetestexcept(FE_ALL_EXCEPT), .teamSize = static_cast<int>(size)};
  fegetmode(&order.floatMode);
  const Result result = lead(order, 0);
  if (const int missing = result.raisedFlags & ~order.floatFlags)
    feraiseexcept(missing);
  return result.effort;
}

/// For whoever has taken the pool.
void endHelpers() {
  const std::span helpers = std::span(pool.helpers).subspan(1, pool.helperCount);
  for (Helper &helper : helpers)
    helper.give({});
  for (const Helper &helper : helpers)
    join(helper.thread);
  pool.helperCount = 0;
}

/// Replaces the helpers if their stacks are smaller. Returns whether they are now large enough.
bool growStacks(long bytes, long threads) {
  if (bytes <= pool.stackBytes)
    return true;
  if (bytes >= pool.refusedStackBytes)
    return false;
  if (canSpareAddresses(bytes * std::max(threads, environment().threads))) {
    endHelpers();
    pool.cannotGrow = false;
    const long before = std::exchange(pool.stackBytes, bytes);
    if (grow(threads) > 1)
      return true;
    pool.stackBytes = before;
    pool.cannotGrow = false;
  }
  pool.refusedStackBytes = bytes;
  return false;
}

bool isInExecutable() {
  return reinterpret_cast<unsigned long>(&__ehdr_start) + __ehdr_start.e_phoff ==
         getauxval(AT_PHDR);
}

/// `dlclose` may be about to unmap the code that the helpers wait in. The pool stays taken, so any
/// later nest runs on its caller.
///
/// After `pthread_exit` from `main`, the last thread calls `exit` and no longer counts as a thread.
/// A helper that an exit handler has started would, if it ended, call `exit` a second time.
__attribute__((destructor(101))) void stopHelpers() {
  if (takePool() && !(pool.hasRetired && isInExecutable()))
    endHelpers();
}

Effort runFromThisThread(const Job &job, long threads) {
  if (threads <= 1 || !takePool())
    return takePart(job, 0, 1);
  threads = std::min(threads, mostThreads);
  const Effort effort = share(job, growStacks(job.stackBytes, threads) ? grow(threads) : 1);
  returnPool();
  return effort;
}

} // namespace

Effort forkAndJoin(Job job, long threads) {
  job.isTimed = isRunTimed();
  if (threads > 1 && ((omp_in_parallel && omp_in_parallel()) || !enlistCaller()))
    threads = 1;
  if (hasRoomyStack())
    return runFromThisThread(job, threads);
  Effort effort;
  auto run = [&] { effort = runFromThisThread(job, threads); };
  callOnNewStack([](void *call) { (*static_cast<decltype(run) *>(call))(); }, &run, job.stackBytes);
  return effort;
}

bool isPoolFree() {
  return !pool.inUse.load(std::memory_order_relaxed) && !(omp_in_parallel && omp_in_parallel());
}

long countHelpers() { return pool.helperCount; }

void retireHelpers() {
  pool.hasRetired = true;
  if (!takePool())
    return;
  endHelpers();
  returnPool();
}

} // namespace parcc::runtime
