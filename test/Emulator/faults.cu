// Each mistake that the emulator exists to catch.
// RUN: %parcc --target=cuda-emu --cflags > %t.cflags
// RUN: %parcc --target=cuda-emu --libs > %t.libs
// RUN: %cxx -O1 @%t.cflags %s -o %t @%t.libs
// RUN: %t none | FileCheck %s -DSAYS="no fault"
// DEFINE: %{fails} = %status 70 %t
// RUN: %{fails} past 2>&1 | FileCheck %s -DSAYS="write of 4 bytes out of bounds, at offset 256"
// RUN: %{fails} before 2>&1 | FileCheck %s -DSAYS="out of bounds, at offset -4"
// RUN: %{fails} host 2>&1 | FileCheck %s -DSAYS="through a host pointer"
// RUN: %{fails} unset 2>&1 | FileCheck %s -DSAYS="uninitialized device memory"
// RUN: %{fails} race 2>&1 | FileCheck %s -DSAYS="race in shared memory"
// RUN: %{fails} pastShared 2>&1 | FileCheck %s -DSAYS="out of bounds in shared memory"
// RUN: %{fails} divergent 2>&1 | FileCheck %s -DSAYS="divergent barrier: only 32 of 64 threads"
// RUN: %{fails} shuffle 2>&1 | FileCheck %s -DSAYS="divergent shuffle"
// RUN: %{fails} block 2>&1 | FileCheck %s -DSAYS="block of 1025 x 1 x 1 threads is past"
// RUN: %{fails} grid 2>&1 | FileCheck %s -DSAYS="grid of 1 x 65536 x 1 blocks is past"
// CHECK: [[SAYS]]
#include <parcc/cuda.h>
#include <stdio.h>
#include <string.h>

static __global__ void fill(int *a, int shift) { a[(int)threadIdx.x + shift] = 1; }
static __global__ void mirror(int *a) { a[threadIdx.x] = a[63 - threadIdx.x]; }

static __global__ void reverse(int *a, int shift, unsigned waiting) {
  __shared__ int tile[64];
  tile[threadIdx.x + shift] = threadIdx.x;
  if (threadIdx.x < waiting)
    __syncthreads();
  a[threadIdx.x] = waiting == 32 ? 0 : tile[63 - threadIdx.x];
}

static __global__ void race(int *a) {
  __shared__ int slot;
  slot = threadIdx.x;
  __syncthreads();
  a[threadIdx.x] = slot;
}

static __global__ void shuffleInOddLanes(int *a) {
  if (threadIdx.x % 2)
    a[threadIdx.x] = parcc_shuffle_down(1, 1);
}

int main(int, char **argv) {
  const auto is = [&](const char *name) { return strcmp(argv[1], name) == 0; };
  static parcc_nest nest = {"faults", 0};
  int host[64];
  void *session = parcc_cuda_begin(&nest);
  int *a = (int *)parcc_cuda_map(session, host, 0, sizeof host, PARCC_COPY_OUT);
  const parcc_shape grid(1, is("grid") ? 65536 : 1), block(is("block") ? 1025 : 64);
  if (is("unset"))
    parcc_cuda_launch(session, mirror, grid, block, a);
  parcc_cuda_launch(session, fill, grid, block, is("host") ? host : a, is("past") - is("before"));
  parcc_cuda_launch(session, reverse, grid, block, a, is("pastShared"), is("divergent") ? 32 : 64);
  if (is("race"))
    parcc_cuda_launch(session, race, grid, block, a);
  if (is("shuffle"))
    parcc_cuda_launch(session, shuffleInOddLanes, grid, block, a);
  if (parcc_cuda_end(session) && host[0] == 63 && host[63] == 0)
    puts("no fault");
}
