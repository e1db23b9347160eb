/* Part of <parcc/runtime.h>: how the compiler that builds generated code confirms what parcc took
 * for granted when it read the source. Every test here folds to a constant. */
#ifndef PARCC_PREMISES_H
#define PARCC_PREMISES_H

#include "dialect.h"
#include "verify.h"

/* clang-format off */
#ifdef __NVCC__
#define PARCC_IGNORE_OFFSETOF _Pragma("nv_diag_suppress 1215, 1427, 1444")
#else
#define PARCC_IGNORE_OFFSETOF
#endif
#define PARCC_BEGIN_PREMISES \
  PARCC_BEGIN_GENERATED PARCC_IGNORE_OFFSETOF PARCC_IGNORE("-Winvalid-offsetof") \
  PARCC_IGNORE("-Wdeprecated-declarations") PARCC_IGNORE("-Wundef")
#define PARCC_END_PREMISES PARCC_END_GENERATED
/* clang-format on */

/* The result of a test. A flag may define `int` as a macro where the test stands. */
typedef int parcc_truth;

/* Whether two texts in parentheses expand to the same tokens. */
#define PARCC_TEXT(text_) #text_
#define PARCC_SAME_TEXT(a_, b_) (__builtin_strcmp(PARCC_TEXT(a_), PARCC_TEXT(b_)) == 0)

/* Whether an expression has a type, qualifiers aside. */
#ifdef __cplusplus
extern "C++" {
template <class A_, class B_> struct parcc_same {
  enum { parcc_holds = 0 };
};
template <class A_> struct parcc_same<A_, A_> {
  enum { parcc_holds = 1 };
};
}
#define PARCC_HAS_TYPE(value_of_, type_)                                                           \
  (parcc_same<const volatile __typeof__(value_of_), const volatile type_>::parcc_holds != 0)
#else
#define PARCC_HAS_TYPE(value_of_, type_) __builtin_types_compatible_p(__typeof__(value_of_), type_)
#endif

/* The ways in which flags change what the plain types and operators mean. */
#define PARCC_USUAL_DIALECT 0
#define PARCC_UNSIGNED_CHAR 0x1
#define PARCC_SHORT_ENUMS 0x2
#define PARCC_SHORT_WCHAR 0x4
#define PARCC_PACKED_STRUCTS 0x8
#define PARCC_MS_BITFIELDS 0x10
#define PARCC_OTHER_LONG_DOUBLE 0x20
#define PARCC_OTHER_DIALECT 0x40 /* one that parcc cannot read */

/* MemorySanitizer does not see the runtime's stores, and objects to the loads before a nest. */
#define PARCC_TRACKS_INITIALIZATION 0
#ifdef __has_feature
#if __has_feature(memory_sanitizer)
#undef PARCC_TRACKS_INITIALIZATION
#define PARCC_TRACKS_INITIALIZATION 1
#endif
#endif

PARCC_BEGIN_GENERATED
enum parcc_sample_enum { parcc_sample_enumerator };
struct parcc_sample_record {
  char first_;
  long double second_;
};
struct parcc_sample_bits {
  int signed_ : 2;
  __extension__ char narrow_ : 2;
};

PARCC_INLINE int parcc_dialect(void) {
  struct parcc_sample_bits bits_ = {-1, 0};
  struct {
    int value_;
  } record_ = {1};
  const int plain_ = 1;
  const unsigned char *const of_record_ =
      PARCC_CAST(const unsigned char *, PARCC_CAST(const void *, &record_));
  const unsigned char *const of_plain_ =
      PARCC_CAST(const unsigned char *, PARCC_CAST(const void *, &plain_));
  return (PARCC_CAST(char, -1) > 0 ? PARCC_UNSIGNED_CHAR : 0) |
         (sizeof(enum parcc_sample_enum) != 4 ? PARCC_SHORT_ENUMS : 0) |
         (sizeof(L'a') != 4 ? PARCC_SHORT_WCHAR : 0) |
         (sizeof(struct parcc_sample_record) != 2 * sizeof(long double) ? PARCC_PACKED_STRUCTS
                                                                        : 0) |
         (sizeof bits_ > 4 ? PARCC_MS_BITFIELDS : 0) |
         (__LDBL_MANT_DIG__ != 64 ? PARCC_OTHER_LONG_DOUBLE : 0) |
         (bits_.signed_ != -1 || sizeof 1.0 != 8 || __FLT_EVAL_METHOD__ % 16 != 0 || 'a' != 97 ||
                  *of_record_ != *of_plain_ || PARCC_TRACKS_INITIALIZATION
              ? PARCC_OTHER_DIALECT
              : 0);
}

/* Whether signed overflow is undefined, as it is without -fwrapv. The compiler then folds this
 * test of any variable. nvcc, and Clang unless it optimizes, cannot tell. */
PARCC_INLINE int parcc_overflow_is_undefined(void) {
#if defined(__NVCC__) || (defined(__clang__) && !defined(__OPTIMIZE__))
  return 1;
#else
  return __builtin_constant_p(parcc_verifying + 1 > parcc_verifying);
#endif
}

/* Whether a product of complex numbers recovers infinities, as it does without
 * -fcx-limited-range. */
#if defined(__GCC_IEC_559_COMPLEX) && __GCC_IEC_559_COMPLEX < __GCC_IEC_559
#define PARCC_FULL_COMPLEX_RANGE 0
#else
#define PARCC_FULL_COMPLEX_RANGE 1
#endif

/* Whether a closure holds its captures in the order in which the text first names them. */
#if defined(__cplusplus) && __cplusplus >= 201103L
PARCC_INLINE int parcc_captures_are_in_order(void) {
  char a_ = 1, b_ = 2, c_ = 3;
  long wide_ = 0;
  auto listed_ = [c_, a_, b_, wide_] { return a_ + b_ + c_ + wide_; };
  auto implied_ = [=] { return c_ + a_ + b_ + wide_; };
  return __builtin_memcmp(&listed_, "\3\1\2", 3) == 0 &&
         __builtin_memcmp(&implied_, "\3\1\2", 3) == 0;
}
#endif

/* Whether a function builds its result in place, as it does without -fno-elide-constructors. */
#ifdef __cplusplus
struct parcc_sample_copy {
  int is_copy_;
  parcc_sample_copy() : is_copy_(0) {}
  parcc_sample_copy(const parcc_sample_copy &) : is_copy_(1) {}
  static parcc_sample_copy make_() {
    parcc_sample_copy named_;
    return named_;
  }
};
PARCC_INLINE int parcc_copies_are_elided(void) { return parcc_sample_copy::make_().is_copy_ == 0; }
#endif
PARCC_END_GENERATED

#endif
