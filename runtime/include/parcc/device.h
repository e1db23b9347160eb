// Part of <parcc/cuda.h>: what kernels call on a real GPU.
#ifndef PARCC_DEVICE_H
#define PARCC_DEVICE_H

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
