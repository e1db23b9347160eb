#pragma once
#include "parcc/Analysis/Aliasing.h"
#include "parcc/IR/Program.h"
#include "parcc/Target/Plan.h"

namespace parcc {

/// Spells out a verified plan: its checks, loops, buffers, barriers and launches. Refuses what the
/// target cannot run.
Refusable<Nest> lower(const Plan &plan, const AliasChecks &checks, const Settings &settings);

} // namespace parcc
