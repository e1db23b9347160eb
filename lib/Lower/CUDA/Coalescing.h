#pragma once
#include "parcc/IR/Program.h"

namespace parcc::lowering {

/// Says of each of the user's accesses to global memory whether a warp uses most of every sector
/// that it touches. It follows the first warp through every branch and the first trip of each loop,
/// at large sizes.
std::vector<AccessRemark> judgeAccesses(const ir::Function &kernel,
                                        const std::vector<std::int64_t> &blockShape);

} // namespace parcc::lowering
