// Part of <parcc/cuda.h>: the calls of CUDA on the host.
#ifndef PARCC_DRIVER_H
#define PARCC_DRIVER_H

// A C file keeps C linkage, and so its `main` does too.
#ifdef __NVCC__
#pragma nv_diag_suppress 2949
#endif

// Also clears the error, which the user's own CUDA code would otherwise find.
PARCC_INLINE const char *parcc_error_of(cudaError_t status_) {
  if (status_ == cudaSuccess)
    return nullptr;
  cudaGetLastError();
  return cudaGetErrorString(status_);
}

// All files of a program share one pool for each GPU. It keeps up to a quarter of the memory
// between nests. Null where the driver has no pools.
inline cudaMemPool_t parcc_pool() {
  static cudaMemPool_t pools_[64];
  int device_ = 0;
  if (parcc_error_of(cudaGetDevice(&device_)) || device_ >= 64)
    return nullptr;
  cudaMemPool_t known_ = __atomic_load_n(&pools_[device_], __ATOMIC_ACQUIRE), pool_ = nullptr;
  if (known_)
    return known_;
  cudaMemPoolProps properties_ = {};
  properties_.allocType = cudaMemAllocationTypePinned;
  properties_.location.type = cudaMemLocationTypeDevice;
  properties_.location.id = device_;
  size_t free_ = 0, total_ = 0;
  if (parcc_error_of(cudaMemGetInfo(&free_, &total_)) ||
      parcc_error_of(cudaMemPoolCreate(&pool_, &properties_)))
    return nullptr;
  unsigned long long kept_ = total_ / 4;
  parcc_error_of(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept_));
  if (__atomic_compare_exchange_n(&pools_[device_], &known_, pool_, false, __ATOMIC_ACQ_REL,
                                  __ATOMIC_ACQUIRE))
    return pool_;
  cudaMemPoolDestroy(pool_);
  return known_;
}

PARCC_INLINE const char *parcc_end_graph(void **result_) {
  cudaGraph_t graph_ = nullptr;
  if (const char *error_ = parcc_error_of(cudaStreamEndCapture(cudaStreamPerThread, &graph_)))
    return error_;
  cudaGraphExec_t ready_ = nullptr;
  const char *error_ = parcc_error_of(cudaGraphInstantiateWithFlags(&ready_, graph_, 0));
  cudaGraphDestroy(graph_);
  *result_ = error_ ? nullptr : ready_;
  return error_;
}

// Each thread of the host has a stream of its own.
PARCC_INLINE const parcc_cuda_driver *parcc_driver() {
  static const parcc_cuda_driver driver_ = {
      [] { return parcc_error_of(cudaFree(nullptr)); },
      [](void **result_, unsigned long skipped_, unsigned long bytes_) {
        const cudaMemPool_t pool_ = parcc_pool();
        return parcc_error_of(
            pool_ ? cudaMallocFromPoolAsync(result_, skipped_ + bytes_, pool_, cudaStreamPerThread)
                  : cudaMalloc(result_, skipped_ + bytes_));
      },
      [](void *memory_) {
        return parcc_error_of(parcc_pool() ? cudaFreeAsync(memory_, cudaStreamPerThread)
                                           : cudaFree(memory_));
      },
      [](void *to_, const void *from_, unsigned long bytes_) {
        return parcc_error_of(
            cudaMemcpyAsync(to_, from_, bytes_, cudaMemcpyHostToDevice, cudaStreamPerThread));
      },
      [](void *to_, const void *from_, unsigned long bytes_) {
        return parcc_error_of(
            cudaMemcpyAsync(to_, from_, bytes_, cudaMemcpyDeviceToHost, cudaStreamPerThread));
      },
      [] { return parcc_error_of(cudaStreamSynchronize(cudaStreamPerThread)); },
      [] {
        return parcc_error_of(
            cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal));
      },
      parcc_end_graph,
      [](void *graph_) {
        return parcc_error_of(
            cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph_), cudaStreamPerThread));
      },
      [](void *graph_) {
        return parcc_error_of(cudaGraphExecDestroy(static_cast<cudaGraphExec_t>(graph_)));
      }};
  return &driver_;
}

