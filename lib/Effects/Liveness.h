// Whether what a loop leaves in memory may be read later.
#pragma once
#include "Iteration.h"

namespace parcc::effects {

/// Whether a handler may take an exception that leaves the loop. If none does, the program ends
/// with no destructor run.
bool mayBeCaught(const Iteration &iteration);

/// For a node of the function that holds the loop.
bool isReadAfterThrow(const Iteration &iteration, NodeId image);

/// For a node of the body. Later runs of the same loop do not count.
bool isReadAfterLoop(const Iteration &iteration, NodeId node);

} // namespace parcc::effects
