// In a scope, no single step may repay the copies that all steps share. So this is a ski-rental
// problem: nests run on threads until the time that the GPU would have saved has reached the price
// of moving there. The same rule pays for the context.
#include "Choice.h"
#include "threads/Environment.h"
#include "threads/Verify.h"

namespace parcc::runtime {
namespace {

// All are estimates, in seconds, for a server with a PCIe GPU. None has been measured.
constexpr double hostCycle = 1 / 3e9, hostByte = 1 / 100e9;
constexpr double gainOfThreads = 8, workPerThread = 1e4;
/// One thread of a GPU waits for each of its results, which a core overlaps.
constexpr double deviceCycle = 20 * hostCycle, deviceByte = 1 / 1500e9;
constexpr double perLaunch = 4e-6, perTransfer = 10e-6, busByte = 1 / 10e9;
constexpr double contextSeconds = 0.2;
/// A program that has lost this much without a GPU will probably come to need one.
constexpr double lossBeforeOpening = 0.02;
/// Traffic that the host has caused raises the price of the next move by so many times its own.
constexpr double distrust = 4;

struct Account {
  double missedForContext = 0;
  double wasted = 0; ///< on traffic that the host has caused, and that no gain has yet repaid
};
thread_local constinit Account account;

double secondsToCopy(std::size_t bytes) {
  return bytes == 0 ? 0 : perTransfer + double(bytes) * busByte;
}

struct Traffic {
  std::size_t touched = 0;
  std::size_t in = 0, out = 0;     ///< if the GPU runs the nest; the latter sooner or later
  std::size_t back = 0, again = 0; ///< if the CPU does: fetched now, and copied in once more
};

Traffic trafficOf(std::span<const Use> uses) {
  Traffic traffic;
  const Residency *residency = Residency::current();
  for (const Use &use : uses) {
    const std::size_t bytes = use.rows.bytes();
    const std::size_t held = residency ? residency->directory.bytesIn(use.rows, false) : 0,
                      dirty = residency ? residency->directory.bytesIn(use.rows, true) : 0;
    traffic.touched += bytes;
    traffic.in += use.needsOldValues() ? bytes - held : 0;
    traffic.out += use.isWritten() ? bytes - dirty : 0;
    traffic.back += dirty;
    traffic.again += use.isWritten() ? held : 0;
  }
  return traffic;
}

double secondsSaved(const NestCost &cost, std::size_t touched) {
  const double threads = std::clamp(cost.work / workPerThread, 1.0, gainOfThreads);
  const double onHost =
      std::max(std::max(cost.work / threads, cost.span) * hostCycle, double(touched) * hostByte);
  return onHost - std::max(cost.span * deviceCycle, double(touched) * deviceByte) -
         cost.launches * perLaunch - cost.waits * perTransfer;
}

bool paysForContext(double saved, const parcc_cuda_driver &driver) {
  account.missedForContext += std::max(saved, 0.0);
  if (account.missedForContext >= contextSeconds)
    return true;
  if (account.missedForContext >= lossBeforeOpening)
    openInBackground(driver);
  return false;
}

} // namespace

const char *findReasonForCpu(const NestCost &cost, std::span<const Use> uses,
                             const parcc_cuda_driver &driver) {
  if (environment().force)
    return nullptr;
  const Traffic traffic = trafficOf(uses);
  const double saved = secondsSaved(cost, traffic.touched);
  const double price = secondsToCopy(traffic.in) + secondsToCopy(traffic.out) -
                       secondsToCopy(traffic.back) - secondsToCopy(traffic.again);
  double &missed = parcc_scope.parcc_missed;
  const bool paysAlone = saved > price, isInScope = parcc_scope.parcc_mode == PARCC_OPENED;
  if (!paysAlone) {
    if (isInScope)
      missed = std::max(missed + saved, 0.0);
    if (saved <= 0)
      return "threads are faster than kernels of this size";
    if (!isInScope || missed < price + distrust * account.wasted)
      return "the GPU would not repay the copies";
  }
  if (!paysForContext(isInScope && !paysAlone ? saved : saved - price, driver))
    return "the GPU would not repay its start";
  missed = std::max(missed - (paysAlone ? 0 : price), 0.0);
  account.wasted = std::max(account.wasted - saved, 0.0);
  return nullptr;
}

void chargeForTraffic(std::size_t bytes) { account.wasted += secondsToCopy(bytes); }

} // namespace parcc::runtime

int parcc_pays_to_measure(double work) {
  using namespace parcc::runtime;
  if (findObstacleToGpu() || (parcc_verifying && isInReferenceRun()))
    return 0;
  if (environment().force || parcc_scope.parcc_holds)
    return 1;
  // The pass is serial, and a gather's copies take about as long as so many runs on threads.
  constexpr double runsBeforeMove = 16;
  const double seconds = work / gainOfThreads * hostCycle;
  const bool isWorthLaunch = seconds > 2 * perLaunch;
  if (!isWorthLaunch || parcc_scope.parcc_mode != PARCC_OPENED ||
      (parcc_scope.parcc_missed += seconds) < runsBeforeMove * seconds + distrust * account.wasted)
    return 0;
  return (account.missedForContext += seconds) >= contextSeconds;
}

/// For files that earlier releases have generated. The figures are in cycles of the host.
int parcc_gpu_pays(double work, double bytes, double launches) {
  using namespace parcc::runtime;
  constexpr double perSession = 1e5, cyclesPerByte = 0.3, cyclesPerLaunch = 1e4;
  if (parcc_verifying && isInReferenceRun())
    return 0;
  return environment().force ||
         work / gainOfThreads > perSession + bytes * cyclesPerByte + launches * cyclesPerLaunch;
}
