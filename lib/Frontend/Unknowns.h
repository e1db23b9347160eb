// Attributes, pragmas and flags may change what code means without a trace in Clang's tree. Those
// that are not known to be harmless keep a loop serial.
#pragma once

#include "Reliance.h"

namespace parcc::frontend {

std::optional<Refusal> findUnknown(const Unit &unit, const StatementRange &statementRange,
                                   const Reliance &reliance);

} // namespace parcc::frontend
