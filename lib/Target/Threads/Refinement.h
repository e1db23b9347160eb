// Chooses how the threads run the inner loops of a phase. Each way is priced against the plain
// loop.
//
// Unroll-and-jam (Callahan, Cocke and Kennedy, 1988) keeps `y[k]` in a register for several rows:
//
//   for (i …)                          for (i …; i += 4)
//     for (k …)                  to      for (k …)
//       y[k] += a[i][k];                   y[k] += a[i][k], y[k] += a[i + 1][k], …;
//
// A floating-point sum gets several accumulators, which hides the latency of its additions. A
// narrow strip of a matrix is prefetched, as hardware does not prefetch across pages.
// GuardedLoops.h shows screening and branchless compaction.
#pragma once
#include "../Problem.h"

namespace parcc {

void refineInnerLoops(const Problem &problem, Phase &phase, const Edges &edges);

} // namespace parcc