template <class... Parameters_>
static const char *parcc_start_kernel(void (*kernel_)(Parameters_...), parcc_shape grid_,
                                      parcc_shape block_, Parameters_... arguments_) {
  void *addresses_[] = {&arguments_..., nullptr};
  return parcc_error_of(cudaLaunchKernel(kernel_, dim3(grid_.x_, grid_.y_, grid_.z_),
                                         dim3(block_.x_, block_.y_, block_.z_), addresses_, 0,
                                         cudaStreamPerThread));
}

static __global__ void parcc_find_changes(void *to_, const void *now_, const void *before_,
                                          unsigned long count_) {
  const unsigned long at_ = static_cast<unsigned long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (at_ >= count_)
    return;
  struct alignas(16) Pair_ {
    unsigned long low_, high_;
  };
  const Pair_ new_ = reinterpret_cast<const Pair_ *>(now_)[at_],
              old_ = reinterpret_cast<const Pair_ *>(before_)[at_];
  reinterpret_cast<Pair_ *>(to_)[at_] = {new_.low_ ^ old_.low_, new_.high_ ^ old_.high_};
}

static __global__ void parcc_copy_rows(char *to_, unsigned long to_pitch_, const char *from_,
                                       const char *before_, unsigned long pitch_, unsigned width_,
                                       unsigned bytes_) {
  const unsigned at_ = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned long row_ = at_ / width_, column_ = at_ % width_,
                      source_ = row_ * pitch_ + column_;
  if (at_ < bytes_)
    to_[row_ * to_pitch_ + column_] = from_[source_] ^ (before_ ? before_[source_] : 0);
}

// cudaMemcpy2D could not compare with the old values on the way.
PARCC_INLINE const char *parcc_start_copy_of_rows(void *to_, unsigned long to_pitch_,
                                                  const void *from_, const void *before_,
                                                  unsigned long pitch_, unsigned long width_,
                                                  unsigned long rows_) {
  void *source_ = const_cast<void *>(from_);
  if (void **pinned_ = to_pitch_ == width_ ? &to_ : pitch_ == width_ ? &source_ : nullptr)
    if (const char *error_ = parcc_error_of(cudaHostGetDevicePointer(pinned_, *pinned_, 0)))
      return error_;
  const unsigned bytes_ = static_cast<unsigned>(width_ * rows_), block_ = 256;
  return parcc_start_kernel(parcc_copy_rows, parcc_shape((bytes_ + block_ - 1) / block_),
                            parcc_shape(block_), static_cast<char *>(to_), to_pitch_,
                            static_cast<const char *>(source_), static_cast<const char *>(before_),
                            pitch_, static_cast<unsigned>(width_), bytes_);
}

PARCC_INLINE const parcc_cuda_transfers *parcc_transfers() {
  static const parcc_cuda_transfers transfers_ = {
      [](void *memory_, unsigned long bytes_) {
        cudaPointerAttributes known_ = {};
        if (const char *error_ = parcc_error_of(cudaPointerGetAttributes(&known_, memory_)))
          return error_;
        return known_.type == cudaMemoryTypeHost
                   ? nullptr
                   : parcc_error_of(cudaHostRegister(
                         memory_, bytes_, cudaHostRegisterPortable | cudaHostRegisterMapped));
      },
      [](void *memory_, unsigned long bytes_) {
        return parcc_error_of(cudaMemsetAsync(memory_, 0, bytes_, cudaStreamPerThread));
      },
      [](void *to_, const void *from_, unsigned long bytes_) {
        return parcc_error_of(
            cudaMemcpyAsync(to_, from_, bytes_, cudaMemcpyDeviceToDevice, cudaStreamPerThread));
      },
      [](void *to_, const void *now_, const void *before_, unsigned long bytes_) {
        void *mapped_ = nullptr;
        if (const char *error_ = parcc_error_of(cudaHostGetDevicePointer(&mapped_, to_, 0)))
          return error_;
        const long count_ = static_cast<long>(bytes_ / 16), block_ = 256;
        return parcc_start_kernel(parcc_find_changes, parcc_shape((count_ + block_ - 1) / block_),
                                  parcc_shape(block_), mapped_, now_, before_, bytes_ / 16);
      },
      parcc_start_copy_of_rows};
  return &transfers_;
}

#endif
