// Compilers differ in the order in which they evaluate operands. The analysis sees only Clang's.
#pragma once
#include "Unit.h"

namespace parcc::frontend {

bool hasUnorderedOperands(const clang::Stmt *node);

/// An expression of the user's, in the body or a callee, of which one operand calls a function that
/// may change what another operand uses. Null if there is none.
const clang::Stmt *findUnorderedWrites(Unit &unit, const clang::Stmt *body,
                                       llvm::ArrayRef<const clang::FunctionDecl *> callees);

} // namespace parcc::frontend
