#include "Partition.h"
#include "parcc/ranks.h"
#include <algorithm>
#include <bit>
#include <cmath>

namespace parcc::runtime::mpi {
namespace {

/// So many blocks for each rank even out a triangle, and so many tiles hide the start of a
/// pipeline.
constexpr long cyclesPerRank = 8, tilesPerRank = 8;

/// Of a cut across the last axis, beside one across another. It shortens the rows that the
/// prefetchers follow, and its halo travels element by element.
constexpr double costOfCuttingRows = 1.75;

long cutAt(long count, long part, long parts) {
  __extension__ using Wide = __int128;
  return static_cast<long>(Wide{count} * part / parts);
}

bool isNear(Interval a, Interval b) {
  const long slack = std::min(a.count() / 8, 8L);
  return std::abs(a.first - b.first) <= slack && std::abs(a.last - b.last) <= slack;
}

} // namespace

std::array<int, mostAxes> chooseGrid(std::span<const Axis> axes, int ranks) {
  std::array<int, mostAxes> best = {ranks, 1, 1};
  std::pair<double, double> least(0, INFINITY);
  for (int outer = ranks; outer >= 1 && axes.size() > 1; --outer)
    for (int middle = ranks / outer; middle >= 1 && ranks % outer == 0; --middle) {
      const std::array grid = {outer, middle, ranks / outer / middle};
      if (outer * middle * grid[2] != ranks || (axes.size() == 2 && grid[2] != 1))
        continue;
      double busy = 1, surface = 0;
      for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        busy *= double(std::min<long>(grid[axis], axes[axis].frame.count()));
        surface += (axis + 1 == axes.size() ? costOfCuttingRows : 1) * (grid[axis] - 1) /
                   double(axes[axis].frame.count());
      }
      // A cut further in must gain more than rounding does.
      if (std::pair(-busy, surface * 1.02) < least)
        least = {-busy, surface}, best = grid;
    }
  return best;
}

long finestCutFor(long parts) {
  return 16 * static_cast<long>(std::bit_ceil<unsigned long>(parts));
}

Partition::Partition(int distribution, std::span<const Axis> axes, std::array<int, mostAxes> grid,
                     const Vector<int> &ranksOfGrid)
    : kind(distribution & ~PARCC_IS_CHUNKED), axes(axes.begin(), axes.end()), grid(grid),
      ranksOfGrid(ranksOfGrid) {
  if (kind == PARCC_IN_WAVES || kind == PARCC_IN_CYCLIC_WAVES) {
    rows = grid[0] * (kind == PARCC_IN_WAVES ? 1 : cyclesPerRank);
    columns = std::min(tilesPerRank * grid[0], axes[1].now.count());
    steps = columns + rows - 1;
  }
}

Interval Partition::blockOf(std::size_t axis, long part, long parts) const {
  const auto &[now, frame] = axes[axis];
  const long fine = finestCutFor(parts);
  const auto startOf = [&](long index) {
    return frame.first + cutAt(frame.count(), (index * fine + parts / 2) / parts, fine);
  };
  return {part == 0 ? now.first : std::max(now.first, startOf(part)),
          part == parts - 1 ? now.last : std::min(now.last, startOf(part + 1) - 1)};
}

Vector<Box> Partition::boxesOf(int rank, long step) const {
  if (kind == PARCC_ON_ROOT)
    return Vector<Box>(rank == 0);
  long cell =
      ranksOfGrid[rank] == rank ? rank : std::ranges::find(ranksOfGrid, rank) - ranksOfGrid.begin();
  Vector<Box> boxes;
  if (kind == PARCC_IN_CYCLES) {
    // Every other round is dealt backwards, which evens out work that rises.
    for (long round = 0; round < cyclesPerRank; ++round)
      boxes.push_back({blockOf(0, (round * grid[0]) + (round % 2 == 0 ? cell : grid[0] - 1 - cell),
                               cyclesPerRank * grid[0])});
  } else if (rows != 0) {
    for (long row = cell; row < rows; row += grid[0])
      if (const long column = step - row; column >= 0 && column < columns)
        boxes.push_back({blockOf(0, row, rows), blockOf(1, column, columns)});
  } else {
    Box &box = boxes.emplace_back();
    for (std::size_t axis = axes.size(); axis-- > 0; cell /= grid[axis])
      box[axis] = blockOf(axis, cell % grid[axis], grid[axis]);
  }
  std::erase_if(boxes, [](const Box &box) {
    return std::ranges::any_of(box, [](Interval each) { return each.count() <= 0; });
  });
  return boxes;
}

Vector<Box> Partition::widened(Vector<Box> boxes, long margin) const {
  for (Box &box : boxes)
    for (std::size_t axis = 0; axis < axes.size(); ++axis)
      box[axis] = {std::max(box[axis].first - margin, axes[axis].now.first),
                   std::min(box[axis].last + margin, axes[axis].now.last)};
  return boxes;
}

void Partition::identify(Words &key) const {
  key.insert(key.end(), {kind, std::ssize(axes), grid[0], grid[1]});
  for (const auto &[now, frame] : axes)
    key.insert(key.end(), {now.first, now.last, frame.first, frame.last});
}

void Frames::align(Interval &frame) {
  constexpr std::size_t mostFrames = 64;
  const auto known =
      std::ranges::find_if(recent, [&](Interval each) { return isNear(frame, each); });
  if (known != recent.end())
    frame = *known;
  else
    recent.push_back(frame);
  if (recent.size() > mostFrames)
    recent.erase(recent.begin());
}

std::array<int, mostAxes> Frames::fit(int distribution, std::span<Axis> axes, double work,
                                      int ranks) {
  constexpr double sweepShare = 1.0 / 16;
  const std::array<int, mostAxes> slabs = {ranks, 1, 1};
  if (distribution == PARCC_ON_ROOT)
    return slabs;
  const bool isChunked = (distribution & PARCC_IS_CHUNKED) != 0;
  const bool hasBlocks = (distribution & ~PARCC_IS_CHUNKED) == PARCC_IN_BLOCKS && axes.size() > 1;
  for (Axis &axis : isChunked && !hasBlocks ? std::span<Axis>() : axes)
    align(axis.frame);
  const bool fitsSlabs = axes[0].now.count() >= (isChunked ? ranks : 2L * ranks);
  std::array grid = !hasBlocks || (prefersSlabs && fitsSlabs) ? slabs : chooseGrid(axes, ranks);
  // The blocks of the iterations must consist of whole chunks.
  bool isAligned = hasBlocks;
  for (std::size_t axis = 0; isChunked && axis < axes.size(); ++axis) {
    axes[axis].frame = axes[axis].now;
    isAligned &=
        axis == 0 ? axes[0].now.count() >= grid[0] : axes[axis].now.count() % grid[axis] == 0;
  }
  if (isAligned) {
    workInBlocks = grid == slabs ? workInBlocks : work;
    return grid;
  }
  prefersSlabs |= workInBlocks > 0 && work > sweepShare * workInBlocks;
  return !hasBlocks || fitsSlabs ? slabs : chooseGrid(axes, ranks);
}

} // namespace parcc::runtime::mpi
