#include "mpi/Message.h"
#include <gtest/gtest.h>
#include <random>
#include <set>

using namespace parcc::runtime;
using namespace parcc::runtime::mpi;

void parcc::runtime::mpi::fail(const char *) { std::abort(); }

namespace {

std::set<Address> bytesOf(const ByteSet &set) {
  std::set<Address> bytes;
  for (const Range range : set)
    for (Address byte = range.begin; byte < range.end; ++byte)
      bytes.insert(byte);
  return bytes;
}

TEST(ByteSet, UnitesLatticesExactly) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    std::minstd_rand random(seed + 1);
    const auto below = [&](Address bound) { return random() % bound; };
    const Range within{below(40), 100 + below(400)};
    Vector<Lattice> lattices;
    std::set<Address> expected;
    for (Address count = below(6) + 1; count > 0; --count) {
      Lattice lattice{4 * below(12),
                      4 + (4 * below(2)),
                      {{{1 + below(3), 12}, {1 + below(3), 48 * below(2)}, {1 + below(2), 100}}}};
      const auto [x, y, z] = lattice.dimensions;
      for (Address point = 0; point < x.count * y.count * z.count; ++point) {
        const Address first = lattice.first + (point % x.count * x.stride) +
                              (point / x.count % y.count * y.stride) +
                              (point / x.count / y.count * z.stride);
        expected.merge(bytesOf(Range{first, first + lattice.width} & within));
      }
      lattice.normalize();
      lattices.push_back(lattice);
    }
    const ByteSet all = unite(lattices, within);
    ASSERT_EQ(bytesOf(all), expected) << seed;
    Writer out;
    out.putSet(all);
    ASSERT_TRUE(Reader{out.bytes.data()}.takeSet() == all) << seed;
  }
}

TEST(ByteSet, UnitesColumnsOfAnyHeights) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    std::minstd_rand random(seed + 1);
    const auto below = [&](Address bound) { return random() % bound; };
    Vector<Lattice> columns;
    std::set<Address> expected;
    for (Address left = below(40); columns.size() < 12; left += below(8) == 0 ? below(5) : 2) {
      const Address pitch = below(10) == 0 ? 18 : 20, rows = 1 + below(6);
      Lattice &column =
          columns.emplace_back(Lattice{left + (pitch * below(6)), 2, {{{rows, pitch}}}});
      for (Address row = 0; row < rows; ++row)
        expected.insert({column.first + (row * pitch), column.first + (row * pitch) + 1});
      column.normalize();
    }
    ASSERT_EQ(bytesOf(unite(columns, Range::everything())), expected) << seed;
  }
}

TEST(ByteSet, CombinesAsSetsDo) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    std::minstd_rand random(seed + 1);
    const auto anySet = [&] {
      Vector<Range> ranges(random() % 12);
      for (Range &range : ranges)
        range.begin = random() % 100, range.end = range.begin + (random() % (seed % 2 ? 4 : 20));
      return ByteSet::of(ranges);
    };
    const ByteSet left = anySet(), right = anySet();
    ByteSet either, both, onlyLeft;
    for (Address byte = 0; byte < 120; ++byte) {
      const Range one{byte, byte + 1};
      either.append(left.overlaps(one) || right.overlaps(one) ? one : Range());
      both.append(left.overlaps(one) && right.overlaps(one) ? one : Range());
      onlyLeft.append(left.overlaps(one) && !right.overlaps(one) ? one : Range());
    }
    ASSERT_TRUE((left | right) == either && (left & right) == both && left - right == onlyLeft)
        << seed;
  }
}

} // namespace
