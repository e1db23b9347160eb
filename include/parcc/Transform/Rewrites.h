// Changes to a region that its dependences suggest. The result means the same wherever the model's
// assumptions hold, and is analysed anew.
#pragma once
#include "parcc/Analysis/Dependences.h"
#include "parcc/Support/Settings.h"

namespace parcc {

struct Rewritten {
  ir::Region region;
  Transforms transforms = {};
};

/// Gives a prefix sum in place, `a[i] = a[i - 1] + x[i]`, a running scalar.
std::optional<Rewritten> exposeScans(const Dependences &dependences, FloatMode mode);

/// Splits a loop in three if all that it carries starts or ends in one iteration, and lets a scalar
/// accumulate in the element that it ends up in. Failing both, fuses loops. Each may or may not
/// pay.
std::optional<Rewritten> restructure(const Dependences &dependences);

/// For GPUs: repeats the load of a scalar in the inner loops that use it, so that they can be
/// distributed.
std::optional<Rewritten> substituteLoads(const Dependences &dependences);

/// For caches: takes several steps at a time of a nest that updates all rows from a pivot row.
std::optional<Rewritten> blockSteps(const Dependences &dependences);

/// For GPUs: the same nest in two launches for each step, one for the pivot row and one for the
/// rest.
std::optional<Rewritten> peelSteps(const Dependences &dependences);

/// Parts the floating-point products and running sums that only `--fp=fast` regroups from the rest
/// of the region's one loop, which then runs in blocks. Nothing if the rest has little work, unless
/// the loop `isRequired`.
std::optional<Rewritten> isolateRecurrences(const Dependences &dependences, bool isRequired);

} // namespace parcc
