#include "Session.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

constexpr std::int64_t mostBlocksInYZ = 65535;

Expr threadAlong(unsigned dimension) {
  return builtIn("blockIdx", dimension) * builtIn("blockDim", dimension) +
         builtIn("threadIdx", dimension);
}

Block instancesOf(Lowering &lowering, const Phase &phase, const std::vector<Window> &windows) {
  return Loops(lowering, phase, windows).write([&](StatementId id) {
    return lowering.model.statements[id].body;
  });
}

} // namespace

Block launchMap(Session &session, const Phase &whole) {
  // A contraction may have more axes than a grid has dimensions.
  Phase phase = whole;
  phase.axes.resize(std::min<std::size_t>(phase.axes.size(), 3));
  Lowering &lowering = session.lowering;
  Block block;
  const std::vector<Range> ranges = rangesOf(lowering, phase, block);
  std::vector<Window> windows;
  for (const Axis &axis : phase.axes)
    windows.push_back(makeWindow(axis, true));
  Block body = instancesOf(lowering, phase, windows);
  const std::int64_t blockThreads = blockSizeFor(lowering, body);
  std::vector<Expr> grid, threads;
  for (const auto &[dimension, range, window] : llvm::enumerate(ranges, windows)) {
    threads.push_back(i64(ranges.size() == 1 ? blockThreads
                          : dimension == 0   ? warpSize
                          : dimension == 1   ? blockThreads / warpSize
                                             : 1));
    grid.push_back(ceilDiv(range.count, threads.back()));
    const Expr isInside = less(window.first, range.first + range.count);
    if (ranges.size() == 1) {
      body = withBroadcasts(lowering, {window.first, isInside, builtIn("threadIdx"), blockThreads},
                            body);
    } else if (dimension == 0 || grid.back().asInteger().value_or(INT64_MAX) <= mostBlocksInYZ) {
      body = when(isInside, body);
    } else {
      grid.back() = min(grid.back(), i64(mostBlocksInYZ));
      body.push_back(Assign{window.first, window.first + builtIn("gridDim", dimension) *
                                                             builtIn("blockDim", dimension)});
      body = {repeatWhile(isInside, body)};
    }
    body.insert(body.begin(), Assign{window.first, range.first + threadAlong(dimension)});
  }
  block.push_back(session.launch(
      "kernel", "A thread for each iteration of " + describe(lowering.model, phase) + '.',
      Partials(lowering, phase, false).withScalars(body), grid, threads));
  return block;
}

Block launchWavefront(Session &session, const Phase &phase) {
  Lowering &lowering = session.lowering;
  Block block;
  const std::vector<Range> ranges = rangesOf(lowering, phase, block);
  const std::vector<Window> windows{makeWindow(phase.axes[0]), makeWindow(phase.axes[1])};
  const Expr rows = let(block, "rows", ceilDiv(ranges[0].count, i64(phase.axes[0].strip)));
  const Expr columns = let(block, "columns", ceilDiv(ranges[1].count, i64(phase.axes[1].strip)));
  block.push_back(repeat("diagonal", i64(0), rows + columns - i64(1), [&](const Var &diagonal) {
    Block each, body, tile;
    const Expr firstRow = let(each, "first_row", max(diagonal - columns + i64(1), i64(0)));
    const Expr endRow = let(each, "end_row", min(diagonal + i64(1), rows));
    const Expr row = let(body, "row", firstRow + threadAlong(0));
    for (const auto &[axis, range, window, index] :
         llvm::zip(phase.axes, ranges, windows, std::array{row, diagonal - row})) {
      tile.push_back(Assign{window.first, range.first + index * i64(axis.strip)});
      tile.push_back(Assign{window.last, min(window.first + i64(axis.strip - 1), range.last())});
    }
    append(tile,
           Partials(lowering, phase, false).withScalars(instancesOf(lowering, phase, windows)));
    append(body, when(less(row, endRow), tile));
    each.push_back(session.launch(
        "diagonal",
        "A thread for each tile on one diagonal of " + describe(lowering.model, phase) + '.', body,
        {ceilDiv(endRow - firstRow, i64(warpSize))}, {i64(warpSize)}));
    return each;
  }));
  return block;
}

} // namespace parcc::lowering
