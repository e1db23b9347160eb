#include "Footprints.h"

namespace parcc::runtime::mpi {
namespace {

/// What the callback that is running has named.
struct Collector {
  struct Part {
    Vector<Lattice> lattices = {};
    Vector<Range> runs = {};
    std::size_t settled = 0; ///< how many runs were left when they were last joined

    void add(Range run);
    ByteSet take(const ByteSet &within) {
      return unite(std::move(lattices), within) | (ByteSet::of(std::move(runs)) & within);
    }
  };
  const Arrays &arrays;
  Vector<std::array<Part, 2>> parts; ///< the reads and the writes of each array

  Gaps gaps = Gaps::Kept;
  bool onlyCounts = false;
  double narrowGaps = 0;

  explicit Collector(const Arrays &arrays) : arrays(arrays), parts(arrays.all.size()) {}
  void ask(const Callback &callback, const Box *box);
  Footprint take(const ByteSet &within);

  void add(long array, int use, const Array::Row *row, const Lattice &lattice);
  template <class Add> void add(long array, int use, Add add) {
    if ((use & PARCC_LOADS) != 0)
      add(parts[array][0]);
    if ((use & PARCC_STORES) != 0)
      add(parts[array][1]);
  }
};
constinit Collector *collector = nullptr;

/// An inspector names each element, and most of them many times.
void Collector::Part::add(Range run) {
  constexpr std::size_t leastBatch = 1 << 14;
  // The entries of a banded matrix extend a few runs by turns.
  constexpr std::size_t streams = 4;
  for (Range &recent : std::span(runs).last(std::min(runs.size(), streams)))
    if (recent.begin <= run.begin && run.begin <= recent.end) {
      recent.end = std::max(recent.end, run.end);
      return;
    }
  runs.push_back(run);
  if (runs.size() > (2 * settled) + leastBatch) {
    const ByteSet set = ByteSet::of(std::move(runs));
    runs.assign(set.begin(), set.end());
    settled = runs.size();
  }
}

void Collector::ask(const Callback &callback, const Box *box) {
  std::array<long, 2 * mostAxes> ends = {};
  for (std::size_t axis = 0; box && axis < mostAxes; ++axis)
    ends[2 * axis] = (*box)[axis].first, ends[(2 * axis) + 1] = (*box)[axis].last;
  collector = this;
  gaps = callback.gaps;
  callback.function(box ? ends.data() : nullptr, const_cast<long *>(callback.arguments.data()));
  collector = nullptr;
}

void Collector::add(long array, int use, const Array::Row *row, const Lattice &lattice) {
  add(array, use, [&](Part &part) {
    if (lattice.dimensions[0].count == 1)
      part.add(row ? lattice.hull() & row->range : lattice.hull());
    else if (!row)
      part.lattices.push_back(lattice);
    else
      for (const Range run : unite({lattice}, row->range))
        part.add(run);
  });
}

/// An access under a test may point beyond its array, where the test then fails.
Footprint Collector::take(const ByteSet &within) {
  Footprint footprint;
  for (std::size_t array = 0; array < parts.size(); ++array)
    for (const std::size_t use : {0, 1})
      if (Part &part = parts[array][use]; !part.lattices.empty() || !part.runs.empty()) {
        ByteSet &all = use == 0 ? footprint.reads : footprint.writes;
        all = all | (part.take(within) & arrays.all[array].bytes);
      }
  return footprint;
}

} // namespace

Callback::Callback(parcc_callback function, const void *arguments, long bytes)
    : function(function), arguments(static_cast<const long *>(arguments),
                                    static_cast<const long *>(arguments) + (bytes / sizeof(long))) {
}

void Callback::identify(Words &key) const {
  key.push_back(reinterpret_cast<long>(function));
  key.insert(key.end(), arguments.begin(), arguments.end());
}

Footprint footprintOf(const Callback &callback, const Arrays &arrays, std::span<const Box> boxes,
                      const ByteSet &within) {
  Collector own(arrays);
  for (const Box &box : boxes)
    own.ask(callback, &box);
  return own.take(within);
}

ByteSet commonReadsOf(const Callback &callback, const Arrays &arrays) {
  Collector own(arrays);
  own.ask(callback, nullptr);
  return own.take(Range::everything()).reads;
}

double countNarrowGaps(const Callback &callback, const Arrays &arrays, const Box &box) {
  Collector own(arrays);
  own.onlyCounts = true;
  own.ask(callback, nullptr);
  own.ask(callback, &box);
  return own.narrowGaps;
}

} // namespace parcc::runtime::mpi

using namespace parcc::runtime;
using namespace parcc::runtime::mpi;

void parcc_ranks_touch(long array, int use, long entry, long offset, long bytes, long count0,
                       long stride0, long count1, long stride1, long count2, long stride2) {
  const Array &own = collector->arrays.all[array];
  if (use == PARCC_LOADS && own.table < 0 && count0 == 1 && count1 == 1 && count2 == 1)
    return collector->parts[array][0].add({own.base + offset, own.base + offset + bytes});
  const Array::Row *row = own.rowAt(entry);
  if (own.table >= 0 && !row)
    return;
  Lattice lattice{(row ? row->base : own.base) + offset, Address(bytes)};
  Lattice::Dimension *next = lattice.dimensions.data();
  for (const auto &[count, stride] :
       {std::pair(count0, stride0), {count1, stride1}, {count2, stride2}}) {
    lattice.first += Address(count - 1) * Address(std::min(stride, 0L));
    *next++ = {Address(count), Address(std::abs(stride))};
  }
  if (count0 > 1 || count1 > 1 || count2 > 1)
    lattice.normalize();
  if (collector->onlyCounts)
    collector->narrowGaps += lattice.hasNarrowGaps() ? lattice.countRuns() : 0;
  else if (lattice.hasNarrowGaps() &&
           collector->gaps >= (use == PARCC_LOADS ? Gaps::Read : Gaps::Owned))
    collector->add(array, use | PARCC_LOADS, row, lattice.withoutNarrowGaps());
  else
    collector->add(array, use, row, lattice);
}

void parcc_ranks_touch_all(long array, int use) {
  collector->add(array, use, [&](Collector::Part &part) {
    for (const Range run : collector->arrays.all[array].bytes)
      part.add(run);
  });
}
