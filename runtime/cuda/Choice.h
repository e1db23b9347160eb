// GPU or threads. The choice depends on sizes and on the program's own course, never on the clock
// or the machine, or else a regrouped sum would not keep its bits.
#pragma once
#include "Residency.h"

namespace parcc::runtime {

struct NestCost {
  double work;     ///< in cycles of the host
  double span;     ///< those of the cycles that follow one another, even on a GPU
  double launches; ///< of kernels
  double waits;    ///< of the host for a result
};

/// Null if the GPU should run the nest, and otherwise why not. May start to create the context.
const char *findReasonForCpu(const NestCost &cost, std::span<const Use> uses,
                             const parcc_cuda_driver &driver);

/// The host's code has fetched or overwritten so many bytes that the GPU held.
void chargeForTraffic(std::size_t bytes);

} // namespace parcc::runtime
