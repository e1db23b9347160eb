// Regular sets of bytes, as footprints name them and messages describe them.
#pragma once
#include "ByteSet.h"
#include <array>

namespace parcc::runtime::mpi {

/// Runs of `width` bytes at the points of a grid.
struct Lattice {
  struct Dimension {
    Address count = 1, stride = 0;
    auto operator<=>(const Dimension &) const = default;
  };
  Address first = 0, width = 0;
  std::array<Dimension, 3> dimensions = {}; ///< by rising stride, and those of one point last

  /// Sorts the dimensions, and joins those whose runs touch.
  void normalize();
  Range hull() const;
  double countRuns() const;
  bool hasNarrowGaps() const;
  Lattice withoutNarrowGaps() const;
};

/// The bytes of the lattices that are also in `within`.
ByteSet unite(Vector<Lattice> lattices, const ByteSet &within);
/// A regular set makes few.
Vector<Lattice> latticesOf(const ByteSet &set);

} // namespace parcc::runtime::mpi
