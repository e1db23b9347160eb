// Guesses what the host will touch after an element that only the device has.
#pragma once
#include "Rows.h"

namespace parcc::runtime {

/// The misses in one array. As a cache's stride prefetcher does, it looks for a constant distance.
struct MissStream {
  Address latest = 0;
  long stride = 0; ///< 0 if there is no guess
  long rows = 0;   ///< that the latest fetch took along the stride; 0 until a miss confirms it
  bool wasBeside = false; ///< the latest miss lay in the same row as the one before
};

class Readahead {
public:
  /// What to fetch for the miss, which is part of the result. The array lies `within` that range.
  Rows around(Range miss, Range within, MissStream &stream);

private:
  unsigned scattered = 0, strided = 0; ///< the misses so far
};

} // namespace parcc::runtime
