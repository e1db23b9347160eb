// Which pointers the source derives from one another, as in `later = state + 1`.
#pragma once
#include "Unit.h"

namespace parcc::frontend {

/// Of an array, or of the value that a local pointer has where the range of statements starts.
ir::Origin originOf(const clang::VarDecl *var, const StatementRange &statementRange,
                    const Usage &inFunction);

/// Whether a statement of the range of statements's own block assigns the variable before the range
/// of statements starts.
bool isSetBefore(const clang::VarDecl *var, const StatementRange &statementRange);

} // namespace parcc::frontend
