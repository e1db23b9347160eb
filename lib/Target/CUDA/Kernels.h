// Chooses the kind of kernel for each phase.
#pragma once
#include "../Problem.h"

namespace parcc {

Kernel chooseKernel(const Problem &problem, const Phase &phase);

/// Tiles in shared memory (Baskaran and others, "A Compiler Framework for Optimization of Affine
/// Loop Nests for GPGPUs", 2008), for the loads that neighbours repeat or that do not coalesce:
///
///   b[i][j] = a[j][i];   to   tile[y][x] = a[…][…] by rows;  barrier;  b[i][j] = tile[x][y];
///
/// Nothing unless a load gains.
std::optional<StagedKernel> planStaging(const Problem &problem, const Phase &phase);

/// Why no GPU can run the model.
std::optional<Refusal> findGpuObstacle(const Model &model, FloatMode mode);

} // namespace parcc
