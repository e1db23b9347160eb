// Split tiling of a stencil (Krishnamoorthy and others, 2007), in which all threads start at once.
// For a band of time steps, each thread first computes a trapezoid that needs nothing from its
// neighbours. After a barrier, the threads fill the triangles between:
//
//   time  ^  |   \ 2 /   \ 2 /   |
//         |  | 1  \ /  1  \ /  1 |
//         +---------------------> space
//
// With two space axes that are cut, a block has four such parts.
#include "../Work.h"
#include "Team.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// The first thread has no triangle and waits meanwhile, so one should be a small share of the
/// axis.
constexpr std::int64_t lengthPerTriangle = 8;
/// Even so, fewer steps than this make poor use of the cache.
constexpr std::int64_t leastHeight = 4;
/// Blocks this wide are better cut along one axis alone.
constexpr std::int64_t wideBlock = 64;
/// One step of a tile takes this fraction of the cache, which leaves room for it to move.
constexpr std::int64_t cachePerStep = 4;

/// An axis of space, and this thread's place along it.
struct Split {
  const Axis &axis;
  Expr length; ///< in one time step
  Expr threads = {}, place = {};
  /// The sides of a part in the first step of a band. They move by the mirror's slope.
  Window sides = {makeVar("left_side", Type::I64), makeVar("right_side", Type::I64)};
  // In one band:
  Expr blocks = {}, first = {}, end = {};
  Expr span = {}; ///< how far the sides move, and so how far a triangle reaches into its block

  const ReverseSkew &reverseSkew() const { return axis.reverseSkew.value(); }
};

class TrapezoidWriter {
public:
  TrapezoidWriter(Team &team, const Phase &phase)
      : team(team), lowering(team.lowering), phase(phase), time(makeWindow(phase.axes.front())) {}

  Block run() {
    Block block;
    const std::vector<Range> ranges = rangesOf(lowering, phase, block);
    for (unsigned index = 1; index < phase.sharedAxes; ++index)
      splits.push_back({phase.axes[index],
                        let(block, "length",
                            rowLengthOf(lowering, phase, phase.axes[index], ranges[index].count))});
    arrangeThreads(block);
    const Range &steps = ranges.front();
    const Expr bands = let(block, "bands", ceilDiv(steps.count, let(block, "height", height())));
    width = let(block, "width", tileWidth());
    block.push_back(repeat("band", i64(0), bands, [&](const Var &band) {
      Block each{
          Assign{time.first, steps.first + cutAt(steps.count, band, bands)},
          Assign{time.last, steps.first + cutAt(steps.count, band + i64(1), bands) - i64(1)}};
      Block inhabited;
      Expr exists;
      for (const auto &[index, axis] : llvm::enumerate(llvm::drop_begin(phase.axes))) {
        const Reach reach = reachOf(lowering, phase, axis, time);
        const Window &window = windows.emplace_back(makeWindow(axis));
        exists = reach.exists;
        if (index < splits.size())
          cutBlocks(splits[index], reach, inhabited);
        else
          append(inhabited, {Assign{window.first, reach.first}, Assign{window.last, reach.last}});
      }
      inhabited.push_back(repeat("part", i64(0), i64(std::int64_t{1} << splits.size()),
                                 [&](const Var &part) { return runPart(part); }));
      append(each, when(exists, inhabited));
      return each;
    }));
    return block;
  }

private:
  Team &team;
  Lowering &lowering;
  const Phase &phase;
  Window time;
  std::vector<Split> splits;
  std::vector<Window> windows; ///< of a part, on each axis of space
  Expr width;

  void arrangeThreads(Block &block) {
    Split &outer = splits.front(), &inner = splits.back();
    outer.threads = team.size, outer.place = team.rank;
    if (splits.size() == 1)
      return;
    const Var rows = define(block, "rows", i64(1));
    block.push_back(repeat("divisor", i64(2), team.size + i64(1), [&](const Var &divisor) {
      const Expr isThick =
          either(atMost(divisor * i64(wideBlock), outer.length),
                 atMost(divisor * divisor * inner.length, i64(2) * team.size * outer.length));
      return when(both(equal(team.size % divisor, i64(0)), isThick), {Assign{rows, divisor}});
    }));
    outer.threads = rows;
    inner.threads = let(block, "columns", team.size / rows);
    outer.place = let(block, "row", team.rank / inner.threads);
    inner.place = let(block, "column", team.rank % inner.threads);
  }

  Expr height() const {
    Expr steps = i64(phase.axes.front().strip);
    for (const Split &split : splits) {
      const Expr room = (split.length / split.threads - i64(split.reverseSkew().largestShift())) /
                        i64(split.reverseSkew().slope);
      const Expr brief =
          max(split.length / i64(lengthPerTriangle * split.reverseSkew().slope), i64(leastHeight));
      steps = min(steps, select(equal(split.threads, i64(1)), i64(phase.axes.front().strip),
                                limited(room, i64(1), brief)));
    }
    return steps;
  }

