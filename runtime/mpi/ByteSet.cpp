#include "ByteSet.h"

namespace parcc::runtime::mpi {
namespace {

/// Drops the ranges that end by the address. Sets of rows mostly need to drop just one.
void skipTo(std::span<const Range> &ranges, Address address) {
  if (!ranges.empty() && ranges.front().end <= address)
    ranges = ranges.subspan(1);
  if (!ranges.empty() && ranges.front().end <= address)
    ranges = {std::ranges::upper_bound(ranges, address, {}, &Range::end), ranges.end()};
}

} // namespace

ByteSet ByteSet::of(Vector<Range> ranges) {
  if (!std::ranges::is_sorted(ranges, {}, &Range::begin))
    std::ranges::sort(ranges, {}, &Range::begin);
  ByteSet set;

  for (const Range range : ranges)
    set.append(range);
  return set;
}

ByteSet ByteSet::of(const Rows &rows) {
  ByteSet set;
  rows.forEach([&](Range row) { set.append(row); });
  return set;
}

ByteSet ByteSet::operator|(const ByteSet &other) const {
  if (isEmpty() || other.isEmpty())
    return isEmpty() ? other : *this;
  ByteSet all;
  all.ranges.reserve(std::max(count(), other.count()));
  for (auto left = begin(), right = other.begin(); left != end() || right != other.end();)
    all.append(right == other.end() || (left != end() && left->begin <= right->begin) ? *left++
                                                                                      : *right++);
  return all;
}

ByteSet ByteSet::operator&(const ByteSet &other) const {
  if (count() > other.count())
    return other & *this;
  ByteSet common;
  std::span<const Range> parts = other.ranges;
  for (const Range range : ranges) {
    skipTo(parts, range.begin);
    for (auto part = parts.begin(); part != parts.end() && part->begin < range.end; ++part)
      common.append(range & *part);
  }
  return common;
}

ByteSet ByteSet::operator-(const ByteSet &other) const {
  ByteSet rest;
  std::span<const Range> parts = other.ranges;
  for (Range range : ranges) {
    skipTo(parts, range.begin);
    for (auto part = parts.begin(); part != parts.end() && part->begin < range.end; ++part)
      rest.append({std::exchange(range.begin, part->end), part->begin});
    rest.append(range);
  }
  return rest;
}

std::size_t ByteSet::bytes() const {
  std::size_t total = 0;
  for (const Range range : ranges)
    total += range.size();
  return total;
}

std::span<const Range> ByteSet::around(Range range) const {
  const auto first = std::ranges::upper_bound(ranges, range.begin, {}, &Range::end);
  auto last = first;
  if (!range.isEmpty() && first != end() && first->begin < range.end)
    last = first->end >= range.end
               ? first + 1
               : std::ranges::lower_bound(first, end(), range.end, {}, &Range::begin);
  return {first, last};
}

Vector<ByteSet> ByteSet::split(std::size_t mostBytes) const {
  Vector<ByteSet> parts;
  std::size_t room = 0;
  for (Range range : ranges)
    while (!range.isEmpty()) {
      if (room == 0) {
        parts.emplace_back();
        room = mostBytes;
      }
      const std::size_t taken = std::min(room, range.size());
      parts.back().append({range.begin, range.begin + taken});
      range.begin += taken;
      room -= taken;
    }
  return parts;
}

ByteSet ByteSet::bridged(std::size_t gap) const {
  ByteSet set;
  for (const Range range : ranges)
    set.append(!set.isEmpty() && range.begin - set.ranges.back().end <= gap
                   ? range.hull(set.ranges.back())
                   : range);
  return set;
}

} // namespace parcc::runtime::mpi
