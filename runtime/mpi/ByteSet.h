// Sets of rank 0's addresses, which name the data on all ranks.
#pragma once
#include "Containers.h"
#include "scopes/Rows.h"
#include <array>

namespace parcc::runtime::mpi {

class ByteSet {
public:
  ByteSet() = default;
  ByteSet(Range range) { append(range); }
  /// The ranges may overlap, and have any order.
  static ByteSet of(Vector<Range> ranges);
  static ByteSet of(const Rows &rows);

  bool operator==(const ByteSet &) const = default;
  ByteSet operator|(const ByteSet &other) const;
  ByteSet operator&(const ByteSet &other) const;
  ByteSet operator-(const ByteSet &other) const;
  /// It may not begin before the last one does.
  void append(Range range);

  bool isEmpty() const { return ranges.empty(); }
  std::size_t bytes() const;
  /// Those of its ranges that overlap this one.
  std::span<const Range> around(Range range) const;
  bool overlaps(Range range) const { return !around(range).empty(); }
  bool overlaps(const ByteSet &other) const { return !(*this & other).isEmpty(); }
  /// In order, each with at most so many bytes.
  Vector<ByteSet> split(std::size_t mostBytes) const;
  /// With the gaps filled that are no wider than this.
  ByteSet bridged(std::size_t gap) const;

  auto begin() const { return ranges.begin(); }
  auto end() const { return ranges.end(); }
  std::size_t count() const { return ranges.size(); }

private:
  Vector<Range> ranges; ///< sorted; no two touch
};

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
};

/// The bytes of the lattices that are also in `within`.
ByteSet unite(Vector<Lattice> lattices, const ByteSet &within);
/// A regular set makes few.
Vector<Lattice> latticesOf(const ByteSet &set);

} // namespace parcc::runtime::mpi
