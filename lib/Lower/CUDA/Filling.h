// The choices between a phase's kernels that generated code makes by the sizes, so that enough
// threads have work. Each is an `I64` for one iteration of the `depth` outermost loops.
#pragma once
#include "../Loops.h"

namespace parcc::lowering {

/// So many threads keep the whole device busy.
std::int64_t fillingThreadsOf(const Lowering &lowering);

/// The product of the counts, or some large number if it is larger still.
Expr cappedProduct(const std::vector<Expr> &counts);
std::vector<Expr> countsOf(const std::vector<Range> &ranges);

/// How many lanes share each of the points; 1 if each is better off with a thread.
Expr lanesFor(const Lowering &lowering, const WarpKernel &kernel, const Expr &points,
              unsigned depth);
/// The rows and columns that a thread of a contraction takes. `counts` are those of the axes.
Expr registerTileFor(const Lowering &lowering, const ContractionKernel &kernel,
                     const std::vector<Expr> &counts);
/// Whether so many points fill the device even if each thread takes a vector of them.
Expr fillsWithVectors(const Lowering &lowering, const Vectorization &vectors, const Expr &points);

struct Slicing {
  Expr slices; ///< times the points, no more than fill the device
  Expr pays;
};
/// For a phase with a `SplitReduction`.
Slicing slicingFor(const Lowering &lowering, const Phase &phase, const Expr &points,
                   unsigned depth);

/// An `If`. It asks only for the code that can run, as that may add kernels to the program.
Block branch(const Expr &condition, llvm::function_ref<Block()> then,
             llvm::function_ref<Block()> otherwise);
/// Branches to the code for each value that a choice between constants may have.
Block branchOn(const Expr &choice, llvm::function_ref<Block(std::int64_t)> code);

} // namespace parcc::lowering
