// A nest works in place if an array that it only reads is the very same as one that it writes:
//
//   for (i …)
//     w[i] = x[i] + b * y[i];   // called with `w == x`
//
// If every element is loaded before it is stored to, the loads see what they would see in a
// separate array. The plan for separate arrays is then right too, provided it keeps that order.
#pragma once
#include "parcc/Analysis/Aliasing.h"
#include "parcc/Target/Plan.h"

namespace parcc {

/// The pairs for `AliasChecks::inPlace`. `written` is the model of the region before any rewrite.
/// A GPU has a copy of each array, so only a plan for threads matters; `onThreads` may be null.
std::vector<const SharedBase *> findInPlacePairs(const Model &written, const Model &model,
                                                 const AliasChecks &checks, const Plan *onThreads);

} // namespace parcc
