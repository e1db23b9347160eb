// The process's persistent threads.
#pragma once
#include "parcc/runtime.h"

namespace parcc::runtime {

struct Job {
  void (*worker)(parcc_team *, void *);
  void *argument;
  void *scratch;
};

/// Runs the job on at most this many threads, the caller among them, and returns how many took
/// part. While the pool is in use, by this thread or another, the caller runs the job alone.
long forkAndJoin(const Job &job, long threads);

} // namespace parcc::runtime
