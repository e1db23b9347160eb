// Memory that the original loop does not store to may be read-only, or another thread's.
#pragma once
#include "parcc/Analysis/Model.h"

namespace parcc::lowering {

/// Whether each access of the array is known to touch exactly one element, all of one size.
bool hasExactAccesses(const Model &model, ArrayId array);

/// Holds if the region certainly stores to every byte of the array's span.
ir::Expr storesToAll(const Model &model, ArrayId array);

} // namespace parcc::lowering
