// Whether to run a nest, on how many threads, and the run itself.
#include "Crowding.h"
#include "Environment.h"
#include "FloatModes.h"
#include "Pool.h"
#include "Profile.h"
#include "Scratch.h"
#include "Stack.h"
#include "Verify.h"
#include "common/LeastWork.h"
#include <algorithm>
#include <atomic>
#include <unistd.h>

using namespace parcc::runtime;

namespace {

/// In cycles: several times the cost of a fork and join.
constexpr double workPerThread = 10000;
/// For a thread that has no core of its own: a few time slices.
constexpr double workPerCrowdedThread = 2e7;
/// For a caller whose stack is small: several times the cost of starting a thread.
constexpr double leastWorkOnNewStack = 1e6;

} // namespace

long parcc_least_work = 0;

long parcc_threads_for(double work) {
  const Environment &limits = environment();
  if (parcc_verifying && isInReferenceRun())
    return 0;
  if (limits.force)
    return limits.threads;
  if (__atomic_load_n(&parcc_least_work, __ATOMIC_RELAXED) == 0 && !countsAllCalls())
    __atomic_store_n(&parcc_least_work, parcc::leastWork, __ATOMIC_RELAXED);
  if (!(work >= parcc::leastWork) || (work < leastWorkOnNewStack && !hasRoomyStack()))
    return 0;
  // Within another nest it would run on the caller alone, so it must pay without threads.
  if (!isPoolFree())
    return 1;
  const long freeCores = crowding.isCrowded(secondsNow) ? 1 : limits.cores;
  const double threads =
      std::max(std::min(work / workPerThread, double(freeCores)), work / workPerCrowdedThread);
  return static_cast<long>(std::clamp(threads, 1.0, double(limits.threads)));
}

long parcc_cache_bytes() {
  constexpr long usual = 512 * 1024;
  static constinit std::atomic<long> known = 0;
  if (known.load(std::memory_order_relaxed) == 0) {
    const ErrnoKeeper keeper;
#ifdef _SC_LEVEL2_CACHE_SIZE
    const long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
#else
    const long bytes = 0;
#endif
    known.store(bytes > 0 ? bytes : usual, std::memory_order_relaxed);
  }
  return known.load(std::memory_order_relaxed);
}

int parcc_decline(parcc_nest *nest, const char *reason) {
  recordFallback(*nest, reason);
  return 0;
}

int parcc_run(parcc_nest *nest, void (*worker)(parcc_team *, void *), void *argument, long threads,
              long scratchBytes) {
  if (trapsFloatExceptions())
    return parcc_decline(nest, "the caller traps floating-point exceptions");
  const ErrnoKeeper keeper;
  const RunStart start = startRun(*nest);
  const Scratch scratch(scratchBytes);
  if (scratchBytes != 0 && !scratch.data())
    return parcc_decline(nest, "no memory for the scratch");
  const Effort effort = forkAndJoin({worker, argument, scratch.data()}, threads);
  if (effort.threads == 0)
    return parcc_decline(nest, "no memory for a stack");
  recordRun(*nest, start, effort);
  return 1;
}
