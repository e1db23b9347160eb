// Sets of rank 0's addresses, which name the data on all ranks.
#pragma once
#include "Containers.h"
#include "scopes/Rows.h"
#include <algorithm>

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
  void append(Range range) {
    if (range.isEmpty())
      return;
    if (!ranges.empty() && range.begin <= ranges.back().end)
      ranges.back().end = std::max(ranges.back().end, range.end);
    else
      ranges.push_back(range);
  }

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

  /// A part of another set.
  void appendAll(std::span<const Range> more);
};

} // namespace parcc::runtime::mpi
