#pragma once
#include "parcc/Analysis/Aliasing.h"
#include "parcc/IR/Program.h"
#include "parcc/Target/Target.h"

namespace parcc {

/// What runs if a nest's entry declines.
enum class Successor : std::uint8_t { OriginalLoop, Threads };

/// Spells out verified plans: their checks, loops, buffers, barriers and launches. At run time, the
/// first of the plans that suits the sizes and the machine runs. The report describes the first.
Refusable<Nest> lower(const Dependences &dependences, llvm::ArrayRef<Plan> plans,
                      const AliasChecks &checks, const Settings &settings, Successor successor);

/// For a loop that stays serial in a data scope: an entry that fetches what the loop may touch from
/// the GPU, and always asks for the original loop.
ir::Program lowerFootprint(const Model &model, AliasChecks checks, const Settings &settings);

} // namespace parcc
