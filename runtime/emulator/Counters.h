// What a profiler would count on a GPU.
#pragma once
#include "Lockstep.h"
#include "Memory.h"
#include <array>
#include <unordered_set>

namespace parcc::emulator {

constexpr unsigned warpLanes = 32;

/// Notes what each thread does, and puts that together into the requests of warps where they meet.
class Counters {
public:
  void beginKernel(const void *entry, std::size_t blocks, std::size_t threads);
  void note(unsigned thread, Site site, const Access &access, bool isShared);
  /// The thread enters a basic block.
  void note(unsigned thread, Site site);
  /// All lanes of the warp, or all threads of the block, are at one place.
  void meet(unsigned warp);
  void meet();
  void endKernel();
  void noteCopy(AccessKind onDevice, std::size_t bytes);
  /// To stderr: a line for each kernel, in the order of their first launches, and one for copies.
  void print() const;

private:
  struct Event {
    Site site = nullptr;
    Access access = {}; ///< of no bytes, at the start of a basic block
    bool isShared = false;
  };
  struct Totals {
    const void *entry;
    std::uint64_t launches = 0, threads = 0, loads = 0, stores = 0, atomics = 0;
    std::uint64_t sectors = 0, leastSectors = 0, distinctSectors = 0;
    std::uint64_t bankConflicts = 0, divergentBranches = 0;
  };
  /// By lane; null for one that takes no part.
  using Request = std::array<const Event *, warpLanes>;

  std::vector<Totals> kernels;
  Totals *running = nullptr;
  std::vector<std::vector<Event>> traces; ///< of each thread, from an event for the last meeting
  std::unordered_set<Address> sectorsRead, sectorsWritten;
  std::uint64_t bytesIn = 0, bytesOut = 0;

  void countGlobal(const Request &request, AccessKind kind);
  void countShared(const Request &request, std::size_t bytes);
};

} // namespace parcc::emulator
