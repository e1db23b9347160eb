#pragma once
#include "Bitcode.h"
#include "parcc/IR/KeptBody.h"

namespace parcc::frontend {

/// Refuses if the loop's text, or one of its variables, does not allow what the verdict needs.
Refusable<ir::KeptBody> makeKeptBody(Unit &unit, const Bitcode &bitcode, unsigned position,
                                     effects::Forall forall);

} // namespace parcc::frontend
