// What all formats of the report say alike.
#pragma once
#include "parcc/Support/Remarks.h"

namespace parcc::report {

std::string_view nameOf(Verdict verdict);
std::string_view nameOf(DependenceKind kind);
/// Why the loop is not parallel or, if it is, why no nest runs it. Null if nothing is in its way.
const Refusal *obstacleOf(const LoopRemark &loop);

} // namespace parcc::report
