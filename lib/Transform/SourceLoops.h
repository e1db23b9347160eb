// The rewrites of a region's own loops, and what they share.
#pragma once
#include "parcc/Transform/Rewrites.h"

namespace parcc {

/// The region's loop, unless unrolling has made several with one counter.
std::optional<ir::For> findLoop(const ir::Block &body, const AffineLoop &loop);
ir::Block rewriteLoop(const ir::Block &body, const AffineLoop &loop,
                      llvm::function_ref<ir::Block(const ir::For &)> change);
/// Whether a statement of the block may keep a later one from running.
bool mayBeSkipped(const ir::Block &body);
/// Whether the address is the same throughout an iteration of the loop.
bool isSteady(const ir::Expr &address, const ir::For &loop);

/// Whether all that the loop carries starts or ends in one iteration.
bool hasPivot(const Dependences &dependences, const AffineLoop &loop);
/// How a nest with pivot rows takes its steps.
enum class PivotOrder : std::uint8_t { InBlocks, PivotFirst };
/// Each returns whether it has changed the loop.
bool copyPivots(const Dependences &dependences, const AffineLoop &loop, PivotOrder order,
                Rewritten &result);
bool splitAroundPivot(const Dependences &dependences, const AffineLoop &loop, Rewritten &result);
void accumulateInPlace(const Dependences &dependences, const AffineLoop &loop, Rewritten &result);
ir::Block fuseLoops(const Dependences &dependences, const ir::Block &block, Transforms &transforms);

} // namespace parcc
