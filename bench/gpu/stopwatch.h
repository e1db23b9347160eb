// Included before generated CUDA, it times the kernels apart from the copies around them.
#pragma once
#include <cuda_runtime.h>

void beforeLaunch(cudaStream_t stream);
void afterLaunch(cudaStream_t stream);

template <class Kernel>
cudaError_t timedLaunch(Kernel kernel, dim3 grid, dim3 block, void **arguments, size_t shared = 0,
                        cudaStream_t stream = nullptr) {
  beforeLaunch(stream);
  const cudaError_t status = cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
  afterLaunch(stream);
  return status;
}
#define cudaLaunchKernel timedLaunch
