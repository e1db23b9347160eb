#pragma once
#include "Clang.h"
#include "parcc/IR/Headers.h"

namespace parcc::frontend {

/// Fills in `headers` by the time that the preprocessor has read the main file.
void watchInclusions(clang::Preprocessor &preprocessor, ir::Headers &headers);

} // namespace parcc::frontend
