/* Part of <parcc/runtime.h>: the widest vectors of the machine that the file is built for. */
#ifndef PARCC_VECTOR_H
#define PARCC_VECTOR_H

#include "dialect.h"

#if defined __AVX512F__
#define PARCC_VECTOR_BYTES 64
#elif defined __AVX__
#define PARCC_VECTOR_BYTES 32
#else
#define PARCC_VECTOR_BYTES 16
#endif

/* A register tile is two vectors wide, and leaves a few registers for the operands. Generated code
 * relies on the number of rows dividing 12. */
#if defined __AVX512F__ || defined __aarch64__
#define PARCC_TILE_ROWS 12
#else
#define PARCC_TILE_ROWS 6
#endif

/* PARCC_UNROLL stands before a loop of at most 32 trips. After PARCC_PURE_ROOTS, parcc_sqrt leaves
 * errno alone, without which no loop around it is vectorized. */
#ifdef __clang__
#define PARCC_UNROLL PARCC_PRAGMA(unroll)
#else
#define PARCC_UNROLL PARCC_PRAGMA(GCC unroll 32)
#endif
#define PARCC_PURE_ROOTS
#define parcc_sqrt __builtin_sqrt
#define parcc_sqrtf __builtin_sqrtf
#if defined __clang__
#if __has_builtin(__builtin_elementwise_sqrt)
#undef parcc_sqrt
#undef parcc_sqrtf
#define parcc_sqrt(value_) __builtin_elementwise_sqrt(PARCC_CAST(double, value_))
#define parcc_sqrtf(value_) __builtin_elementwise_sqrt(PARCC_CAST(float, value_))
#endif
#elif !defined __CUDACC__
#undef PARCC_PURE_ROOTS
#ifdef __cplusplus
#define PARCC_C_LINKAGE extern "C"
#else
#define PARCC_C_LINKAGE extern
#endif
#define PARCC_PURE_ROOTS                                                                           \
  PARCC_IGNORE("-Wredundant-decls")                                                                \
  PARCC_C_LINKAGE double __builtin_sqrt(double) __attribute__((__const__));                        \
  PARCC_C_LINKAGE float __builtin_sqrtf(float) __attribute__((__const__));
#endif

/* GCC vectorizes no loads with a constant stride such as 5 or 10, but does with an unknown one. */
PARCC_INLINE long parcc_opaque(long value_) {
#ifndef __clang__
  __asm__("" : "+r"(value_));
#endif
  return value_;
}

/* Under --fp=fast, GCC calls the vector forms that glibc has of these. */
/* clang-format off */
#if defined __x86_64__ && defined __gnu_linux__ && !defined __clang__ && !defined __CUDACC__
#define PARCC_DEFINE_FAST(type_, name_, parameters_, arguments_) \
  PARCC_C_LINKAGE type_ parcc_fast_##name_ parameters_ __asm__(#name_) \
      __attribute__((__const__, __nothrow__, __simd__("notinbranch")));
#else
#define PARCC_DEFINE_FAST(type_, name_, parameters_, arguments_) \
  PARCC_INLINE type_ parcc_fast_##name_ parameters_ { return __builtin_##name_ arguments_; }
#endif
PARCC_DEFINE_FAST(double, exp, (double x_), (x_))
PARCC_DEFINE_FAST(double, log, (double x_), (x_))
PARCC_DEFINE_FAST(double, sin, (double x_), (x_))
PARCC_DEFINE_FAST(double, cos, (double x_), (x_))
PARCC_DEFINE_FAST(double, pow, (double x_, double y_), (x_, y_))
PARCC_DEFINE_FAST(float, expf, (float x_), (x_))
PARCC_DEFINE_FAST(float, logf, (float x_), (x_))
PARCC_DEFINE_FAST(float, sinf, (float x_), (x_))
PARCC_DEFINE_FAST(float, cosf, (float x_), (x_))
PARCC_DEFINE_FAST(float, powf, (float x_, float y_), (x_, y_))
#undef PARCC_DEFINE_FAST
/* clang-format on */

/* parcc_vf64 is a vector, parcc_any_vf64 one at any address, parcc_splat_vf64(x) has x in every
 * lane, and parcc_less_vf64(a, b, x, y) is `a < b ? x : y` in each; parcc_at_most_vf64 likewise. */
/* clang-format off */
#define PARCC_DEFINE_CHOICE(name_, function_, comparison_) \
  PARCC_INLINE parcc_##name_ function_(parcc_##name_ a_, parcc_##name_ b_, parcc_##name_ x_, \
                                       parcc_##name_ y_) { \
    typedef __typeof__(a_ < b_) mask_; \
    const mask_ holds_ = a_ comparison_ b_; \
    return PARCC_SAME_BITS(parcc_##name_, (holds_ & PARCC_SAME_BITS(mask_, x_)) | \
                                          (~holds_ & PARCC_SAME_BITS(mask_, y_))); \
  }
#define PARCC_DEFINE_VECTOR(name_, type_) \
  typedef type_ parcc_##name_ __attribute__((__vector_size__(PARCC_VECTOR_BYTES))); \
  typedef type_ parcc_any_##name_ \
      __attribute__((__vector_size__(PARCC_VECTOR_BYTES), __aligned__(1), __may_alias__)); \
  PARCC_INLINE parcc_##name_ parcc_splat_##name_(type_ value_) { \
    const parcc_##name_ zero_ = {0}; \
    return value_ - zero_; \
  } \
  PARCC_DEFINE_CHOICE(name_, parcc_less_##name_, <) \
  PARCC_DEFINE_CHOICE(name_, parcc_at_most_##name_, <=)
/* clang-format on */
#ifdef __cplusplus
#define PARCC_SAME_BITS(type_, vector_) reinterpret_cast<type_>(vector_)
#else
#define PARCC_SAME_BITS(type_, vector_) ((type_)(vector_))
#endif
PARCC_BEGIN_GENERATED
PARCC_DEFINE_VECTOR(vi32, int)
PARCC_DEFINE_VECTOR(vu32, unsigned)
PARCC_DEFINE_VECTOR(vi64, long)
PARCC_DEFINE_VECTOR(vu64, unsigned long)
PARCC_DEFINE_VECTOR(vf32, float)
PARCC_DEFINE_VECTOR(vf64, double)
PARCC_END_GENERATED
#undef PARCC_DEFINE_VECTOR
#undef PARCC_DEFINE_CHOICE
#undef PARCC_SAME_BITS

#endif
