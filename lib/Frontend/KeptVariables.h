// How a kept body gets at the names that its function declares.
#pragma once
#include "Redirection.h"
#include "parcc/IR/KeptBody.h"

namespace parcc::frontend {

/// Fills in the counter, the variables and the declarations.
std::optional<Refusal> describeVariables(Unit &unit, const Bitcode &bitcode,
                                         const StatementRange &statementRange,
                                         const CountedFor &form, const Redirection &redirection,
                                         ir::KeptBody &kept);

} // namespace parcc::frontend
