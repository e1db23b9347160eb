// A GPU has one floating-point mode, whichever the host's thread has set.
#pragma once

namespace parcc::runtime {

/// Whether the caller rounds to nearest, and traps no floating-point exception.
bool roundsLikeGpu();

} // namespace parcc::runtime
