// Runs a slice on small sizes, so that a loop whose inspection always fails is not called parallel.
#pragma once
#include "Slice.h"

namespace parcc::effects {

/// Whether some sizes let an iteration read only what it has written, or what none writes; or
/// whether the slice is too long to tell. `placeOf` gives a pointer among the inputs an address,
/// from a length that is being tried.
bool mayPassInspection(
    const Slice &slice,
    llvm::function_ref<std::uint64_t(const llvm::Value *, std::uint64_t)> placeOf);

} // namespace parcc::effects
