// What a kernel asks of the GPU, read off its code.
#pragma once
#include "../Lowering.h"
#include "parcc/Target/Occupancy.h"

namespace parcc::lowering {

/// The one that `--cuda-arch` names.
const Multiprocessor &multiprocessorOf(const Lowering &lowering);
/// The size of a block for a body that suits any.
std::int64_t blockSizeFor(const Lowering &lowering, const Block &body);

KernelRemark describeKernel(const Lowering &lowering, const Function &kernel, const Launch &launch);

} // namespace parcc::lowering
