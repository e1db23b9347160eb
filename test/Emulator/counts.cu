// Kernels whose counts are known without the emulator. Each runs as one warp.
// RUN: %parcc --target=cuda-emu --cflags > %t.cflags
// RUN: %parcc --target=cuda-emu --libs > %t.libs
// RUN: g++ -O1 -fsanitize-coverage=trace-pc @%t.cflags -c %s -o %t.o && g++ %t.o -o %t @%t.libs
// RUN: env PARCC_EMULATOR=counts=1 %t 2> %t.counts
// RUN: %python %S/../support/check_counts.py %s %t.counts
// RUN: FileCheck %s < %t.counts
#include <parcc/cuda.h>

// COUNTS shifted: stores == 32 and sectors == 5 and least == 4 and distinct == 5
__global__ void shifted(float *a) { a[threadIdx.x + 1] = 1; }

// COUNTS broadcast: loads == 32 and sectors == 1 + 4 and divergent == 0
__global__ void broadcast(float *a) { a[threadIdx.x] = a[100]; }

// A column of a square tile lies in one bank, and that of a padded tile in all.
#define WRITE_COLUMN(T, pitch)   \
  __shared__ T tile[32 * pitch]; \
  tile[threadIdx.x * pitch] = 1; \
  __syncthreads();               \
  a[threadIdx.x] = tile[0];
// COUNTS square: conflicts == 31
__global__ void square(float *a) { WRITE_COLUMN(float, 32) }
// COUNTS padded: conflicts == 0
__global__ void padded(float *a) { WRITE_COLUMN(float, 33) }
// COUNTS doubles: conflicts == 0
__global__ void doubles(float *a) { WRITE_COLUMN(double, 1) }
// COUNTS sparseDoubles: conflicts == 2
__global__ void sparseDoubles(float *a) { WRITE_COLUMN(double, 2) }

// Lanes that skip a trip meet the others again in the next.
// COUNTS skipping: sectors == least == 8 * 2 and divergent == 8
__global__ void skipping(float *a) {
  for (unsigned trip = 0; trip < 8; ++trip)
    if (threadIdx.x / 16 == trip % 2)
      a[trip * 32 + threadIdx.x] = 1;
}

// CHECK: copies: in=1024 out=1024
int main() {
  static parcc_nest nest = {"counts", 0};
  alignas(256) static float host[256];
  void *session = parcc_cuda_begin(&nest);
  float *a = (float *)parcc_cuda_map(session, host, 0, sizeof host, PARCC_COPY_IN | PARCC_COPY_OUT);
  void (*const kernels[])(float *) = {shifted, broadcast, square, padded, doubles, sparseDoubles, skipping};
  for (auto kernel : kernels)
    parcc_cuda_launch(session, kernel, parcc_shape(1), parcc_shape(32), a);
  return !parcc_cuda_end(session);
}
