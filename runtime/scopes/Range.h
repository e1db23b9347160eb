#pragma once
#include "parcc/runtime.h"
#include <algorithm>
#include <climits>
#include <cstdint>
#include <span>

namespace parcc::runtime {

using Address = std::uintptr_t;

/// Of the widest access that a kernel makes.
constexpr Address vectorBytes = 16;

/// Addresses of the host.
struct Range {
  Address begin = 0, end = 0;

  /// Everything, if a bound is unknown or wraps.
  static Range from(const void *base, long low, long high) {
    Range range;
    const bool isBounded = parcc_locate(base, low, &range.begin) &&
                           parcc_locate(base, high, &range.end) &&
                           range.end - range.begin <= LONG_MAX / 2;
    return low >= high ? Range() : isBounded ? range : everything();
  }
  static Range at(const volatile void *object, std::size_t bytes) {
    return {PARCC_ADDRESS(object), PARCC_ADDRESS(object) + bytes};
  }
  static Range everything() { return {0, UINTPTR_MAX}; }

  bool operator==(const Range &) const = default;
  bool isEmpty() const { return begin >= end; }
  std::size_t size() const { return end - begin; }
  char *data() const { return reinterpret_cast<char *>(begin); }
  Range operator&(Range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  bool overlaps(Range other) const { return !(*this & other).isEmpty(); }
  bool holds(Range other) const { return begin <= other.begin && other.end <= end; }
  Range hull(Range other) const { return {std::min(begin, other.begin), std::max(end, other.end)}; }
  /// Outwards.
  Range roundedTo(Address unit) const {
    return {begin / unit * unit, (end + unit - 1) / unit * unit};
  }
};

/// Of items whose `range`s are sorted and disjoint, those that overlap another.
template <class Items> auto overlapping(Items &items, Range range) {
  const auto first = std::partition_point(
      items.begin(), items.end(), [&](const auto &item) { return item.range.end <= range.begin; });
  return std::span(first, std::partition_point(first, items.end(), [&](const auto &item) {
                     return !range.isEmpty() && item.range.begin < range.end;
                   }));
}

} // namespace parcc::runtime
