#include "parcc/Target/Occupancy.h"
#include <algorithm>
#include <array>

namespace parcc {
namespace {

constexpr std::int64_t kibibyte = 1024;
constexpr unsigned usualArch = 80;
/// Each quarter of a multiprocessor holds whole warps, which get registers in lots.
constexpr std::int64_t quarters = 4, registersPerQuarter = 16 * kibibyte, registerLot = 256;
/// What one block may declare.
constexpr std::int64_t mostSharedBytes = 48 * kibibyte;

constexpr std::array<Multiprocessor, 13> multiprocessors = {{
    {70, 2048, 32, 96 * kibibyte},
    {75, 1024, 16, 64 * kibibyte},
    {80, 2048, 32, 164 * kibibyte},
    {86, 1536, 16, 100 * kibibyte},
    {87, 1536, 16, 164 * kibibyte},
    {88, 1536, 16, 100 * kibibyte},
    {89, 1536, 24, 100 * kibibyte},
    {90, 2048, 32, 228 * kibibyte},
    {100, 2048, 32, 228 * kibibyte},
    {103, 2048, 32, 228 * kibibyte},
    {110, 1536, 24, 228 * kibibyte},
    {120, 1536, 24, 100 * kibibyte},
    {121, 1536, 24, 100 * kibibyte},
}};

std::int64_t roundUp(std::int64_t value, std::int64_t lot) { return (value + lot - 1) / lot * lot; }

std::int64_t sharedLot(const Multiprocessor &multiprocessor) {
  return multiprocessor.arch < 80 ? 256 : 128;
}
/// What the system keeps for each block.
std::int64_t reservedBytes(const Multiprocessor &multiprocessor) {
  return multiprocessor.arch < 80 ? 0 : kibibyte;
}

} // namespace

std::span<const Multiprocessor> knownMultiprocessors() { return multiprocessors; }

const Multiprocessor &multiprocessorOf(unsigned arch) {
  const auto *newer =
      std::ranges::upper_bound(multiprocessors, arch ? arch : usualArch, {}, &Multiprocessor::arch);
  return newer == multiprocessors.begin() ? *newer : *std::prev(newer);
}

Occupancy occupancyOf(const Multiprocessor &multiprocessor, const Resources &block) {
  const std::int64_t warps = roundUp(block.threads, warpSize) / warpSize;
  const std::int64_t perWarp = roundUp(block.registersPerThread * warpSize, registerLot);
  const std::int64_t shared =
      roundUp(block.sharedBytes + reservedBytes(multiprocessor), sharedLot(multiprocessor));
  using Limit = std::pair<std::int64_t, std::string_view>;
  const auto [blocks, limitedBy] =
      std::ranges::min({Limit(multiprocessor.threads / warpSize / warps, "threads"),
                        Limit(multiprocessor.blocks, "blocks"),
                        Limit(registersPerQuarter / perWarp * quarters / warps, "registers"),
                        Limit(block.sharedBytes > mostSharedBytes
                                  ? 0
                                  : multiprocessor.sharedBytes / std::max<std::int64_t>(shared, 1),
                              "shared memory")},
                       {}, &Limit::first);
  return {blocks, 100 * blocks * warps * warpSize / multiprocessor.threads, limitedBy};
}

std::int64_t bestBlockSize(const Multiprocessor &multiprocessor, std::int64_t registersPerThread) {
  return std::ranges::max({256, 128, 64}, {}, [&](std::int64_t threads) {
    return occupancyOf(multiprocessor, {threads, registersPerThread, 0}).percent;
  });
}

std::int64_t freeSharedBytes(const Multiprocessor &multiprocessor, std::int64_t threads) {
  const std::int64_t blocks = occupancyOf(multiprocessor, {threads, 1, 0}).blocks,
                     lot = sharedLot(multiprocessor);
  return std::min((multiprocessor.sharedBytes / blocks / lot * lot) - reservedBytes(multiprocessor),
                  mostSharedBytes);
}

} // namespace parcc
