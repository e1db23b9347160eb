// A size on which the compiler and the runtime must agree.
#pragma once

namespace parcc {

/// No part of a smaller variable stays on the GPU after a nest, so host code that names one needs
/// no guard. Generated files rely on this, and it may never shrink.
inline constexpr long leastWatchedBytes = 256;

} // namespace parcc
