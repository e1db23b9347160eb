// A rough count of the cycles that a function takes. The runtime measures the true one.
#pragma once
#include "Calls.h"
#include "Simplifier.h"

namespace parcc::effects {

/// The guess for a loop whose trips are not known.
inline constexpr double usualTrips = 16;

struct Estimate {
  double cycles = 0;
  bool isGuess = false;        ///< it holds loops with unknown trips, or recursion
  double leastCycles = cycles; ///< if those loops are short
};

class Estimator {
public:
  explicit Estimator(Simplifier &simplifier) : simplifier(simplifier) {}

  /// Output takes no time here, as threads gain nothing on it.
  Estimate of(const llvm::Function &function, const Calls &calls,
              llvm::function_ref<bool(const llvm::Instruction &)> counts = nullptr);

private:
  Simplifier &simplifier;
  llvm::DenseMap<const llvm::Function *, Estimate> callees;

  Estimate ofCall(const llvm::CallBase &call, const Calls &calls);
};

} // namespace parcc::effects
