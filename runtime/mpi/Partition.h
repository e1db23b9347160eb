// Cuts the axes of a phase into boxes, and deals those to the ranks.
#pragma once
#include "Containers.h"
#include <array>
#include <span>

namespace parcc::runtime::mpi {

constexpr std::size_t mostAxes = 3;

struct Interval {
  long first = 0, last = 0;

  long count() const { return last - first + 1; }
  bool operator==(const Interval &) const = default;
};
using Box = std::array<Interval, mostAxes>;

struct Axis {
  Interval now;
  Interval frame; ///< which is what is cut, so that the cuts stay where they are
};

/// The ranks along each axis, for the least surface. A cut of the last axis counts more.
std::array<int, mostAxes> chooseGrid(std::span<const Axis> axes, int ranks);
/// Blocks end at multiples of this fraction of an axis, where the chunks of a reduction end too.
long finestCutFor(long parts);

class Partition {
public:
  /// `distribution` is one of `PARCC_ON_ROOT` and the like.
  Partition(int distribution, std::span<const Axis> axes, std::array<int, mostAxes> grid,
            const Vector<int> &ranksOfGrid);

  /// A pipeline has many, each with its exchange.
  long countSteps() const { return steps; }
  Vector<Box> boxesOf(int rank, long step) const;
  /// With so many more iterations on each side, where there are any.
  Vector<Box> widened(Vector<Box> boxes, long margin) const;
  /// Adds what tells it from others.
  void identify(Words &key) const;

private:
  int kind;
  Vector<Axis> axes;
  std::array<int, mostAxes> grid;
  const Vector<int> &ranksOfGrid;
  long steps = 1, rows = 0, columns = 0; ///< of a pipeline's tiles

  Interval blockOf(std::size_t axis, long part, long parts) const;
};

/// Remembers the frames of earlier phases. One with nearly the same axes takes the same frame, so
/// that the arrays of both are aligned.
class Frames {
public:
  /// Sets the frames of the axes, and returns the grid.
  std::array<int, mostAxes> fit(int distribution, std::span<Axis> axes, double work, int ranks);

private:
  Vector<Interval> recent;
  double workInBlocks = 0; ///< of the latest phase that was cut along an inner axis
  /// A loop with one axis has swept arrays that were cut along several, which moves most of them.
  bool prefersSlabs = false;

  void align(Interval &frame);
};

} // namespace parcc::runtime::mpi
