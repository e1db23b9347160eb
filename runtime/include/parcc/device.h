// Part of <parcc/cuda.h>: what kernels call on a real GPU.
#ifndef PARCC_DEVICE_H
#define PARCC_DEVICE_H

#define PARCC_DEVICE_UNROLL PARCC_PRAGMA(unroll)

// The mask of this thread's group, if a warp divides into groups of so many neighbouring lanes.
PARCC_INLINE __device__ unsigned parcc_lanes_of_group(int width_) {
  const unsigned thread_ = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  return 0xffffffffU >> (32 - width_) << (thread_ & (32U - static_cast<unsigned>(width_)));
}

PARCC_INLINE __device__ void parcc_sync_lanes(int width_) {
  __syncwarp(parcc_lanes_of_group(width_));
}

// From the lane that many above; if the number is negative, from the first lane of the group.
PARCC_INLINE __device__ unsigned parcc_shuffle_word(unsigned word_, int lanes_, int width_ = 32) {
  const unsigned group_ = parcc_lanes_of_group(width_);
  return lanes_ < 0 ? __shfl_sync(group_, word_, 0, width_)
                    : __shfl_down_sync(group_, word_, static_cast<unsigned>(lanes_), width_);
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

// The state of a scan's tile is 0 at first, 1 once its total is stored, and 2 once its running
// value is too. The fences let a thread that sees a state also see what was stored before it.
PARCC_INLINE __device__ void parcc_publish_tile(int *state_, int value_) {
  __threadfence();
  *static_cast<volatile int *>(state_) = value_;
}
PARCC_INLINE __device__ int parcc_await_tile(const int *state_) {
  int value_ = 0;
  while (value_ == 0)
    value_ = *static_cast<const volatile int *>(state_);
  __threadfence();
  return value_;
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
