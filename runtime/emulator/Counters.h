// What a profiler would count on a GPU.
#pragma once
#include "Memory.h"
#include <array>
#include <unordered_set>

namespace parcc::emulator {

constexpr unsigned warpLanes = 32;

/// Threads run one at a time, so their accesses are noted, and put together afterwards: the nth
/// time that the lanes of a warp pass one instruction since they last met is one request.
class Counters {
public:
  void beginKernel(const void *entry, std::size_t threads);
  /// `site` is the instruction.
  void note(unsigned thread, const void *site, const Access &access, bool isShared);
  /// All lanes of the warp, or all threads of the block, are at one place.
  void meet(unsigned warp);
  void meet();
  void endKernel();
  void noteCopy(AccessKind onDevice, std::size_t bytes);
  /// To stderr: a line for each kernel, in the order of their first launches, and one for copies.
  void print() const;

private:
  struct Event {
    const void *site;
    Access access;
    bool isShared;
  };
  struct Totals {
    const void *entry;
    std::uint64_t launches = 0, loads = 0, stores = 0, atomics = 0;
    std::uint64_t sectors = 0, leastSectors = 0, distinctSectors = 0;
    std::uint64_t bankConflicts = 0, divergentBranches = 0;
  };
  /// By lane; null for one that takes no part.
  using Request = std::array<const Event *, warpLanes>;

  std::vector<Totals> kernels;
  Totals *running = nullptr;
  std::vector<std::vector<Event>> traces; ///< of each thread
  std::unordered_set<Address> sectorsRead, sectorsWritten;
  std::uint64_t bytesIn = 0, bytesOut = 0;

  void countGlobal(const Request &request, AccessKind kind);
  void countShared(const Request &request, std::size_t bytes);
};

} // namespace parcc::emulator
