// What a kernel's text allows nvcc to do.
#pragma once
#include "parcc/IR/Build.h"
#include "parcc/IR/Program.h"

namespace parcc::lowering {
using namespace ir;

/// nvcc takes `__restrict` to mean that no other thread stores to the array, and moves its loads
/// across barriers. So where threads meet, an array that the kernel stores to loses the qualifier.
void dropUnsafeRestrict(Function &kernel);

/// `a * b + c` as `parcc_add_rn(parcc_mul_rn(a, b), c)`, which no flag of nvcc fuses.
Block withExplicitRounding(const Block &body);

} // namespace parcc::lowering
