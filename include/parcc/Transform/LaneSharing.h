// Whether the lanes of a warp can take the iterations of an innermost loop in turn:
//
//   for (k = 0; k < n; k++)          for (k = lane; k < n; k += 32)
//     sum += a[i][k] * x[k];   to      part += a[i][k] * x[k];
//                                    sum += the parts of all lanes;
#pragma once
#include "parcc/Transform/Accumulators.h"
#include "parcc/Transform/Schedule.h"

namespace parcc {

/// What the dependences say of the memory that a loop writes.
enum class Carries : std::uint8_t { Nothing, Updates, Anything };
Carries carriedBy(const ScheduleTree &loop);

/// What the lanes must merge after the loop.
struct LaneSharing {
  ir::Block body; ///< with `if (c) v = x;` as `v = c ? x : v`
  /// Each `best = best < x ? x : best`, by its variable and its comparison.
  std::vector<std::pair<ir::Var, ir::Expr>> selections = {};
  std::vector<Accumulator> accumulators = {};
};

/// `whole` is all the code of the worker, which holds the loop. Nothing if the lanes cannot share
/// it.
std::optional<LaneSharing> shareAmongLanes(const Model &model, FloatMode mode, const ir::For &loop,
                                           Carries carries, const ir::Block &whole);

} // namespace parcc
