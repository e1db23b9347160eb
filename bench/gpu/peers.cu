#include "peers.h"
#include <algorithm>
#include <cstdio>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#ifdef HAS_CUBLAS
#include <cublas_v2.h>
#endif

namespace {

void fail(const char *why) {
  std::fprintf(stderr, "error: %s\n", why);
  std::exit(1);
}
void check(cudaError_t status) {
  if (status != cudaSuccess)
    fail(cudaGetErrorString(status));
}
#ifdef HAS_CUBLAS
void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    fail(cublasGetStatusString(status));
}
#endif

template <class T> struct OnDevice {
  explicit OnDevice(long count, const T *host = nullptr) {
    check(cudaMalloc(&data, count * sizeof(T)));
    if (host)
      check(cudaMemcpy(data, host, count * sizeof(T), cudaMemcpyHostToDevice));
  }
  OnDevice(const OnDevice &) = delete;
  ~OnDevice() { cudaFree(data); }
  T *data = nullptr;
};

cudaEvent_t first, last;
bool isTiming = false;

} // namespace

void beforeLaunch(cudaStream_t stream) {
  if (!first) {
    check(cudaEventCreate(&first));
    check(cudaEventCreate(&last));
  }
  if (!isTiming)
    check(cudaEventRecord(first, stream));
  isTiming = true;
}

void afterLaunch(cudaStream_t stream) { check(cudaEventRecord(last, stream)); }

double takeKernelTime() {
  if (!isTiming)
    fail("no kernel was launched: the loop ran on the CPU");
  isTiming = false;
  float milliseconds = 0;
  check(cudaEventSynchronize(last));
  check(cudaEventElapsedTime(&milliseconds, first, last));
  return milliseconds / 1e3;
}

namespace {

template <class Work> double fastest(Work work) {
  double best = 1e9;
  for (int run = 0; run < repeats; ++run) {
    beforeLaunch(nullptr);
    check(work());
    afterLaunch(nullptr);
    best = std::min(best, takeKernelTime());
  }
  return best;
}

// CUB is called once to ask how much scratch memory it needs.
template <class Call> double fastestOfCub(Call call) {
  size_t bytes = 0;
  check(call(nullptr, bytes));
  const OnDevice<char> scratch(bytes);
  return fastest([&] { return call(scratch.data, bytes); });
}

} // namespace

#ifdef HAS_CUBLAS
double timeSgemm(int n, const float *a, const float *b) {
  const OnDevice<float> left(long(n) * n, a), right(long(n) * n, b), result(long(n) * n);
  cublasHandle_t handle;
  check(cublasCreate(&handle));
  // TF32 is used only on request.
  check(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));
  const float one = 1, zero = 0;
  const double seconds = fastest([&] {
    return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, right.data, n, left.data, n,
                       &zero, result.data, n);
  });
  check(cublasDestroy(handle));
  return seconds;
}
#endif

double timeCubSum(long n, const float *x) {
  const OnDevice<float> in(n, x), out(1);
  return fastestOfCub([&](void *scratch, size_t &bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, in.data, out.data, int(n));
  });
}

double timeCubScan(long n, const int *x) {
  const OnDevice<int> in(n, x), out(n);
  return fastestOfCub([&](void *scratch, size_t &bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, in.data, out.data, int(n));
  });
}

double timeCubHistogram(long n, const unsigned char *keys) {
  const OnDevice<unsigned char> in(n, keys);
  const OnDevice<int> bins(256);
  return fastestOfCub([&](void *scratch, size_t &bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, in.data, bins.data, 257, 0, 256,
                                               int(n));
  });
}

double timeCopy(long n, const float *x) {
  const OnDevice<float> from(n, x), to(n);
  return fastest([&] {
    return cudaMemcpyAsync(to.data, from.data, n * sizeof(float), cudaMemcpyDeviceToDevice);
  });
}
