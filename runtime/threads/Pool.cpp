#include "Pool.h"
#include "Team.h"
#include <algorithm>
#include <cfenv>
#include <csignal>
#include <memory>
#include <pthread.h>

// NOLINTNEXTLINE(readability-identifier-naming): OpenMP's name, null in a program without it
extern "C" __attribute__((weak)) int omp_in_parallel();

namespace parcc::runtime {
namespace {

/// A thread of the pool. Each direction has its own cache line, so a fork and join moves just two.
struct Helper {
  alignas(linePair) Signal started; ///< how many jobs it has been given
  Job job = {};                     ///< without a worker, it ends the thread
  femode_t floatMode = {};
  int floatFlags = 0;
  int teamSize = 0;

  alignas(linePair) Signal finished;
  int raisedFlags = 0;

  alignas(linePair) pthread_t thread = {};
  long rank = 0;
};

/// All of it is constant-initialized and never destroyed, so static constructors and destructors
/// may run nests.
struct Pool {
  alignas(linePair) std::atomic<bool> inUse = false;
  bool watchesForks = false;
  bool cannotGrow = false;
  long helperCount = 0;
  std::array<Helper, mostThreads - 1> helpers;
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

void takePart(const Job &job, long rank, long size) {
  parcc_team team{.rank = rank,
                  .size = size,
                  .scratch = job.scratch,
                  .meeting = size > 1 ? &pool.meeting : nullptr,
                  .maySpin = hasCoreEach(size)};
  job.worker(&team, job.argument);
}

void *serve(void *self) {
  Helper &helper = *static_cast<Helper *>(self);
  bool maySpin = false;
  for (long number = 1;; ++number) {
    helper.started.awaitAtLeast(number, maySpin);
    if (!helper.job.worker)
      return nullptr;
    maySpin = hasCoreEach(helper.teamSize);
    fesetmode(&helper.floatMode);
    if (const int stale = fetestexcept(FE_ALL_EXCEPT) & ~helper.floatFlags)
      feclearexcept(stale);
    takePart(helper.job, helper.rank, helper.teamSize);
    helper.raisedFlags = fetestexcept(FE_ALL_EXCEPT);
    helper.finished.set(number);
  }
}

/// Only the thread that called `fork` lives on in the child.
void forgetHelpers() {
  std::construct_at(&pool.meeting.barriersPassed);
  pool.meeting.arrivals = 0;
  for (long rank = 0; rank <= pool.helperCount; ++rank)
    std::construct_at(&pool.meeting.progress[rank]);
  pool.helperCount = 0;
  pool.cannotGrow = false;
  pool.inUse = false;
}

/// A helper gets the stack of a usual main thread, and no signal but those that it causes itself.
bool start(Helper &helper) {
  constexpr std::size_t leastStack = 8 << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (std::size_t size = 0; pthread_attr_getstacksize(&attributes, &size) || size < leastStack)
    pthread_attr_setstacksize(&attributes, leastStack);
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
    sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  const bool started = pthread_create(&helper.thread, &attributes, serve, &helper) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  return started;
}

/// Returns how many of the wanted helpers there are.
long grow(long wanted) {
  if (!pool.watchesForks)
    pool.watchesForks = pthread_atfork(nullptr, nullptr, forgetHelpers) == 0;
  while (pool.helperCount < wanted && pool.watchesForks && !pool.cannotGrow) {
    Helper &helper = *std::construct_at(&pool.helpers[pool.helperCount]);
    helper.rank = pool.helperCount + 1;
    if (start(helper))
      ++pool.helperCount;
    else
      pool.cannotGrow = true;
  }
  return std::min(wanted, pool.helperCount);
}

/// The helpers compute in the caller's floating-point mode, and the caller gets their exceptions.
void share(const Job &job, long size) {
  pool.meeting.reset(size);
  femode_t mode;
  fegetmode(&mode);
  const int flags = fetestexcept(FE_ALL_EXCEPT);
  for (long index = 0; index < size - 1; ++index) {
    Helper &helper = pool.helpers[index];
    helper.job = job;
    helper.floatMode = mode;
    helper.floatFlags = flags;
    helper.teamSize = static_cast<int>(size);
    helper.started.set(helper.started.get() + 1);
  }
  takePart(job, 0, size);
  int raised = 0;
  for (long index = 0; index < size - 1; ++index) {
    Helper &helper = pool.helpers[index];
    helper.finished.awaitAtLeast(helper.started.get(), hasCoreEach(size));
    raised |= helper.raisedFlags;
  }
  if (const int missing = raised & ~fetestexcept(FE_ALL_EXCEPT))
    feraiseexcept(missing);
}

/// `dlclose` may be about to unmap the code that the helpers wait in. The pool stays taken, so any
/// later nest runs on its caller.
__attribute__((destructor(101))) void stopHelpers() {
  if (!takePool())
    return;
  for (long index = 0; index < pool.helperCount; ++index) {
    Helper &helper = pool.helpers[index];
    helper.job = {};
    helper.started.set(helper.started.get() + 1);
  }
  for (long index = 0; index < pool.helperCount; ++index)
    pthread_join(pool.helpers[index].thread, nullptr);
}

} // namespace

long forkAndJoin(const Job &job, long threads) {
  if (threads <= 1 || (omp_in_parallel && omp_in_parallel()) || !takePool()) {
    takePart(job, 0, 1);
    return 1;
  }
  const long size = grow(std::min(threads, mostThreads) - 1) + 1;
  share(job, size);
  returnPool();
  return size;
}

} // namespace parcc::runtime
