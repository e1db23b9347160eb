// nvcc reads CUDA's headers, and some of the C library's, before every file.
#pragma once
#include "Flags.h"
#include "parcc/Emit/Emit.h"

namespace parcc::driver {

/// The user's names that clash with those headers, and that a macro can replace. Nothing if the
/// user's code has to stay in a file of its own.
std::optional<std::set<std::string>> findClashesWithCuda(const emit::File &file,
                                                         const Words &flags);

} // namespace parcc::driver
