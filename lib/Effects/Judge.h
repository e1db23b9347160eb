// Decides whether the iterations of one loop are independent.
#pragma once
#include "Bodies.h"
#include "Estimate.h"
#include "Overruns.h"

namespace parcc::effects {

/// Which of the functions that an iteration runs name a global, besides the loop's body.
enum class Namers : std::uint8_t { None, InOwnFile, Elsewhere };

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
  std::function<Namers(const llvm::GlobalVariable &)> namersOf;
};

Refusable<Forall> judge(const Body &body, const Context &context);

} // namespace parcc::effects
