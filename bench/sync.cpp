// Prints the microseconds of a fork and join, and of a barrier, in parcc's runtime or OpenMP's.
#include "harness.h"

constexpr long rounds = 100000;

#ifdef _OPENMP
static void forkWith(long barriers) {
#pragma omp parallel
  for (long round = 0; round < barriers; ++round) {
#pragma omp barrier
  }
}
#else
#include <parcc/runtime.h>

static void forkWith(long barriers) {
  static parcc_nest nest = {"sync", nullptr};
  const auto worker = [](parcc_team *team, void *count) {
    for (long round = 0; round < (long)count; ++round)
      parcc_barrier(team);
  };
  parcc_run(&nest, worker, (void *)barriers, parcc_threads_for(1e12), 0);
}
#endif

int main() {
  const volatile long none = 0;
  forkWith(1000);
  const double forks = secondsOf([&] { forkWith(none); }, rounds);
  const double barriers = secondsOf([] { forkWith(rounds); });
  printf("%.3f %.3f\n", 1e6 * forks / rounds, 1e6 * barriers / rounds);
}
