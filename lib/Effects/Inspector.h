// Prints a slice as a function in C.
#pragma once
#include "Slice.h"

namespace parcc::effects {

Inspector printInspector(const Slice &slice);

} // namespace parcc::effects
