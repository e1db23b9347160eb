// Writes a sum with several accumulators, which the compiler then keeps in vectors:
//
//   for (i …)           for (i …; i += 16)
//     s += a[i];   to     for (l < 16) lane[l] += a[i + l];
//                       s += the sum of the lanes;
#include "parcc/Transform/Accumulators.h"

#include "Team.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// Enough to hide the latency of an addition, in vectors of any width.
constexpr std::int64_t laneBytes = 128;
/// At -O3, GCC unrolls a loop over 16 lanes whole, and then finds no vectors for their peaks.
constexpr std::int64_t lanesWithPeaks = 32;

/// A sum or product that is spread over an array of lanes.
struct Spread {
  Accumulator accumulator;
  std::optional<Repetition> repetition; ///< if its lanes need a test
  Var peak = {};                        ///< if the whole phase tests the sum instead
  Var lanes = {}, lanePeaks = {};
};

/// Folds the lanes into the first, in a tree.
void foldLanes(Block &block, Fold fold, const Var &lanes, std::int64_t count) {
  for (std::int64_t half = count / 2; half > 0; half /= 2)
    block.push_back(repeat("lane", i64(0), i64(half), [&](const Var &lane) -> Block {
      return {setElement(
          lanes, lane,
          applyFold(fold, elementOf(lanes, lane), elementOf(lanes, Expr(lane) + i64(half))))};
    }));
}

/// Raises the sum's peak to those of its lanes, in a tree.
void foldPeaks(Block &block, const Spread &spread, std::int64_t count) {
  const Var &peaks = spread.lanePeaks;
  for (std::int64_t half = count / 2; half > 0; half /= 2)
    block.push_back(repeat("lane", i64(0), i64(half), [&](const Var &lane) -> Block {
      return {raise(elementOf(peaks, lane), elementOf(peaks, Expr(lane) + i64(half)))};
    }));
  block.push_back(raise(spread.peak, elementOf(peaks)));
}

/// Terms that cancel in the serial order may pile up in different lanes, and overflow or swallow
/// the small ones there. The lanes are then far larger than their sum, which is taken again.
Block conclude(const Spread &spread, std::int64_t count) {
  const auto &[target, fold] = spread.accumulator;
  const Var &lanes = spread.lanes;
  Block block;
  const Stmt accept = assignTo(target, applyFold(fold, target, elementOf(lanes)));
  if (spread.peak)
    foldPeaks(block, spread, count);
  if (!spread.repetition) {
    foldLanes(block, fold, lanes, count);
    block.push_back(accept);
    return block;
  }
  const Var sizes = allocate(block, "sizes", target.type(), count / 2);
  block.push_back(repeat("lane", i64(0), i64(count / 2), [&](const Var &lane) -> Block {
    return {setElement(sizes, lane,
                       magnitudeOf(elementOf(lanes, lane)) +
                           magnitudeOf(elementOf(lanes, Expr(lane) + i64(count / 2))))};
  }));
  foldLanes(block, fold, sizes, count / 2);
  foldLanes(block, fold, lanes, count);
  Block again = spread.repetition->again;
  again.push_back(assignTo(target, spread.repetition->sum));
  block.push_back(If{cancelsLittle(elementOf(sizes), elementOf(lanes)), {accept}, again});
  return block;
}

} // namespace

std::optional<Block> sumInLanes(Team &team, const For &loop, const Peaks &peaks) {
  if (loop.step != 1 || (loop.end - loop.begin).asInteger().value_or(INT64_MAX) < laneBytes / 4)
    return std::nullopt;
  Block block, wide;
  const Expr begin = let(block, "begin", loop.begin), end = let(block, "end", loop.end);
  const Var rest = define(block, "rest", begin);
  const FloatMode mode = team.lowering.settings.floatMode;
  std::vector<Spread> spreads;
  for (const Accumulator &each : accumulatorsOf(loop)) {
    if (!canSpread(each, mode))
      continue;
    if (const auto peak = peaks.find(each.target.var()); peak != peaks.end())
      spreads.push_back({each, std::nullopt, peak->second});
    else if (mode == FloatMode::Fast || !mayCancel(loop.body, each.target))
      spreads.push_back({each, std::nullopt});
    else if (auto again =
                 repeatInOrder({loop.counter, begin, rest, 1, loop.body}, each.target, true))
      spreads.push_back({each, again});
  }
  if (spreads.empty())
    return std::nullopt;
  const bool hasPeaks =
      llvm::any_of(spreads, [](const Spread &each) { return each.peak != nullptr; });
  const std::int64_t count = hasPeaks
                                 ? lanesWithPeaks
                                 : laneBytes / sizeOf(spreads.front().accumulator.target.type()) /
                                       (spreads.size() > 2 ? 2 : 1);

  Expr usesLanes = atMost(team.lanesFrom, end - begin);
  // Adding up many lanes takes longer than a single round of them saves.
  if (constexpr std::int64_t manyLanes = 32; count >= manyLanes)
    usesLanes = both(usesLanes, atMost(i64(2 * count), end - begin));
  for (Spread &spread : spreads) {
    const Accumulator &each = spread.accumulator;
    if (mode != FloatMode::Fast && !spread.repetition && !spread.peak)
      usesLanes = both(usesLanes, leavesRoom(each.target));
    team.lowering.noteRegrouped(nameOf(each));
    spread.lanes = allocate(wide, each.target.is(Op::Read) ? nameOf(each) + "_lanes" : "lanes",
                            each.target.type(), count);
    wide.push_back(repeat("lane", i64(0), i64(count), [&](const Var &lane) -> Block {
      return {setElement(spread.lanes, lane, identityOf(each.fold, each.target.type()))};
    }));
    if (spread.repetition)
      append(wide, spread.repetition->before);
    if (!spread.peak)
      continue;
    spread.lanePeaks = allocate(wide, nameOf(each) + "_peaks", each.target.type(), count);
    wide.push_back(repeat("lane", i64(0), i64(count), [&](const Var &lane) -> Block {
      return {setElement(spread.lanePeaks, lane, constant(each.target.type(), 0))};
    }));
  }
  wide.push_back(Assign{rest, end - (end - begin) % i64(count)});
  wide.push_back(repeat(
      loop.counter->name, begin, rest,
      [&](const Var &base) -> Block {
        return {repeat("lane", i64(0), i64(count), [&](const Var &lane) {
          Block body = loop.body;
          for (const Spread &spread : spreads) {
            const Expr part = elementOf(spread.lanes, lane);
            body = redirect(body, spread.accumulator.target, part);
            if (spread.peak)
              body.push_back(raise(elementOf(spread.lanePeaks, lane), magnitudeOf(part)));
          }
          return substitute(body, {{loop.counter, Expr(base) + lane}});
        })};
      },
      count));
  for (const Spread &spread : spreads)
    append(wide, conclude(spread, count));
  append(block, when(usesLanes, wide));
  block.push_back(For{loop.counter, rest, end, 1, loop.body});
  return block;
}

} // namespace parcc::lowering
