// One run of a nest, which all ranks go through together.
#pragma once
#include "Footprints.h"

namespace parcc::runtime::mpi {

/// Calls the body of a nest.
void runNest(parcc_callback body, void *arguments, std::span<char> scalars, Arrays &arrays);

/// The chunks that this rank has run in the latest phase, in order.
Words latestChunks();

} // namespace parcc::runtime::mpi
