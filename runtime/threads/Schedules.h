// The task graphs that inspections have given, kept while their index arrays do not change.
#pragma once
#include "TaskGraph.h"

namespace parcc::runtime {

/// For the calls of one loop that have the same trips and inputs.
struct Schedule {
  List<long> key;
  long calls = 0;
  TaskGraph tasks;  ///< none until it is inspected
  double share = 1; ///< of the time in order, that the tasks promise to take
  IndexSnapshot indices;
};

/// Holds the schedules of the process for one call of a loop.
class ScheduleLease {
public:
  ScheduleLease(const parcc_slice &slice, long trips);
  ScheduleLease(const ScheduleLease &) = delete;
  ScheduleLease &operator=(const ScheduleLease &) = delete;
  ~ScheduleLease();

  /// Null if another thread holds them, or if memory is short.
  Schedule *schedule = nullptr;

private:
  bool isHeld;
};

} // namespace parcc::runtime
