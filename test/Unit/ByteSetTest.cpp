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

} // namespace
