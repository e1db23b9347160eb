#pragma once
#include <cstdint>

namespace parcc {

/// What cost models take an unknown size to be, and what `Access::strides` are given for.
constexpr std::int64_t typicalSize = 1021;

} // namespace parcc
