// Finds the allocation that a local pointer holds, as in `p = malloc(n * sizeof *p)`.
#pragma once
#include "Unit.h"

namespace parcc::frontend {

/// Text for the launch site that gives the size of the allocation at whose start the pointer
/// stands, as a `long`. Nothing unless the text is sure to mean there what it meant before.
std::optional<std::string> allocatedBytesOf(const clang::VarDecl *pointer, Unit &unit,
                                            const StatementRange &statementRange);

} // namespace parcc::frontend
