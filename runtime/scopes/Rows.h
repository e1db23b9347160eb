#pragma once
#include "Range.h"

namespace parcc::runtime {

/// The bytes of a range that lie in rows of one width, at equal distances: a column of a matrix, a
/// block of it, or a diagonal.
class Rows {
public:
  /// One row.
  Rows(Range all = {}) : hull(all) {}
  /// A row starts at `first`. All of the range is taken if the gaps are not worth leaving out.
  Rows(Range within, Address first, long width, long pitch) : hull(within) {
    if (within == Range::everything() || !areApart(width, pitch))
      return;
    this->width = width;
    this->pitch = pitch;
    phase = first % pitch;
  }

  /// The arguments are offsets from `base`. A `first` that wraps says nothing.
  static Rows from(const void *base, long low, long high, long first, long width, long pitch) {
    const Range hull = Range::from(base, low, high);
    Address start = 0;
    return parcc_locate(base, first, &start) ? Rows(hull, start, width, pitch) : Rows(hull);
  }

  static bool areApart(long width, long pitch) {
    constexpr long narrowestGap = 64, widestPitch = LONG_MAX / 4;
    return width > 0 && pitch > width && pitch <= widestPitch &&
           pitch - width >= std::max(width, narrowestGap);
  }

  Rows operator&(Range range) const {
    Rows part = *this;
    part.hull = hull & range;
    return part;
  }
  bool hasGaps() const { return pitch != 0; }
  std::size_t bytes() const {
    return hull.isEmpty() ? 0
           : hasGaps()    ? bytesBelow(hull.end) - bytesBelow(hull.begin)
                          : hull.size();
  }

  /// In ascending order. None is empty.
  template <class Visit> void forEach(Visit visit) const {
    if (!hasGaps() && !hull.isEmpty())
      visit(hull);
    for (Range rest = hull; hasGaps() && !rest.isEmpty();) {
      const Address offset = (rest.begin + pitch - phase) % pitch;
      if (offset < width)
        visit(rest & Range{rest.begin, rest.begin + width - offset});
      rest.begin += pitch - offset;
    }
  }

  Range hull;

private:
  Address width = 0, pitch = 0;
  Address phase = 0; ///< the start of each row, modulo the pitch

  std::size_t bytesBelow(Address end) const {
    const Address shifted = end + pitch - phase;
    return (shifted / pitch * width) + std::min(shifted % pitch, width);
  }
};

} // namespace parcc::runtime
