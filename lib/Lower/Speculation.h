#pragma once
#include "Lowering.h"

namespace parcc::lowering {

/// The body of a statement, for a worker that lacks the carried values and so evaluates what the
/// serial loop skips. Arithmetic wraps there, and a `bool` may hold any byte.
Block withHarmlessSpeculation(const Model &model, const Phase &phase, const Block &body);

} // namespace parcc::lowering
