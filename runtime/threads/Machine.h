// How near to each other the processors are.
#pragma once
#include "List.h"
#include <sched.h>

namespace parcc::runtime {

struct Processor {
  int number; ///< as the operating system counts
  /// Of the smallest part of the machine (a core, a cache, a socket) that also holds the processor
  /// before this one. The whole machine has depth 0.
  int sharedDepth;
};

/// Adds the allowed processors, with neighbours next to each other. Asks hwloc if it is installed;
/// otherwise the machine is flat.
void listProcessors(const cpu_set_t &allowed, List<Processor> &processors);

} // namespace parcc::runtime
