// What the threads of a one-dimensional block compute together. Every thread must get there.
#pragma once
#include "Session.h"

namespace parcc::lowering {

/// Leaves the merge of the `merged` variables of a warp in its first lane.
Block mergeWarp(const Partials &partials);
/// The same for a block, in its first thread.
Block mergeBlock(const Partials &partials, std::int64_t threads);

/// Of a `scanned` variable: the fold over the threads before this one, and over all.
struct BlockScan {
  Expr before, total;
};
/// Appends the code to `code`, and its shared memory to `declarations`.
BlockScan scanBlock(const Partials &partials, const Var &var, std::int64_t threads,
                    Block &declarations, Block &code);

} // namespace parcc::lowering
