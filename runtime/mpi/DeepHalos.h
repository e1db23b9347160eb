// Overlapped tiling in time. Where latency dominates, a rank takes a deep halo, and then computes
// its neighbours' borders itself, one iteration fewer in each step:
//
//   step 1   exchange   . . [ block ] . .
//   step 2                . [ block ] .
//   step 3                  [ block ]
//
// Any margin gives the right result, as a rank always gets what its widened block lacks.
#pragma once
#include "Partition.h"
#include <optional>

namespace parcc::runtime::mpi {

class DeepHalos {
public:
  /// By how many iterations the blocks of the next phase are widened. All ranks call it for every
  /// phase, and get the same. Only a stencil has a radius.
  long marginFor(std::optional<long> radius, std::span<const Axis> axes,
                 std::array<int, mostAxes> grid, double work);

private:
  /// Of the stencils that have followed one another with the same blocks.
  struct Series {
    Box frame = {};
    std::array<int, mostAxes> grid = {};
    long exchanges = 0; ///< that they would have without margins
    double work = 0;
    long margin = 0;
  };
  Series series;

  long stepsPerExchange(long radius) const;
};

} // namespace parcc::runtime::mpi
