// Finds what gathers read, by running the generated inspectors.
#pragma once
#include "Footprints.h"

namespace parcc::runtime::mpi {

struct Inspector {
  Callback callback;
  long indices;  ///< a bit is set for each array that it reads
  bool isOnRoot; ///< for all ranks, with all of those arrays
};

/// What the gathers of phases read. All ranks learn that of all, and keep it until an index
/// changes.
class Inspections {
public:
  struct Inspection {
    long serial;
    ByteSet indices;
    Vector<ByteSet> reads; ///< of each rank
  };

  /// All ranks call it.
  const Inspection &inspect(std::span<const Inspector> inspectors, const Callback &footprint,
                            const Arrays &arrays, const Partition &partition);
  void forget(const ByteSet &changed);

private:
  Map<Words, Inspection> known;
  long serial = 0;
};

inline Inspections &inspections() { return instanceOf<Inspections>(); }

} // namespace parcc::runtime::mpi
