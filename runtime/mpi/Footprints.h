// Asks generated code what the boxes of a phase touch.
#pragma once
#include "Arrays.h"
#include "Coherence.h"
#include "Partition.h"
#include "parcc/ranks.h"

namespace parcc::runtime::mpi {

struct Callback {
  parcc_callback function = nullptr;
  Words arguments = {};

  Callback() = default;
  Callback(parcc_callback function, const void *arguments, long bytes);
  /// Adds what tells it from others.
  void identify(Words &key) const;
};

/// Of the bytes `within` that set.
Footprint footprintOf(const Callback &callback, const Arrays &arrays, std::span<const Box> boxes,
                      const ByteSet &within);
ByteSet commonReadsOf(const Callback &callback, const Arrays &arrays);

/// What the gathers of phases read. Rank 0 finds that for all ranks, and each keeps it until an
/// index changes.
class Inspections {
public:
  struct Inspection {
    long serial;
    ByteSet indices;
    Vector<ByteSet> reads; ///< of each rank
  };

  /// All ranks call it. A bit of `indices` is set for each array that the inspector reads.
  const Inspection &inspect(const Callback &inspector, long indices, const Arrays &arrays,
                            const Partition &partition);
  void forget(const ByteSet &changed);

private:
  Map<Words, Inspection> known;
  long serial = 0;
};

inline Inspections &inspections() { return instanceOf<Inspections>(); }

} // namespace parcc::runtime::mpi
