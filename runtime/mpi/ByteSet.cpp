#include "ByteSet.h"
#include <functional>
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

/// Sorts the lattices by kind and then by address. `absorb` may widen one by the next of its kind.
template <class Kind, class Absorb>
void join(Vector<Lattice> &lattices, Kind kindOf, Absorb absorb) {
  std::ranges::sort(lattices, {},
                    [&](const Lattice &each) { return std::pair(kindOf(each), each.first); });
  Vector<Lattice> joined;
  for (const Lattice &next : lattices)
    if (joined.empty() || kindOf(joined.back()) != kindOf(next) || !absorb(joined.back(), next))
      joined.push_back(next);
  lattices = std::move(joined);
}

/// Those that differ only in their part of one dimension, as the rows of a triangle may.
void joinAlong(Vector<Lattice> &lattices, std::size_t level) {
  const auto kindOf = [&](Lattice each) {
    Dimension &along = each.dimensions[level];
    along.count = 0;
    return std::tuple(each.width, each.dimensions,
                      along.stride ? each.first % along.stride : each.first);
  };
  join(lattices, kindOf, [&](Lattice &lattice, const Lattice &next) {
    Dimension &along = lattice.dimensions[level];
    const Address steps = along.stride ? (next.first - lattice.first) / along.stride : 0;
    if (steps > along.count)
      return false;
    along.count = std::max(along.count, steps + next.dimensions[level].count);
    return true;
  });
}

/// Those whose runs touch, as for the fields of a struct.
void joinRuns(Vector<Lattice> &lattices) {
  join(lattices, std::mem_fn(&Lattice::dimensions), [](Lattice &lattice, const Lattice &next) {
    const Address distance = next.first - lattice.first;
    if (distance > lattice.width)
      return false;
    lattice.width = std::max(lattice.width, distance + next.width);
    return true;
  });
  for (Lattice &lattice : lattices)
    lattice.normalize();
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
  for (std::size_t level = 0; level < Lattice().dimensions.size(); ++level)
    joinAlong(lattices, level);
  joinRuns(lattices);
  // Each is in order already, so they are merged in pairs, and not sorted.
  Vector<ByteSet> sets;
  for (const Lattice &lattice : lattices) {
    Vector<Range> runs;
    expand(lattice, lattice.dimensions.size(), lattice.first, within, runs);
    sets.push_back(ByteSet::of(std::move(runs)));
  }
  for (std::size_t apart = 1; apart < sets.size(); apart *= 2)
    for (std::size_t left = 0; left + apart < sets.size(); left += 2 * apart)
      sets[left] = sets[left] | std::exchange(sets[left + apart], {});
  return sets.empty() ? ByteSet() : sets.front() & within;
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
