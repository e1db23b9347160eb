// A wavefront that keeps each iteration of two loops whole:
//
//   for (i …)
//     for (j …) {
//       fill(scratch, a[i - 1][j], a[i][j - 1]);
//       a[i][j] = solve(scratch);
//     }
//
// isl's scheduler finds no band here, as it knows nothing of private variables, and is not asked
// about a large body. Tiles of whole iterations need neither: each thread has its own `scratch`.
#pragma once
#include "parcc/Target/Plan.h"

namespace parcc {

/// A pipeline for threads over the loop and the one inside it; none if either could be parallel.
std::vector<Phase> wavefrontsOf(const Dependences &dependences, const LoopPart &part);

} // namespace parcc
