// The launches of a session. Those of a time loop are held back for some steps, and a batch that
// repeats the one before it runs as a CUDA graph, which costs one call for all its kernels.
#pragma once
#include "parcc/session.h"
#include "threads/List.h"

namespace parcc::runtime {

/// Each function returns null, or what went wrong.
class Launches {
public:
  using Start = const char *(*)(const void *);

  explicit Launches(const parcc_cuda_driver &driver) : driver(driver) {}

  const char *add(Start start, const void *launch, std::size_t bytes);
  const char *endStep();
  /// Starts all that is held back.
  const char *flush();
  const char *releaseGraph();

private:
  /// For each launch: its `Start`, how many words it has, and those.
  using Batch = List<unsigned long>;

  const parcc_cuda_driver &driver;
  Batch pending, previous, recorded;
  void *graph = nullptr; ///< of `recorded`
  bool holdsBack = false;
  long steps = 0;

  const char *record();
};

} // namespace parcc::runtime
