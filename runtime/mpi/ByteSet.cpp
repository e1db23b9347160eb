#include "ByteSet.h"

namespace parcc::runtime::mpi {
namespace {

/// Takes off the ranges that end by the address. In sets of rows, that is mostly one or none.
std::span<const Range> takeBefore(std::span<const Range> &ranges, Address address) {
  std::size_t count = 0;
  while (count < std::min<std::size_t>(ranges.size(), 3) && ranges[count].end <= address)
    ++count;
  if (count == 3)
    count = std::ranges::upper_bound(ranges, address, {}, &Range::end) - ranges.begin();
  return std::exchange(ranges, ranges.subspan(count)).first(count);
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

void ByteSet::appendAll(std::span<const Range> more) {
  for (; !more.empty() && !isEmpty() && more.front().begin <= ranges.back().end;
       more = more.subspan(1))
    append(more.front());
  if (more.size() == 1)
    ranges.push_back(more.front());
  else
    ranges.insert(ranges.end(), more.begin(), more.end());
}

ByteSet ByteSet::operator|(const ByteSet &other) const {
  if (count() < other.count())
    return other | *this;
  ByteSet all;
  all.ranges.reserve(count() + other.count());
  std::span<const Range> rest = ranges;
  for (const Range range : other) {
    all.appendAll(takeBefore(rest, range.begin));
    if (!rest.empty() && rest.front().begin < range.begin)
      all.append(rest.front());
    all.append(range);
  }
  all.appendAll(rest);
  return all;
}

ByteSet ByteSet::operator&(const ByteSet &other) const {
  if (count() > other.count())
    return other & *this;
  ByteSet common;
  std::span<const Range> parts = other.ranges;
  for (const Range range : ranges) {
    takeBefore(parts, range.begin);
    for (auto part = parts.begin(); part != parts.end() && part->begin < range.end; ++part)
      common.append(range & *part);
  }
  return common;
}

ByteSet ByteSet::operator-(const ByteSet &other) const {
  ByteSet rest;
  std::span<const Range> own = ranges, parts = other.ranges;
  for (; !own.empty(); own = own.subspan(1)) {
    takeBefore(parts, own.front().begin);
    rest.appendAll(takeBefore(own, parts.empty() ? Range::everything().end : parts.front().begin));
    if (own.empty())
      break;
    Range range = own.front();
    takeBefore(parts, range.begin);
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
