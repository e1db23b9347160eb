// Prints the architecture and the name of the GPU, or why there is none.
#include <cstdio>

int main() {
  cudaDeviceProp gpu;
  if (const cudaError_t status = cudaGetDeviceProperties(&gpu, 0)) {
    std::puts(cudaGetErrorString(status));
    return 1;
  }
  std::printf("sm_%d%d %s\n", gpu.major, gpu.minor, gpu.name);
}
