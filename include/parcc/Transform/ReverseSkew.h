#pragma once
#include "parcc/Transform/Schedule.h"

namespace parcc {

/// A stencil's space loop skewed the other way, as `t - i` is to `t + i`. No edge goes backwards in
/// either, so together they bound tiles that do not depend on their neighbours.
struct ReverseSkew {
  /// Its value is `slope * time - skewed + shift`.
  std::int64_t slope;
  std::map<StatementId, std::int64_t> shifts; ///< none is negative

  Hyperplane hyperplaneFor(const Hyperplane &time, const Hyperplane &skewed) const;
  std::int64_t largestShift() const;
};

/// Nothing if an edge reaches far along `skewed`, or moves along it within one time step.
std::optional<ReverseSkew> reverseSkewOf(const Hyperplane &time, const Hyperplane &skewed,
                                         const Edges &edges);

} // namespace parcc
