#include "Tuner.h"
#include "Crowding.h"
#include "Environment.h"
#include "Pool.h"
#include "Profile.h"
#include "Signal.h"
#include "Stack.h"
#include "parcc/runtime.h"
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <utility>

namespace parcc::runtime {
namespace {

/// Only the thread whose key it has touches the rest. It starts as zeros, which take no memory.
struct alignas(linePair) Slot {
  std::atomic<std::uintptr_t> key;
  double start; ///< of the call that is timed
  alignas(Contest) std::array<char, sizeof(Contest)> storage;

  Contest &contest() { return *std::launder(reinterpret_cast<Contest *>(storage.data())); }
};

/// A nest may run within the program's allocator, so the table is static. A loop that finds no
/// room in it goes by its estimate.
constexpr unsigned tableBits = 13, mostProbes = 16;
constinit std::array<Slot, 1 << tableBits> table = {};

/// Sizes are of one class if their work has the same power of two.
int classOf(double work) {
  return std::bit_width(static_cast<std::uint64_t>(work >= 1 ? std::min(work, 0x1p62) : 1)) - 1;
}

Slot *findSlot(const void *address, double work, bool hasPool) {
  constexpr std::uintptr_t goldenRatio = 0x9E3779B97F4A7C15;
  const std::uintptr_t key =
      reinterpret_cast<std::uintptr_t>(address) << 7 | classOf(work) << 1 | (hasPool ? 1 : 0);
  for (unsigned probe = 0; probe < mostProbes; ++probe) {
    Slot &slot = table[((key * goldenRatio >> (64 - tableBits)) + probe) % table.size()];
    std::uintptr_t known = slot.key.load(std::memory_order_relaxed);
    if (known == 0 && slot.key.compare_exchange_strong(known, key, std::memory_order_relaxed)) {
      std::construct_at(reinterpret_cast<Contest *>(slot.storage.data()));
      return &slot;
    }
    if (known == key)
      return &slot;
  }
  return nullptr;
}

Slot *enter(const void *key, double work, long proposed, bool mayRunOriginal, Ways &ways) {
  const Environment &limits = environment();
  const bool hasPool = isPoolFree();
  const long most = hasPool ? std::min(limits.threads, limits.cores) : 1;
  ways = {proposed, mayRunOriginal ? 0 : 1, std::max(proposed, most)};
  const bool hasChoice = ways.least <= proposed && ways.least < ways.most;
  return hasChoice && !limits.force && !parcc_verifying && hasRoomyStack() &&
                 !(hasPool && crowding.isCrowded(secondsNow))
             ? findSlot(key, work, hasPool)
             : nullptr;
}

} // namespace

Entrant enterContest(const void *key, double work, long proposed, bool mayRunOriginal) {
  Entrant entrant;
  if (Slot *slot = enter(key, work, proposed, mayRunOriginal, entrant.ways))
    entrant.contest = &slot->contest();
  return entrant;
}

} // namespace parcc::runtime

using namespace parcc::runtime;

long parcc_choose(parcc_nest *nest, parcc_tuner *tuner, double work, long proposed,
                  int mayRunOriginal) {
  tuner->parcc_timed = nullptr;
  const char *whyAlone = explainIfAlone(work, proposed);
  Ways ways = {};
  // Without threads, code that the estimate turns down has nothing to gain.
  Slot *slot = proposed == 0 && (!isPoolFree() || environment().threads == 1)
                   ? nullptr
                   : enter(tuner, work, proposed, mayRunOriginal != 0, ways);
  if (!slot) {
    if (proposed == 0)
      recordFallback(*nest, whyAlone);
    return proposed;
  }
  Contest &contest = slot->contest();
  const long way = contest.choose(ways, work);
  if (way == 0)
    recordFallback(*nest, proposed == 0 ? whyAlone : "the original loop was faster");
  if (contest.isTimed()) {
    parcc_mark(nest);
    tuner->parcc_timed = slot;
    slot->start = secondsNow();
  } else if (way == 0 && !countsAllCalls()) {
    tuner->parcc_skips = contest.takeUntimedCalls();
    tuner->parcc_most_work = static_cast<double>(std::uint64_t{2} << classOf(work));
  }
  return way;
}

void parcc_stop_clock(parcc_tuner *tuner) {
  Slot &slot = *static_cast<Slot *>(std::exchange(tuner->parcc_timed, nullptr));
  slot.contest().noteTime(secondsNow() - slot.start);
}
