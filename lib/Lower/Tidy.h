// Makes a generated function easier to read. It computes the same.
#pragma once
#include "parcc/IR/Walk.h"

namespace parcc::lowering {

/// Turns the sizes that the body computes from its inputs into inputs of their own, as `(long)n`
/// into `n`, and `(a_end - a) / 8` into `a_size`. Adds how the caller computes each to `arguments`.
ir::Block withSizesAsInputs(const ir::Block &body, ir::Substitution &arguments);

/// Where a variable already holds a value, reads the variable and does not compute the value again.
ir::Block reuseValues(const ir::Block &body);

/// Computes ahead of a loop the divisions of integers that it does not change. Normalization has
/// moved them to their uses, and a compiler dare not move back what may trap.
ir::Block hoistDivisions(const ir::Block &body);

} // namespace parcc::lowering
