/* Part of <parcc/runtime.h>: what the C library and the compiler compute for complex numbers. Each
 * function takes 0 or 1, for the part that it is to return, and then the parts of its operands. */
#ifndef PARCC_COMPLEX_MATHS_H
#define PARCC_COMPLEX_MATHS_H

#include "dialect.h"

/* The library's functions are declared `const`, so that one call serves both parts. */
/* clang-format off */
#define PARCC_DEFINE_UNARY(type_, name_) \
  extern parcc_##type_##_pair parcc_library_##name_(parcc_##type_##_pair) __asm__(#name_) \
      __attribute__((__const__, __nothrow__)); \
  PARCC_INLINE type_ parcc_complex_##name_(int part_, type_ x_, type_ y_) { \
    return parcc_##type_##_part(part_, parcc_library_##name_(parcc_##type_##_join(x_, y_))); \
  }
#define PARCC_DEFINE_COMPLEX(type_, divide_) \
  __extension__ typedef _Complex type_ parcc_##type_##_pair; \
  PARCC_INLINE parcc_##type_##_pair parcc_##type_##_join(type_ x_, type_ y_) { \
    parcc_##type_##_pair z_ = 0; \
    __real__ z_ = x_; \
    __imag__ z_ = y_; \
    return z_; \
  } \
  PARCC_INLINE type_ parcc_##type_##_part(int part_, parcc_##type_##_pair z_) { \
    return part_ ? __imag__ z_ : __real__ z_; \
  } \
  PARCC_INLINE type_ divide_(int part_, type_ a_, type_ b_, type_ c_, type_ d_) { \
    return parcc_##type_##_part(part_, parcc_##type_##_join(a_, b_) / parcc_##type_##_join(c_, d_)); \
  }
#define PARCC_DEFINE_BOTH(name_) \
  PARCC_DEFINE_UNARY(double, name_) PARCC_DEFINE_UNARY(float, name_##f)

PARCC_BEGIN_GENERATED
PARCC_DEFINE_COMPLEX(double, parcc_complex_divide)
PARCC_DEFINE_COMPLEX(float, parcc_complex_dividef)
PARCC_DEFINE_BOTH(cexp) PARCC_DEFINE_BOTH(clog) PARCC_DEFINE_BOTH(csqrt)
PARCC_DEFINE_BOTH(csin) PARCC_DEFINE_BOTH(ccos) PARCC_DEFINE_BOTH(ctan)
PARCC_DEFINE_BOTH(csinh) PARCC_DEFINE_BOTH(ccosh) PARCC_DEFINE_BOTH(ctanh)
PARCC_END_GENERATED
/* clang-format on */
#undef PARCC_DEFINE_BOTH
#undef PARCC_DEFINE_COMPLEX
#undef PARCC_DEFINE_UNARY

#endif
