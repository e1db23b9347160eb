// The start and the end of the job.
#pragma once

namespace parcc::runtime::mpi {

/// Whether this is the thread of rank 0 that may command other ranks, and is not doing so.
bool mayCommand();
/// Whether rank 0 has threads other than the caller, the pool's and MPI's.
bool hasOtherThreads();

/// While it lives, rank 0 is in the middle of a command.
class Commanding {
public:
  Commanding();
  Commanding(const Commanding &) = delete;
  Commanding &operator=(const Commanding &) = delete;
  ~Commanding();
};

} // namespace parcc::runtime::mpi
