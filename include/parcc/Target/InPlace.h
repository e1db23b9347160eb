// A nest works in place if an array that it only reads is the very same as one that it writes:
//
//   for (i …)
//     w[i] = x[i] + b * y[i];   // called with `w == x`
//
// If every element is loaded before it is stored to, the loads see what they would see in a
// separate array. The plan for separate arrays is then right too, provided it keeps that order.
#pragma once
#include "parcc/Analysis/Aliasing.h"
#include "parcc/Target/Target.h"

namespace parcc {

/// The pairs for `AliasChecks::inPlace`. `written` is the model of the region before any rewrite.
/// Only the plans that run on the host matter, as any other target has a copy of each array.
std::vector<const SharedBase *> findInPlacePairs(const Model &written, const Model &model,
                                                 const AliasChecks &checks,
                                                 llvm::ArrayRef<Plan> plans);

} // namespace parcc
