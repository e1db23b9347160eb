#pragma once
#include "parcc/Analysis/Model.h"

namespace parcc {

/// Why the model's arrays cannot be copied to memory that the host cannot address. `destination`
/// is as in "the GPU".
std::optional<Refusal> findUncopyable(const Model &model, const std::string &destination);

} // namespace parcc
