// Part of <parcc/cuda.h>: all that touches a real GPU.
#ifndef PARCC_DEVICE_H
#define PARCC_DEVICE_H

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

#define PARCC_DEVICE_UNROLL PARCC_PRAGMA(unroll)

// From the lane that many above; if the number is negative, from the first lane.
PARCC_INLINE __device__ unsigned parcc_shuffle_word(unsigned word_, int lanes_) {
  return lanes_ < 0 ? __shfl_sync(0xffffffffU, word_, 0)
                    : __shfl_down_sync(0xffffffffU, word_, static_cast<unsigned>(lanes_));
}

// The same value, of which the compiler knows nothing.
PARCC_INLINE __device__ long parcc_afresh(long value_) {
  asm volatile("" : "+l"(value_));
  return value_;
}

// Each is rounded to nearest on its own, whatever nvcc's flags say.
#define PARCC_DEFINE_ROUNDED(name_)                                                                \
  PARCC_INLINE __device__ float parcc_##name_##_rn(float a_, float b_) {                           \
    return __f##name_##_rn(a_, b_);                                                                \
  }                                                                                                \
  PARCC_INLINE __device__ double parcc_##name_##_rn(double a_, double b_) {                        \
    return __d##name_##_rn(a_, b_);                                                                \
  }
PARCC_DEFINE_ROUNDED(add)
PARCC_DEFINE_ROUNDED(sub)
PARCC_DEFINE_ROUNDED(mul)
PARCC_DEFINE_ROUNDED(div)
#undef PARCC_DEFINE_ROUNDED

// Moves 16 bytes, aligned at both ends, in one load and one store.
template <class Type_> static __device__ void parcc_copy_vector(Type_ *to_, const Type_ *from_) {
  struct alignas(16) Vector_ {
    Type_ lanes_[16 / sizeof(Type_)];
  };
  *reinterpret_cast<Vector_ *>(to_) = *reinterpret_cast<const Vector_ *>(from_);
}

// For integers and floats of 32 and 64 bits. Returns the old value.
template <class Type_> static __device__ Type_ parcc_atomic_add(Type_ *target_, Type_ value_) {
  return atomicAdd(target_, value_);
}
PARCC_INLINE __device__ unsigned long parcc_atomic_add(unsigned long *target_,
                                                       unsigned long value_) {
  return atomicAdd(reinterpret_cast<unsigned long long *>(target_), value_);
}
PARCC_INLINE __device__ long parcc_atomic_add(long *target_, long value_) {
  return static_cast<long>(parcc_atomic_add(reinterpret_cast<unsigned long *>(target_),
                                            static_cast<unsigned long>(value_)));
}

// GCC's built-ins of these names, for 32 and 64 bits.
template <class Type_> static __device__ int parcc_popcount(Type_ value_) {
  return sizeof value_ == 8 ? __popcll(value_) : __popc(static_cast<unsigned>(value_));
}
template <class Type_> static __device__ int parcc_clz(Type_ value_) {
  return sizeof value_ == 8 ? __clzll(value_) : __clz(static_cast<int>(value_));
}
template <class Type_> static __device__ int parcc_ffs(Type_ value_) {
  return sizeof value_ == 8 ? __ffsll(value_) : __ffs(static_cast<int>(value_));
}

#endif
