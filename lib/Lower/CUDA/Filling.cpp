#include "Filling.h"
#include "../Work.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

constexpr std::int64_t largeCount = std::int64_t{1} << 30;
/// With a quarter of the threads that fill it, each multiprocessor still has a block.
constexpr std::int64_t tolerableShortfall = 4;
/// Below this, the shuffles of a whole warp cost more than its share of the loop.
constexpr std::int64_t shortRow = 64;
/// A second launch pays only for a loop of so many trips, and for so many times the threads.
constexpr std::int64_t leastSplitTrips = 256, leastSplitGain = 4;
/// One thread merges all slices of its point.
constexpr std::int64_t leastSliceTrips = 16, mostSlices = 2048;

Expr areTooFew(const Lowering &lowering, const Expr &threads) {
  return less(threads, i64(fillingThreadsOf(lowering) / tolerableShortfall));
}

} // namespace

std::int64_t fillingThreadsOf(const Lowering &lowering) {
  const GpuCosts &gpu = lowering.settings.machine.gpu;
  return gpu.multiprocessors * gpu.fillingThreads;
}

Expr cappedProduct(const std::vector<Expr> &counts) {
  Expr product = min(counts.front(), i64(largeCount));
  for (const Expr &count : llvm::drop_begin(counts))
    product = min(product * min(count, i64(largeCount)), i64(largeCount));
  return product;
}

std::vector<Expr> countsOf(const std::vector<Range> &ranges) {
  const auto counts = llvm::map_range(ranges, std::mem_fn(&Range::count));
  return {counts.begin(), counts.end()};
}

Expr lanesFor(const Lowering &lowering, const WarpKernel &kernel, const Expr &points,
              unsigned depth) {
  const Expr few = i64(WarpKernel::fewLanes), warp = i64(warpSize),
             block = i64(WarpKernel::blockLanes);
  Expr trips = i64(0);
  for (const LoopIndex loop : kernel.loops)
    if (const Expr own = tripsOf(lowering, loop, depth); !contains(trips, own))
      trips = trips.asInteger() == 0 ? own : max(trips, own);
  const Expr fewWillDo =
      both(less(trips, i64(shortRow)), negation(areTooFew(lowering, points * few)));
  const Expr many =
      select(both(atMost(block, trips), areTooFew(lowering, points * warp)), block, warp);
  if (kernel.sharesDataLoop)
    return select(fewWillDo, few, warp);
  return select(less(trips, i64(lowering.settings.machine.gpu.leastWarpTrips)), i64(1),
                select(either(less(trips, i64(warpSize / 2)), fewWillDo), few, many));
}

Expr registerTileFor(const Lowering &lowering, const ContractionKernel &kernel,
                     const std::vector<Expr> &counts) {
  Expr choice = i64(kernel.leastEach);
  for (std::int64_t each = 2 * kernel.leastEach; each <= kernel.each; each *= 2) {
    const Expr tile = i64(each * ContractionKernel::side);
    std::vector<Expr> tiles = counts;
    for (Expr &count : llvm::MutableArrayRef(tiles).take_front(2))
      count = ceilDiv(count, tile);
    // In a batch of small products, most of a large tile would be padding.
    const Expr isMostlyUsed = less(tile / i64(2), min(counts[0], counts[1]));
    choice = select(both(isMostlyUsed, atMost(i64(lowering.settings.machine.gpu.multiprocessors),
                                              cappedProduct(tiles))),
                    i64(each), choice);
  }
  return choice;
}

Expr fillsWithVectors(const Lowering &lowering, const Vectorization &vectors, const Expr &points) {
  return atMost(i64(fillingThreadsOf(lowering) * vectors.width), points);
}

Slicing slicingFor(const Lowering &lowering, const Phase &phase, const Expr &points,
                   unsigned depth) {
  const Expr trips = tripsOf(lowering, phase.split.value().loop, depth);
  const Expr slices = min(min(trips / i64(leastSliceTrips), i64(mostSlices)),
                          i64(fillingThreadsOf(lowering)) / points);
  const auto *warps = std::get_if<WarpKernel>(&phase.kernel.value());
  const Expr lanes = warps ? lanesFor(lowering, *warps, points, depth) : i64(1);
  return {slices,
          both(atMost(i64(leastSplitTrips), trips), atMost(lanes * i64(leastSplitGain), slices))};
}

Block branch(const Expr &condition, llvm::function_ref<Block()> then,
             llvm::function_ref<Block()> otherwise) {
  if (const std::optional<std::int64_t> known = condition.asInteger())
    return *known != 0 ? then() : otherwise();
  return {If{condition, then(), otherwise()}};
}

Block branchOn(const Expr &choice, llvm::function_ref<Block(std::int64_t)> code) {
  if (!choice.is(Op::Select))
    return code(choice.asInteger().value());
  return {If{choice[0], branchOn(choice[1], code), branchOn(choice[2], code)}};
}

} // namespace parcc::lowering
