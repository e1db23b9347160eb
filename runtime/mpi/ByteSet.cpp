#include "ByteSet.h"
#include <tuple>

namespace parcc::runtime::mpi {
namespace {

using Dimension = Lattice::Dimension;

/// Of one point of the dimensions from `level` on.
Address extentOf(const Lattice &lattice, std::size_t level) {
  Address extent = lattice.width;
  for (const Dimension &dimension : std::span(lattice.dimensions).first(level))
    extent += (dimension.count - 1) * dimension.stride;
  return extent;
}

void expand(const Lattice &lattice, std::size_t level, Address first, const ByteSet &within,
            Vector<Range> &runs) {
  const Range hull{first, first + extentOf(lattice, level)};
  if (level == 0)
    runs.push_back(hull);
  else if (const Dimension &outer = lattice.dimensions[level - 1]; within.overlaps(hull))
    for (Address index = 0; index < outer.count; ++index)
      expand(lattice, level - 1, first + (index * outer.stride), within, runs);
}

/// Makes `lattice` the union of both, if that is a lattice too, as for the points of a stencil.
bool absorb(Lattice &lattice, const Lattice &later) {
  const Address distance = later.first - lattice.first;
  if (lattice.dimensions != later.dimensions || distance > lattice.width)
    return false;
  lattice.width = std::max(lattice.width, distance + later.width);
  lattice.normalize();
  return true;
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

void ByteSet::append(Range range) {
  if (range.isEmpty())
    return;
  if (!ranges.empty() && range.begin <= ranges.back().end)
    ranges.back().end = std::max(ranges.back().end, range.end);
  else
    ranges.push_back(range);
}

ByteSet ByteSet::operator|(const ByteSet &other) const {
  Vector<Range> all(count() + other.count());
  std::ranges::merge(ranges, other.ranges, all.begin(), {}, &Range::begin, &Range::begin);
  return of(std::move(all));
}

ByteSet ByteSet::operator&(const ByteSet &other) const {
  if (count() > other.count())
    return other & *this;
  ByteSet common;
  for (const Range range : ranges)
    for (const Range part : other.around(range))
      common.append(range & part);
  return common;
}

ByteSet ByteSet::operator-(const ByteSet &other) const {
  ByteSet rest;
  for (Range range : ranges) {
    for (const Range removed : other.around(range))
      rest.append({std::exchange(range.begin, removed.end), removed.begin});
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

void Lattice::normalize() {
  const auto sort = [&] {
    std::ranges::sort(dimensions, {},
                      [](Dimension each) { return std::pair(each.count == 1, each.stride); });
  };
  sort();
  for (Dimension &dimension : dimensions)
    if (dimension.count == 1 || dimension.stride <= width)
      width += (dimension.count - 1) * dimension.stride, dimension = {};
  sort();
}

Range Lattice::hull() const { return {first, first + extentOf(*this, dimensions.size())}; }

ByteSet unite(Vector<Lattice> lattices, const ByteSet &within) {
  std::erase_if(lattices, [&](const Lattice &each) { return !within.overlaps(each.hull()); });
  std::ranges::sort(lattices, {},
                    [](const Lattice &each) { return std::tie(each.dimensions, each.first); });
  Vector<Range> runs;
  for (auto next = lattices.begin(); next != lattices.end();) {
    Lattice lattice = *next++;
    while (next != lattices.end() && next->first >= lattice.first && absorb(lattice, *next))
      ++next;
    expand(lattice, lattice.dimensions.size(), lattice.first, within, runs);
  }
  return ByteSet::of(std::move(runs)) & within;
}

Vector<Lattice> latticesOf(const ByteSet &set) {
  Vector<Lattice> lattices;
  for (const Range range : set)
    lattices.push_back({range.begin, range.size()});
  // Equal runs at equal distances make a row, and equal rows a plane.
  for (const std::size_t level : {0, 1}) {
    Vector<Lattice> joined;
    for (const Lattice &next : lattices) {
      Lattice *last = joined.empty() ? nullptr : &joined.back();
      const bool isAlike = last && last->width == next.width &&
                           (level == 0 || last->dimensions[0] == next.dimensions[0]);
      Dimension *along = isAlike ? &last->dimensions[level] : nullptr;
      if (along && along->count == 1)
        *along = {2, next.first - last->first};
      else if (along && next.first == last->first + (along->count * along->stride))
        ++along->count;
      else
        joined.push_back(next);
    }
    lattices = std::move(joined);
  }
  return lattices;
}

} // namespace parcc::runtime::mpi
