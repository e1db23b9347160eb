#pragma once
#include "Inputs.h"

namespace parcc::frontend {

/// Empty if the calls have too many different ones.
std::set<SmallSizes> findSmallSizes(const Unit &unit, const StatementRange &statementRange,
                                    const Evaluation &evaluation);

} // namespace parcc::frontend
