// A device needs a copy of all that `a[index[i]]` may touch. That is the whole allocation where its
// size is known, or else what an inspector finds.
#pragma once
#include "parcc/Analysis/Model.h"

namespace parcc {

/// The program's arrays that the nest uses, and that have no span.
std::vector<ArrayId> unboundedArraysOf(const Model &model);

/// Gives spans to as many of them as it can.
void findExtents(Model &model);

} // namespace parcc
