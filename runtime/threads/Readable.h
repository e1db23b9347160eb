#pragma once
#include <cstddef>

namespace parcc::runtime {

/// Whether the kernel refuses to read a byte of some page, such as a guard between two rows.
bool hasUnreadablePage(char *from, std::size_t bytes);

} // namespace parcc::runtime
