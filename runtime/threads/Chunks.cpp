#include "Chunks.h"
#include "common/LeastWork.h"
#include <algorithm>

namespace parcc::runtime {
namespace {

/// In cycles. A claim is cheap beside a short chunk, and the wait for a long one is a millisecond.
constexpr double shortChunk = leastWork, longChunk = 3e6;
/// Each chunk fills in its part, and the caller merges it.
constexpr double cyclesPerPartByte = 8;
constexpr double mostPartBytesPerThread = 4 << 20;
/// Chunks for each thread.
constexpr double fewChunks = 2, usualChunks = 32, chunksForGuess = 48, mostChunks = 512;
constexpr long mostFixedChunks = 4096;
/// The original loop repeats the chunk that stops, so it must be small beside all before it.
constexpr long repeatsPerThread = 4;

long divideUp(long dividend, long divisor) { return (dividend + divisor - 1) / divisor; }

/// For arrays of sums, of which each chunk clears a copy that the caller then adds up.
constexpr long usualCopiesPerThread = 4, mostFixedCopies = 64, cyclesPerCopiedByte = 4,
               mostCopiedBytes = 64 << 20;

long affordableCopies(double cycles, long bytes, long most) {
  const long byWork = static_cast<long>(std::min(cycles, 1e18)) / cyclesPerCopiedByte / bytes;
  return std::max(std::min({byWork, mostCopiedBytes / bytes, most}), 1L);
}

/// It divides integers, so that the rounding mode does not matter.
long leastFixedSize(const parcc_loop &loop) {
  const double cycles = loop.parcc_estimate >= 1 ? std::min(loop.parcc_estimate, shortChunk) : 1;
  return divideUp(static_cast<long>(shortChunk), static_cast<long>(cycles));
}

} // namespace

Chunks::Chunks(long first, long last, long least, long most, long repeats)
    : first(first), last(last), least(std::min(least, most)), most(most), repeats(repeats) {
  long left = last - first;
  for (long size = this->least; size < most && left > 0; size *= 2, ++doublings) {
    const long chunks = std::min(repeats, divideUp(left, size));
    chunkCount += chunks;
    left -= chunks * size;
  }
  if (left > 0)
    chunkCount += divideUp(left, most);
}

long Chunks::start(long chunk) const {
  if (chunk >= chunkCount)
    return last;
  if (!starts.empty())
    return starts[chunk];
  const long level = doublings == 0 ? 0 : std::min(chunk / repeats, doublings);
  const long size = level < doublings ? least << level : most;
  return first + ((least << level) - least) * repeats + (chunk - level * repeats) * size;
}

Chunks Chunks::front(long count) const {
  Chunks some = *this;
  some.last = start(count);
  some.chunkCount = count;
  return some;
}

Chunks chunksForTeam(const parcc_loop &loop, long first, long last, long threads, double cycles,
                     bool isGuess) {
  const double partBytes = loop.parcc_part_bytes;
  const double share = cycles * double(last - first) / double(threads);
  const double leastCycles = shortChunk + cyclesPerPartByte * partBytes;
  double each = isGuess ? chunksForGuess : std::clamp(share / leastCycles, fewChunks, usualChunks);
  each = std::max(each, std::min(share / (longChunk + leastCycles), mostChunks));
  each = std::clamp(mostPartBytesPerThread / (partBytes + 1), 1.0, each);
  // Rounding down leaves a loop of a few heavy iterations with one in each chunk.
  const long size = std::max((last - first) / (static_cast<long>(each) * threads), 1L);
  if (!(loop.parcc_traits & PARCC_MAY_STOP))
    return {first, last, size};
  const double least = isGuess ? 1 : leastCycles / std::max({loop.parcc_estimate, cycles, 1.0});
  return {first, last, std::max(static_cast<long>(least), 1L), size, repeatsPerThread * threads};
}

Chunks chunksForProbe(long trips) { return {0, trips, 1, divideUp(trips, 8), 1}; }

Chunks fixedChunks(const parcc_loop &loop, long first, long trips) {
  if (trips <= mostTripsOfOneChunk(loop))
    return {first, trips, trips};
  return {first, trips, std::max(leastFixedSize(loop), divideUp(trips, mostFixedChunks))};
}

Chunks chunksForSums(long first, long last, long threads, double cycles, long bytes) {
  const long count =
      affordableCopies(cycles * double(last - first), bytes, threads * usualCopiesPerThread);
  return {first, last, divideUp(last - first, count)};
}

/// The size must not depend on `first`, which is where a probe has ended.
Chunks fixedChunksForSums(const parcc_loop &loop, long first, long trips, long bytes) {
  const auto cycles = static_cast<long>(std::clamp(loop.parcc_estimate, 1.0, 1e9));
  const long count =
      affordableCopies(double(cycles * std::min(trips, 1L << 22)), bytes, mostFixedCopies);
  return {first, trips, divideUp(trips, count)};
}

long mostTripsOfOneChunk(const parcc_loop &loop) { return 2 * leastFixedSize(loop) - 1; }

} // namespace parcc::runtime
