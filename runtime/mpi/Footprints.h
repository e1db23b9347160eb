// Asks generated code what the boxes of a phase touch.
#pragma once
#include "Arrays.h"
#include "Coherence.h"
#include "Partition.h"
#include "parcc/ranks.h"

namespace parcc::runtime::mpi {

/// What becomes of the narrow gaps between the elements that a footprint names.
enum class Gaps : std::uint8_t {
  Kept,
  Read,  ///< those between loads count as read
  Owned, ///< and those between stores as read and written back
};

struct Callback {
  parcc_callback function = nullptr;
  Words arguments = {};
  Gaps gaps = Gaps::Kept;

  Callback() = default;
  Callback(parcc_callback function, const void *arguments, long bytes);
  /// Adds what tells it from others.
  void identify(Words &key) const;
};

/// Of the bytes `within` that set.
Footprint footprintOf(const Callback &callback, const Arrays &arrays, std::span<const Box> boxes,
                      const ByteSet &within);
ByteSet commonReadsOf(const Callback &callback, const Arrays &arrays);
double countNarrowGaps(const Callback &callback, const Arrays &arrays, const Box &box);

} // namespace parcc::runtime::mpi
