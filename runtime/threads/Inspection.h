// Decides from one run of a loop's inspector whether its work arrays can be private.
#pragma once
#include "parcc/work_arrays.h"

namespace parcc::runtime {

/// Fills in the ranges of the inspected arrays. Returns null if all arrays can have stand-ins, and
/// else the check that has failed.
const char *inspect(const parcc_work_arrays &work);

/// For an inspected array: whether its range holds bytes that an iteration does not write.
bool needsCopyIn(const parcc_work_arrays &work, long array);

/// Whether each write covers whole words, counted from the lowest byte that is touched.
bool writesWholeWords(const parcc_work_arrays &work, long array);

} // namespace parcc::runtime
