// The caller's floating-point mode, which a file that parcc never saw may have set.
#pragma once

namespace parcc::runtime {

/// Generated code computes values that it then drops, such as the padding of a tile. They could
/// trap.
bool trapsFloatExceptions();

bool roundsToNearest();

} // namespace parcc::runtime
