#include "Lattice.h"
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

/// Turns neighbouring columns of different heights, as in a triangle, into rectangles that are as
/// wide as can be. Listing the columns' runs would take a step for each element.
class ColumnSweep {
public:
  explicit ColumnSweep(Vector<Lattice> &rectangles) : rectangles(rectangles) {}

  void add(const Lattice &column) {
    const auto [rows, pitch] = column.dimensions[0];
    const Address left = column.first % pitch, top = column.first / pitch, bottom = top + rows;
    if (pitch == stride && left == edge)
      closeOutside(top, bottom);
    else
      close();
    if (open.empty() || top < open.front().top)
      open.insert(open.begin(), {top, open.empty() ? bottom : open.front().top, left});
    if (open.back().bottom < bottom)
      open.push_back({open.back().bottom, bottom, left});
    stride = pitch;
    edge = left + column.width;
  }
  void close() { closeOutside(0, 0); }

private:
  struct Strip {
    Address top, bottom, left;
  };
  Vector<Lattice> &rectangles;
  Vector<Strip> open; ///< from top to bottom, without gaps. All reach to `edge`
  Address stride = 0, edge = 0;

  void closeOutside(Address top, Address bottom) {
    for (Strip &strip : open) {
      emit({strip.top, std::min(strip.bottom, top), strip.left});
      emit({std::max(strip.top, bottom), strip.bottom, strip.left});
      strip = {std::max(strip.top, top), std::min(strip.bottom, bottom), strip.left};
    }
    std::erase_if(open, [](const Strip &strip) { return strip.top >= strip.bottom; });
  }

  void emit(const Strip &strip) {
    if (strip.top < strip.bottom)
      rectangles
          .emplace_back(Lattice{(strip.top * stride) + strip.left,
                                edge - strip.left,
                                {{{strip.bottom - strip.top, stride}}}})
          .normalize();
  }
};

void joinColumns(Vector<Lattice> &lattices) {
  const auto last = std::ranges::partition(lattices, [](const Lattice &each) {
    return each.dimensions[0].count == 1 || each.dimensions[1].count > 1;
  });
  Vector<Lattice> columns(last.begin(), last.end());
  lattices.erase(last.begin(), last.end());
  std::ranges::sort(columns, {}, [](const Lattice &each) {
    return std::pair(each.dimensions[0].stride, each.first % each.dimensions[0].stride);
  });
  ColumnSweep sweep(lattices);
  for (const Lattice &column : columns)
    sweep.add(column);
  sweep.close();
}

} // namespace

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

double Lattice::countRuns() const {
  return double(dimensions[0].count) * double(dimensions[1].count) * double(dimensions[2].count);
}

bool Lattice::hasNarrowGaps() const {
  // Sending so many bytes takes about as long as planning for one more run.
  constexpr Address widestPitch = 256;
  return dimensions[0].count > 1 && dimensions[0].stride <= widestPitch;
}

Lattice Lattice::withoutNarrowGaps() const {
  Lattice filled = *this;
  while (filled.hasNarrowGaps()) {
    filled.width = extentOf(filled, 1);
    filled.dimensions[0] = {};
    filled.normalize();
  }
  return filled;
}

ByteSet unite(Vector<Lattice> lattices, const ByteSet &within) {
  std::erase_if(lattices, [&](const Lattice &each) { return !within.overlaps(each.hull()); });
  for (std::size_t level = 0; level < Lattice().dimensions.size(); ++level)
    joinAlong(lattices, level);
  joinRuns(lattices);
  joinColumns(lattices);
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
