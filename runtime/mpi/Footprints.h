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

} // namespace parcc::runtime::mpi
