// Which pointers the source derives from one another, as in `later = state + 1`.
#pragma once
#include "Unit.h"

namespace parcc::frontend {

/// Of an array, or of the value that a local pointer has where the stretch starts.
ir::Origin originOf(const clang::VarDecl *var, const Stretch &stretch, const Usage &inFunction);

/// Whether a statement of the stretch's own block assigns the variable before the stretch starts.
bool isSetBefore(const clang::VarDecl *var, const Stretch &stretch);

} // namespace parcc::frontend
