// The one cost on which the compiler and the runtime must agree.
#pragma once

namespace parcc {

/// In cycles. For less work than this, the checks and the call cost more than generated code gains.
/// Such a nest runs as written, so its floating-point sums keep their order.
inline constexpr long leastWork = 4000;

} // namespace parcc
