#pragma once
#include "parcc/Analysis/Model.h"

namespace parcc {

/// Why a loop at the top of the region is no loop of the model; nothing if all of them are.
std::optional<Refusal> findUncountedLoop(const Model &model);

} // namespace parcc
