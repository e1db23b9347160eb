// Where a copy of a work array lies in the room that it is given.
#pragma once
#include "parcc/work_arrays.h"

namespace parcc::runtime {

/// A copy lies as the original does within a block of this size, which keeps any alignment.
constexpr long copyAlignment = 256;

inline char *at(long address) {
  return reinterpret_cast<char *>(address); // NOLINT(performance-no-int-to-ptr)
}

inline long bytesOf(const parcc_work_array &array) { return array.parcc_high - array.parcc_low; }

inline char *alignedAs(long address, char *room) {
  return room + ((address - reinterpret_cast<long>(room)) & (copyAlignment - 1));
}

} // namespace parcc::runtime
