// Carries out a `Vectorization`.
#pragma once
#include "../Lowering.h"

namespace parcc::lowering {

/// Moves 16 bytes, which are aligned at both ends.
Stmt copyVector(const Expr &to, const Expr &from);

/// Whether the element of each stream starts a vector at this point.
Expr areAligned(const Lowering &lowering, const Vectorization &vectors, const Expr &point);
/// Runs a vector of points from `first` on. The code for one has the streams in their variables.
Block inVectors(Lowering &lowering, const Vectorization &vectors, const Expr &first,
                llvm::function_ref<Block(const Expr &point)> code);

} // namespace parcc::lowering
