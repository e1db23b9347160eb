// Part of <parcc/cuda.h>: all that touches a real GPU.
#ifndef PARCC_DEVICE_H
#define PARCC_DEVICE_H

// Also clears the error, which the user's own CUDA code would otherwise find.
PARCC_INLINE const char *parcc_error_of(cudaError_t status_) {
  if (status_ == cudaSuccess)
    return nullptr;
  cudaGetLastError();
  return cudaGetErrorString(status_);
}

PARCC_INLINE const parcc_cuda_driver *parcc_driver() {
  static const parcc_cuda_driver driver_ = {
      [] { return parcc_error_of(cudaFree(nullptr)); },
      [](void **result_, unsigned long skipped_, unsigned long bytes_) {
        return parcc_error_of(cudaMalloc(result_, skipped_ + bytes_));
      },
      [](void *memory_) { return parcc_error_of(cudaFree(memory_)); },
      [](void *to_, const void *from_, unsigned long bytes_) {
        return parcc_error_of(cudaMemcpy(to_, from_, bytes_, cudaMemcpyHostToDevice));
      },
      [](void *to_, const void *from_, unsigned long bytes_) {
        return parcc_error_of(cudaMemcpy(to_, from_, bytes_, cudaMemcpyDeviceToHost));
      },
      [] { return parcc_error_of(cudaStreamSynchronize(nullptr)); }};
  return &driver_;
}

template <class... Parameters_>
static const char *parcc_start_kernel(void (*kernel_)(Parameters_...), parcc_shape grid_,
                                      parcc_shape block_, Parameters_... arguments_) {
  void *addresses_[] = {&arguments_..., nullptr};
  return parcc_error_of(cudaLaunchKernel(kernel_, dim3(grid_.x_, grid_.y_, grid_.z_),
                                         dim3(block_.x_, block_.y_, block_.z_), addresses_));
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
