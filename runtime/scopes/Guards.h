#pragma once
#include "Rows.h"

namespace parcc::runtime {

/// Before the host reads, writes or frees the bytes, as `use` says.
void prepareForHost(int use, const Rows &rows);

} // namespace parcc::runtime
