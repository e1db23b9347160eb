// What the threads along x of a block compute together. Every one of them must get there.
#pragma once
#include "Session.h"

namespace parcc::lowering {

/// A barrier for each so many threads along x: a part of a warp, a warp or the whole block.
Stmt syncLanes(std::int64_t lanes);

/// Merges another thread's values of some variables into those.
using Merge = llvm::function_ref<Block(const std::vector<Var> &others)>;
/// Leaves in each of these lanes, in the first variable, the merge of the values of all.
Block acrossLanes(std::int64_t lanes, const std::vector<Var> &vars, Merge merge);

/// Leaves the merge of the `merged` variables of a block in its first thread.
Block mergeBlock(const Partials &partials, std::int64_t threads);

/// Of a `scanned` variable: the fold over the threads before this one, and over all.
struct BlockScan {
  Expr before, total;
};
/// Appends the code to `code`, and its shared memory to `declarations`.
BlockScan scanBlock(const Partials &partials, const Var &var, std::int64_t threads,
                    Block &declarations, Block &code);

} // namespace parcc::lowering
