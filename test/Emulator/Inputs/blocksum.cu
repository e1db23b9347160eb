// Sums 1..1000 through shared memory, shuffles and an atomic, as generated code would.
#include <parcc/cuda.h>
#include <stdio.h>

static __global__ void sum(const long *values, long count, long *total) {
  __shared__ long ofWarp[4];
  const long at = blockIdx.x * 128L + threadIdx.x;
  long value = at < count ? values[at] : 0;
  for (int lanes = 16; lanes > 0; lanes /= 2)
    value += parcc_shuffle_down(value, lanes);
  if (threadIdx.x % 32 == 0)
    ofWarp[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x == 0)
    parcc_atomic_add(total, ofWarp[0] + ofWarp[1] + ofWarp[2] + ofWarp[3]);
}

int main() {
  static parcc_nest nest = {"sum", 0};
  long values[1000], total = 0;
  for (int i = 0; i < 1000; ++i)
    values[i] = i + 1;
  void *session = parcc_cuda_begin(&nest);
  const long *in = (const long *)parcc_cuda_map(session, values, 0, sizeof values, PARCC_COPY_IN);
  long *out = (long *)parcc_cuda_map(session, &total, 0, 8, PARCC_COPY_IN | PARCC_COPY_OUT);
  parcc_cuda_launch(session, sum, parcc_shape(8), parcc_shape(128), in, 1000, out);
  const bool ranOnDevice = parcc_cuda_end(session);
  if (!ranOnDevice)
    for (const long value : values)
      total += value;
  printf("%ld on the %s\n", total, ranOnDevice ? "device" : "host");
}
