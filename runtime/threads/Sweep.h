// Runs chunks of a kept body, and merges their parts.
#pragma once
#include "Chunks.h"
#include "Forall.h"
#include "Pool.h"
#include "Stop.h"

namespace parcc::runtime {

struct Swept {
  long end = 0;       ///< of the iterations that are done and merged
  Stop stop;          ///< of the chunk that starts there. Its output is delivered unless it leaves.
  double seconds = 0; ///< of the chunks that the serial loop would have run too
  Effort effort;      ///< has no threads if memory was short, and nothing has run
};

/// The chunks that suit the loop. Those of a floating-point sum depend only on its trips.
Chunks chunksOf(const Body &body, long first, long trips, long threads, double cycles,
                bool isGuess);

/// On a team. These functions leave `errno` and the floating-point flags as the serial loop would.
Swept sweep(const Body &body, const Chunks &chunks, long threads);

/// On the caller, which starts no chunk after so many seconds.
Swept sweepFor(const Body &body, const Chunks &chunks, double seconds);

/// On the caller, with no log and no handlers of its own. The body must need none, or the caller
/// must be in a chunk that has them.
Swept sweepInPlace(const Body &body, const Chunks &chunks);

} // namespace parcc::runtime
