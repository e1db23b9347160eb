#include "parcc/runtime.h"
#include <array>
#include <climits>
#include <gtest/gtest.h>

namespace {

const std::array<char, 100> memory{};
const char *const base = memory.data();

TEST(Footprint, ArithmeticSaturates) {
  EXPECT_EQ(parcc_low(10, 0, 9, -8), -62);
  EXPECT_EQ(parcc_high(10, 0, 9, -8), 10);
  EXPECT_EQ(parcc_high(0, 0, LONG_MAX / 2, 8), LONG_MAX);
  EXPECT_EQ(parcc_low(0, 0, LONG_MAX / 2, -8), LONG_MIN);
  EXPECT_EQ(parcc_plus(LONG_MAX, -5), LONG_MAX);
  EXPECT_EQ(parcc_times(LONG_MIN, 0), LONG_MAX);
}

TEST(Footprint, RoundsDownAndWraps) {
  EXPECT_EQ(parcc_floor_div(-7, 2), -4);
  EXPECT_EQ(parcc_floor_div(-8, 2), -4);
  EXPECT_EQ(parcc_floor_div(7, 2), 3);
  EXPECT_EQ(parcc_power(3, 5), 243U);
  EXPECT_EQ(parcc_power(2, 64), 0U);
}

TEST(Footprint, NeighboursDoNotOverlap) {
  EXPECT_FALSE(parcc_overlap(base, 0, 50, base + 50, 0, 50));
  EXPECT_TRUE(parcc_overlap(base, 0, 50, base + 50, -1, 50));
  EXPECT_FALSE(parcc_overlap(base, 0, 50, base, 10, 10));
  EXPECT_TRUE(parcc_overlap(base, 0, 1, base + 50, 0, LONG_MAX));
}

struct Range {
  long low, high;
  bool isWritten;
};

bool areApart(std::initializer_list<Range> ranges) {
  void *set = parcc_ranges_begin();
  for (const Range &range : ranges)
    parcc_ranges_add(set, base, range.low, range.high, range.isWritten);
  return parcc_ranges_end(set) != 0;
}

TEST(Footprint, OnlyWrittenRowsMustStandApart) {
  EXPECT_TRUE(areApart({}));
  EXPECT_TRUE(areApart({{50, 60, true}, {0, 50, false}, {10, 20, false}, {60, 70, true}}));
  EXPECT_FALSE(areApart({{0, 90, false}, {10, 20, false}, {50, 60, true}}));
  EXPECT_FALSE(areApart({{59, 70, false}, {50, 60, true}}));
  EXPECT_FALSE(areApart({{0, 10, true}, {0, 10, true}}));
  EXPECT_FALSE(areApart({{0, 10, true}, {50, LONG_MAX, false}}));
}

} // namespace
