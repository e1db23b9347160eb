// How many blocks of a kernel one multiprocessor of a GPU runs at a time.
#pragma once
#include <cstdint>
#include <span>
#include <string_view>

namespace parcc {

constexpr std::int64_t warpSize = 32;

struct Multiprocessor {
  unsigned arch; ///< 80 for sm_80
  std::int64_t threads, blocks, sharedBytes;
};
std::span<const Multiprocessor> knownMultiprocessors();
/// Of the newest known architecture that is no newer than this, or else the oldest. 0 means sm_80.
const Multiprocessor &multiprocessorOf(unsigned arch);

/// What one block takes.
struct Resources {
  std::int64_t threads, registersPerThread, sharedBytes;
};

struct Occupancy {
  std::int64_t blocks;        ///< 0 if the kernel cannot be launched
  std::int64_t percent;       ///< of the multiprocessor's warps
  std::string_view limitedBy; ///< "threads", "blocks", "registers" or "shared memory"
};
Occupancy occupancyOf(const Multiprocessor &multiprocessor, const Resources &block);

/// For a kernel without shared memory: 256, unless smaller blocks keep more warps resident.
std::int64_t bestBlockSize(const Multiprocessor &multiprocessor, std::int64_t registersPerThread);
/// The most shared memory that a block of this size can take without displacing another.
std::int64_t freeSharedBytes(const Multiprocessor &multiprocessor, std::int64_t threads);

} // namespace parcc
