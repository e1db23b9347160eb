#pragma once
#include "Functions.h"
#include "parcc/Emit/Emit.h"

namespace parcc::emit {

/// The file's text with each site guarded by the calls of its entries. No line moves.
std::string spliceCalls(const File &file, const Linkage &linkage);

} // namespace parcc::emit
