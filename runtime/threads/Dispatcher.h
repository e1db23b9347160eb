// Hands each task of a graph to a thread, once those that it depends on are done.
#pragma once
#include "TaskGraph.h"

namespace parcc::runtime {

class Dispatcher {
public:
  explicit Dispatcher(const TaskGraph &tasks) : tasks(tasks) {}

  /// Returns false if memory is short.
  bool prepare();
  /// Takes the task that this thread has done, or -1 at first. Waits for the next, and returns -1
  /// if none is left.
  long next(long done);

private:
  const TaskGraph &tasks;
  List<std::uint32_t> awaited; ///< by each task
  List<std::uint32_t> ready;   ///< a heap, with the earliest on top
  alignas(linePair) std::atomic<bool> isLocked = false;
  std::atomic<long> readyCount = 0, unclaimed = 0;

  void lock();
  void unlock() { isLocked.store(false, std::memory_order_release); }
  void offer(std::uint32_t task);
  long claim();
};

} // namespace parcc::runtime
