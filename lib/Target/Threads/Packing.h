// Outer-loop vectorization needs the operands of a strip side by side. Those that lie apart, and
// are read many times, are copied first:
//
//   for (i in strip)                          for (i in strip) for (j …) packed[j][i] = x[i][j];
//     for (c …) for (j …)             to      for (c …) for (j …)
//       s += f(x[i][j], y[c][j]);               for (i in strip) s[i] += f(packed[j][i], y[c][j]);
#pragma once
#include "../Problem.h"

namespace parcc {

/// The phase with the operands of its one strip packed. Nothing if none gains from that.
std::optional<Phase> withPackedOperands(const Model &model, const Chain &chain, Phase phase);

bool isPacked(const Phase &phase, const Access &access);

} // namespace parcc
