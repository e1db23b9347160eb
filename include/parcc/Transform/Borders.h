// Finds the middle of a loop, in which its tests of the border all go one way:
//
//   for (x = 0; x < n; x++)                         for (x = 1; x < n - 1; x++)
//     b[x] = a[max(x - 1, 0)] + a[(x + 1) % n];       b[x] = a[x - 1] + a[x + 1];
//
// The tests may hold terms that isl cannot, such as a quotient that the loop does not change.
#pragma once
#include "parcc/IR/Stmt.h"

namespace parcc {

struct Interior {
  /// `I64`s that may be evaluated before the loop. The range may be empty, or reach past the loop.
  ir::Expr begin, end;
  ir::Block body; ///< means the same as the loop's, within that range
};

/// Nothing unless the loop counts an `I64` by ones, and has such a test.
std::optional<Interior> findInterior(const ir::For &loop);

} // namespace parcc
