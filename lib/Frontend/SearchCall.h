// Calls of `std::find_if`, `std::any_of` and their kin, which count as loops that may end early.
#pragma once
#include "Unit.h"

namespace parcc::frontend {

bool isSearchCall(const clang::Stmt *stmt);

/// Why threads cannot share the call, whatever its predicate reads and writes.
std::optional<Refusal> checkSearchCall(const Unit &unit, const Position &position);

} // namespace parcc::frontend
