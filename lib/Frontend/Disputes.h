// Constructs to which GCC and Clang give different meanings, and which no test in the generated
// code could tell apart.
#pragma once

#include "Unit.h"

namespace parcc::frontend {

/// Whether it is `__func__` in a function whose name every compiler spells alike.
bool isPlainFunctionName(const clang::Stmt *node);

/// Looks at this node and its operands, not at all that is under it.
std::optional<Refusal> findDispute(const Unit &unit, const clang::Stmt *node);

} // namespace parcc::frontend
