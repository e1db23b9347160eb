// Prints a slice as a function in C.
#pragma once
#include "Slice.h"

namespace parcc::effects {

/// For `parcc_work_arrays::parcc_inspector`; or if it has a counter, for `parcc_slice::parcc_code`.
/// The inputs of the latter leave out the first two, which are for the counter.
SliceCode printSlice(const Slice &slice);

} // namespace parcc::effects
