#include "Filling.h"
#include "Session.h"
#include "Vectors.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

constexpr std::int64_t mostBlocksInYZ = 65535;
constexpr std::size_t gridDimensions = 3;

Expr threadAlong(unsigned dimension) {
  return builtIn("blockIdx", dimension) * builtIn("blockDim", dimension) +
         builtIn("threadIdx", dimension);
}

/// Makes one axis of the third and all further ones, and lets the body find its values from that.
void mergeIntoZ(std::vector<Range> &ranges, std::vector<Window> &windows, Block &body) {
  const std::vector<Range> merged(ranges.rbegin(), ranges.rend() - (gridDimensions - 1));
  const Var z = makeVar("z", Type::I64);
  for (const auto &[window, value] : llvm::zip(llvm::reverse(windows), coordinatesOf(z, merged)))
    body.insert(body.begin(), Assign{window.first, value});
  ranges.resize(gridDimensions);
  windows.resize(gridDimensions);
  ranges.back() = {i64(0), pointsOf(merged)};
  windows.back() = {z, z};
}

} // namespace

Block launchMap(Session &session, const Phase &phase) {
  Lowering &lowering = session.lowering;
  Block block;
  std::vector<Range> ranges = rangesOf(lowering, phase, block);
  std::vector<Window> windows;
  for (const Axis &axis : phase.axes)
    windows.push_back(makeWindow(axis, true));
  Block body = instancesOf(lowering, phase, windows);
  if (ranges.size() > gridDimensions)
    mergeIntoZ(ranges, windows, body);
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
      withEpilogue(lowering, phase, Partials(lowering, phase, false).withScalars(body)), grid,
      threads));
  return block;
}

Block launchVectors(Session &session, const Phase &phase, const Vectorization &vectors) {
  Lowering &lowering = session.lowering;
  Block block, body;
  const Range range = rangesOf(lowering, phase, block).front();
  const Expr pays = both(fillsWithVectors(lowering, vectors, range.count),
                         areAligned(lowering, vectors, range.first));
  const auto launch = [&] {
    const Window window = makeWindow(phase.axes.front(), true);
    const Expr width = i64(vectors.width), whole = range.count / width;
    const Expr thread = let(body, "thread", threadAlong(0));
    append(body,
           when(less(thread, whole),
                inVectors(lowering, vectors, range.first + thread * width, [&](const Expr &point) {
                  Block code{Assign{window.first, point}};
                  append(code, Loops(lowering, phase, {window}).write([&](StatementId id) {
                    return vectors.inVariables(lowering.model.statements[id].body);
                  }));
                  return code;
                })));
    append(body, {Comment{"The points that make no whole vector."},
                  Assign{window.first, range.first + whole * width + thread}});
    append(body, when(atMost(window.first, range.last()), instancesOf(lowering, phase, {window})));
    const Expr threads = i64(blockSizeFor(lowering, body));
    return Block{session.launch(
        "vectors", "A thread for each vector of " + describe(lowering.model, phase) + '.',
        withEpilogue(lowering, phase, Partials(lowering, phase, false).withScalars(body)),
        {ceilDiv(whole, threads)}, {threads})};
  };
  append(block, branch(pays, launch, [&] { return launchMap(session, phase); }));
  return block;
}

} // namespace parcc::lowering
