// Decides whether the iterations of one loop are independent.
#pragma once
#include "Bodies.h"
#include "Estimate.h"
#include "Overruns.h"

namespace parcc::effects {

struct Context {
  const PointsTo *facts; ///< null if the program is past the limit
  const Calls &calls;
  Simplifier &simplifier;
  Estimator &estimator;
  Overruns &overruns;
  FloatMode floatMode;
  bool replacesAllocator;
  /// The symbol by which the loop's file can name a global, or nothing.
  std::function<std::string(const llvm::GlobalValue &)> symbolOf;
};

Refusable<Forall> judge(const Body &body, const Context &context);

} // namespace parcc::effects
