// Which pointers the source derives from one another, as in `later = state + 1`.
#pragma once
#include "Unit.h"

namespace parcc::frontend {

/// The variable that the expression names, whatever casts are around it; or null.
const clang::VarDecl *variableIn(const clang::Expr *expr);
/// The value that the statement plainly gives to the variable, or null.
const clang::Expr *valueGivenBy(const clang::Stmt *stmt, const clang::VarDecl *var);

/// Of an array, or of the value that a local pointer has where the range of statements starts.
ir::Origin originOf(const clang::VarDecl *var, const StatementRange &statementRange,
                    const Usage &inFunction);

/// Whether a statement of the range of statements's own block assigns the variable before the range
/// of statements starts.
bool isSetBefore(const clang::VarDecl *var, const StatementRange &statementRange);

} // namespace parcc::frontend
