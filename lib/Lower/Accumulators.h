#pragma once
#include "Build.h"
#include "parcc/Analysis/Updates.h"

namespace parcc::lowering {

/// What an innermost loop only folds values into.
struct Accumulator {
  Expr target; ///< a variable, or the load of a fixed element
  Fold fold;
};

/// The elements among them are right only if the loop carries nothing but updates through memory.
std::vector<Accumulator> accumulatorsOf(const For &loop);
std::string nameOf(const Accumulator &accumulator);
/// The body with its updates of `target` going to `part` instead, where they wrap.
Block redirect(const Block &body, const Expr &target, const Expr &part);

} // namespace parcc::lowering
