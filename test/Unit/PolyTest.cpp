#include "parcc/Poly/Isl.h"
#include <gtest/gtest.h>

namespace {

bool squaresWithinBudget(int times) {
  const parcc::poly::Context context(1'000'000);
  const auto square = [&] {
    isl::val number(context.get(), 3);
    // Each product is a new number, which GMP allocates and does not grow.
    for (int step = 0; step < times; ++step)
      number = number.mul(number);
    return true;
  };
  return context.withinBudget(square).has_value();
}

TEST(Poly, StopsNumbersThatGrowByMultiplication) {
  EXPECT_TRUE(squaresWithinBudget(6));
  EXPECT_FALSE(squaresWithinBudget(16));
}

} // namespace
