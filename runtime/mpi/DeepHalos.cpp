#include "DeepHalos.h"
#include "Costs.h"
#include "Network.h"
#include <algorithm>

namespace parcc::runtime::mpi {

long DeepHalos::marginFor(std::optional<long> radius, std::span<const Axis> axes,
                          std::array<int, mostAxes> grid, double work) {
  Box frame = {};
  std::ranges::transform(axes, frame.begin(), &Axis::frame);
  // Any other phase would write to the blocks alone, and so void the margins.
  if (!radius || frame != series.frame || grid != series.grid)
    series = {frame, grid};
  if (!radius)
    return 0;
  series.work += work;
  series.exchanges += *radius > 0;
  series.margin -= *radius;
  if (series.margin < 0)
    series.margin = (stepsPerExchange(*radius) - 1) * *radius;
  return series.margin;
}

/// Doubling the steps halves the latency of each, and widens the mean margin by half of them.
long DeepHalos::stepsPerExchange(long radius) const {
  constexpr long mostSteps = 16;
  const double cycles = series.work / double(series.exchanges) / double(network().size);
  const double seconds = cycles * secondsPerCycle * double(network().size) /
                         double(std::max(network().allThreads, 1L));
  // A block's interior hides the latency already.
  if (cycles >= leastOverlappedWork && seconds > network().latency)
    return 1;
  double sharePerLayer = 0;
  long thinnest = LONG_MAX;
  for (std::size_t axis = 0; axis < mostAxes; ++axis)
    if (const long parts = series.grid[axis]; parts > 1) {
      thinnest = std::min(thinnest, series.frame[axis].count() / parts);
      sharePerLayer += double(std::min(parts - 1, 2L) * parts) / double(series.frame[axis].count());
    }
  const double exchange = secondsPerExchange + network().latency;
  long steps = 1;
  // A series that has been short may end soon.
  while (steps < mostSteps && 4 * steps <= series.exchanges && 2 * steps * radius <= thinnest &&
         exchange > double(steps * steps * radius) * sharePerLayer * seconds)
    steps *= 2;
  return steps;
}

} // namespace parcc::runtime::mpi
