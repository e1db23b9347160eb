// Vectorizes a table of dynamic programming by its anti-diagonals (Wozniak, 1997). A tile keeps its
// cells in a buffer in which each diagonal is a row, and then copies them to the table:
//
//   for (i …)                           for (t …) for (i …)
//     for (j …)                           s[t][i] = f(s[t - 1][i - 1], s[t - 1][i]);
//       d[i][j] = f(d[i - 1][j],    to  for (i …) for (j …)
//                   d[i][j - 1]);         d[i][j] = s[i + j][i];
#pragma once
#include "../Problem.h"

namespace parcc {

/// Changes the tiles of a pipeline to run in that way, if its cells allow it.
void sweepDiagonals(const Model &model, Phase &phase);

} // namespace parcc
