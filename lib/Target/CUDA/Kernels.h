// Chooses the kind of kernel for each phase.
#pragma once
#include "../Problem.h"

namespace parcc {

Kernel chooseKernel(const Problem &problem, const Phase &phase);
/// Whether the lanes of a warp can share the innermost loops, and coalesce better for it.
bool suitsWarps(const Problem &problem, const Phase &phase);

/// Tiles in shared memory (Baskaran and others, "A Compiler Framework for Optimization of Affine
/// Loop Nests for GPGPUs", 2008), for the loads that neighbours repeat or that do not coalesce:
///
///   b[i][j] = a[j][i];   to   tile[y][x] = a[…][…] by rows;  barrier;  b[i][j] = tile[x][y];
///
/// Nothing unless a load gains.
std::optional<StagedKernel> planStaging(const Problem &problem, const Phase &phase);

WavefrontKernel planWavefront(const Problem &problem, const Phase &phase);
std::optional<Vectorization> planVectors(const Problem &problem, const Phase &phase);
/// `edges` are those within the phase.
std::optional<SplitReduction> planSplitting(const Model &model, FloatMode mode, const Phase &phase,
                                            const Edges &edges);
/// Lets kernels run the statements that follow them.
void joinEpilogues(const Model &model, Steps &steps);

/// The statement's loop that each axis is; nothing if one is skewed or shifted.
std::optional<std::vector<LoopIndex>> loopsOfAxes(const Model &model, const Phase &phase,
                                                  StatementId id);
ir::Block bodiesOf(const Model &model, const std::vector<StatementId> &statements);

/// Why no GPU can run the model.
std::optional<Refusal> findGpuObstacle(const Model &model, FloatMode mode);

} // namespace parcc
