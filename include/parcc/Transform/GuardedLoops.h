// Innermost loops whose speed one branch decides.
//
// Screening suits a search for the best value. Few blocks hold a better one, and vectors tell
// which:
//
//   for (i …)                           for (each block) {
//     if (a[i] < best)            to      for (i in block) hits += a[i] < best;
//       best = a[i], at = i;              if (hits) for (i in block) as before;
//                                       }
//
// A filter needs no branch if it stores every element and moves on only past those that it keeps
// (Ross, "Selection Conditions in Main Memory", 2004):
//
//   for (i …)                           for (i in block) kept[count] = a[i], count += a[i] > 0;
//     if (a[i] > 0)               to    copy kept[0 … count) to out + k;
//       out[k++] = a[i];
#pragma once
#include "parcc/Transform/Relaxation.h"

namespace parcc {

/// A body whose only effects are under one test: temporaries, and then `if (test) { … }`.
struct GuardedBody {
  ir::Block temporaries;
  ir::Expr test;
  ir::Block effects;
};

/// The body, if it is safe to make its test for a whole block with the values from the block's
/// start.
std::optional<GuardedBody> matchSelection(const Model &model, const ir::For &loop);

struct Filter {
  GuardedBody body;
  ir::Var cursor;
  ir::Store store; ///< in terms of the cursor before its step
};
/// The filter, if it is safe and cheap to compute the value of an element that it drops.
std::optional<Filter> matchFilter(const Model &model, const Relaxation &compaction,
                                  const ir::For &loop);

} // namespace parcc
