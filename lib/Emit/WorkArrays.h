// What tells the runtime of a kept body's work arrays.
#pragma once
#include "Code.h"
#include "parcc/IR/KeptBody.h"

namespace parcc::emit {

/// For the top of the file. Empty if the loop needs no inspector.
std::string defineInspector(const ir::KeptBody &kept);

/// Declarations for the site, of which the last is `parcc_work`. Empty without work arrays.
Lines describeWorkArrays(const ir::KeptBody &kept);

/// The same two for the slice that runs ahead of the loop.
std::string defineSlice(const ir::KeptBody &kept);
Lines describeSlice(const ir::KeptBody &kept);

/// The recurrent variables count as one.
bool hasWorkArrays(const ir::KeptBody &kept);

} // namespace parcc::emit
