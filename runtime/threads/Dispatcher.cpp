#include "Dispatcher.h"
#include <algorithm>
#include <functional>
#include <sched.h>

namespace parcc::runtime {
namespace {

/// The thread that is awaited may need this core.
template <class Test> void spinUntil(Test test) {
  constexpr unsigned pausesBetweenYields = 64;
  for (unsigned round = 1; !test(); ++round)
    if (round % pausesBetweenYields == 0)
      sched_yield();
    else
      relax();
}

} // namespace

bool Dispatcher::prepare() {
  if (!awaited.assign(tasks.count(), 0) || !ready.assign(tasks.count(), 0))
    return false;
  unclaimed = tasks.count();
  for (long task = 0; task < tasks.count(); ++task)
    if ((awaited[task] = tasks.predecessorCounts[task]) == 0)
      offer(task);
  return true;
}

void Dispatcher::lock() {
  spinUntil([this] { return !isLocked && !isLocked.exchange(true, std::memory_order_acquire); });
}

void Dispatcher::offer(std::uint32_t task) {
  lock();
  const long count = readyCount.load(std::memory_order_relaxed) + 1;
  ready[count - 1] = task;
  std::push_heap(ready.begin(), ready.begin() + count, std::greater());
  readyCount.store(count, std::memory_order_relaxed);
  unlock();
}

long Dispatcher::claim() {
  long task = -1;
  spinUntil([&] {
    if (readyCount == 0)
      return unclaimed == 0;
    lock();
    if (const long count = readyCount.load(std::memory_order_relaxed); count != 0) {
      std::pop_heap(ready.begin(), ready.begin() + count, std::greater());
      task = ready[count - 1];
      readyCount.store(count - 1, std::memory_order_relaxed);
    }
    unlock();
    return task >= 0;
  });
  return task;
}

/// A thread keeps the earliest task that it has set free, whose data it is likely to hold.
long Dispatcher::next(long done) {
  long task = -1;
  if (done >= 0)
    for (const std::uint32_t later : tasks.successors.of(done)) {
      announceRelease(&awaited[later]);
      if (std::atomic_ref(awaited[later]).fetch_sub(1, std::memory_order_acq_rel) != 1)
        continue;
      if (task < 0)
        task = later;
      else
        offer(later);
    }
  if (task < 0 && (task = claim()) < 0)
    return -1;
  --unclaimed;
  announceAcquire(&awaited[task]);
  return task;
}

} // namespace parcc::runtime
