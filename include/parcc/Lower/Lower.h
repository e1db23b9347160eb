#pragma once
#include "parcc/Analysis/Aliasing.h"
#include "parcc/IR/Program.h"
#include "parcc/Target/Plan.h"

namespace parcc {

/// At least one is set. With both, the sizes and the machine decide at run time.
struct Plans {
  const Plan *onGpu = nullptr;
  const Plan *onThreads = nullptr;
};

/// Why no GPU can run the model, whatever the plan.
std::optional<Refusal> findGpuObstacle(const Model &model, FloatMode mode);

/// Spells out verified plans: their checks, loops, buffers, barriers and launches.
Refusable<Nest> lower(const Dependences &dependences, const Plans &plans, const AliasChecks &checks,
                      const Settings &settings);

} // namespace parcc