  Expr tileWidth() const {
    const std::int64_t usual = phase.axes[1].strip;
    std::int64_t points = 1;
    for (const Axis &axis : llvm::drop_begin(phase.axes, 2))
      points *= axis.strip;
    std::map<ArrayId, std::int64_t> elementBytes;
    for (const StatementId id : phase.statements)
      for (const Access &access : lowering.model.statements[id].accesses)
        if (access.strides.back() != 0)
          elementBytes[access.array] = sizeOf(access.type);
    std::int64_t bytes = 0;
    for (const std::int64_t each : llvm::make_second_range(elementBytes))
      bytes += each * points;
    return limited(call(Type::I64, "parcc_cache_bytes", {}) /
                       i64(cachePerStep * std::max<std::int64_t>(bytes, 1)),
                   i64(usual / 4), i64(usual * 2));
  }

  /// No triangle is wider than its block. The outer trapezoids have an upright side, and would be
  /// larger than the others if the cuts were not moved back.
  void cutBlocks(Split &split, const Reach &reach, Block &block) const {
    const Expr from = let(block, "from", reach.first), end = let(block, "to", reach.last + i64(1));
    const Expr span = split.span =
        let(block, "span",
            i64(split.reverseSkew().slope) * (Expr(time.last) - time.first) +
                i64(split.reverseSkew().largestShift()));
    const Expr count = let(block, "count", end - from);
    split.blocks = let(block, "blocks", limited(count / (span + i64(1)), i64(1), split.threads));
    const auto cut = [&](const Expr &place) {
      return from - span / i64(4) + cutAt(count, place, split.blocks);
    };
    const Expr next = split.place + i64(1);
    split.first = let(block, "first", max(cut(split.place), from));
    split.end = let(block, "end", select(less(next, split.blocks), cut(next), end));
  }

  /// Each bit of `part` chooses between the trapezoid and the triangle of one axis.
  Block runPart(const Var &part) {
    Block own;
    Expr exists = boolean(true), isOwn = boolean(true);
    for (const auto &[index, split] : llvm::enumerate(splits)) {
      const Expr isTriangle =
          unequal(binary(Op::BitAnd, part, i64(std::int64_t{1} << index)), i64(0));
      const Expr isFirst = equal(split.place, i64(0));
      exists = both(exists, either(negation(isTriangle), less(i64(1), split.blocks)));
      isOwn =
          both(isOwn, both(less(split.place, split.blocks), negation(both(isTriangle, isFirst))));
      append(own,
             {Assign{split.sides.first,
                     select(either(isTriangle, isFirst), split.first - split.span, split.first)},
              Assign{split.sides.last, select(isTriangle, split.first, split.end) - i64(1)},
              Assign{windows[index].first, split.first},
              Assign{windows[index].last, min(split.sides.last + split.span, split.end - i64(1))}});
    }
    append(own, runTiles());
    Block block = when(isOwn, own);
    block.push_back(team.barrier());
    return when(exists, block);
  }

  /// Each tile of the part goes through all steps of the band.
  Block runTiles() {
    std::vector<Window> tiles;
    for (const Axis &axis : llvm::drop_begin(phase.axes))
      tiles.push_back(makeWindow(axis));
    const Window step = makeWindow(phase.axes.front(), true);
    Block code{outlineTile(
        team, phase, {For{step.first, time.first, time.last + i64(1), 1, runStep(step, tiles)}})};
    for (std::size_t index = tiles.size(); index-- > 0;) {
      const Expr size = index == 0 ? width : i64(phase.axes[index + 1].strip);
      const Window &whole = windows[index], &tile = tiles[index];
      code = {repeat("tile", i64(0),
                     ceilDiv(max(Expr(whole.last) - whole.first + i64(1), i64(0)), size),
                     [&](const Var &number) {
                       Block each{Assign{tile.first, whole.first + number * size},
                                  Assign{tile.last, min(tile.first + size - i64(1), whole.last)}};
                       append(each, code);
                       return each;
                     })};
    }
    return code;
  }

  /// isl gets plain boxes: slanted sides would take it seconds.
  Block runStep(const Window &step, const std::vector<Window> &tiles) {
    Block block;
    std::vector<Limit> limits;
    for (const auto &[index, tile] : llvm::enumerate(tiles)) {
      const Axis &axis = phase.axes[index + 1];
      if (index >= splits.size()) {
        limits.push_back({axis.hyperplane, tile});
        continue;
      }
      const Split &split = splits[index];
      std::map<std::int64_t, Hyperplane> byShift;
      for (const auto &[id, shift] : split.reverseSkew().shifts)
        byShift[shift].values.emplace(id, axis.hyperplane.values.at(id));
      const Expr moved =
          let(block, "moved", i64(split.reverseSkew().slope) * (Expr(step.first) - time.first));
      for (const auto &[shift, hyperplane] : byShift) {
        const Window window = makeWindow(axis);
        append(block,
               {Assign{window.first, max(tile.first, split.sides.first + moved + i64(shift))},
                Assign{window.last, min(tile.last, split.sides.last + moved + i64(shift))}});
        limits.push_back({hyperplane, window});
      }
    }
    append(block, writePiece(
                      team, phase, {step},
                      [&](StatementId id) { return lowering.model.statements[id].body; }, limits));
    return block;
  }
};

} // namespace

Block lowerTrapezoids(Team &team, const Phase &phase) { return TrapezoidWriter(team, phase).run(); }

} // namespace parcc::lowering
