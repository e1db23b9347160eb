/* Part of <parcc/runtime.h>: the arithmetic of loop bounds and of footprints. */
#ifndef PARCC_ARITHMETIC_H
#define PARCC_ARITHMETIC_H

#include "dialect.h"

/* clang-format off */
#define PARCC_DEFINE_MIN_MAX(type_, min_, max_) \
  PARCC_ANYWHERE type_ min_(type_ a_, type_ b_) { return b_ < a_ ? b_ : a_; } \
  PARCC_ANYWHERE type_ max_(type_ a_, type_ b_) { return b_ > a_ ? b_ : a_; }
/* clang-format on */
PARCC_DEFINE_MIN_MAX(long, parcc_min, parcc_max)
PARCC_DEFINE_MIN_MAX(unsigned long, parcc_min_ulong, parcc_max_ulong)
PARCC_DEFINE_MIN_MAX(int, parcc_min_int, parcc_max_int)
PARCC_DEFINE_MIN_MAX(unsigned, parcc_min_uint, parcc_max_uint)
#undef PARCC_DEFINE_MIN_MAX

/* The divisor is positive. */
PARCC_ANYWHERE long parcc_floor_div(long dividend_, long divisor_) {
  return dividend_ / divisor_ - (dividend_ % divisor_ < 0 ? 1 : 0);
}

/* How many values in a row, from `value_` up, leave another remainder. 0 where that is not plain.
 */
PARCC_ANYWHERE long parcc_steps_to_remainder(long value_, long period_, long remainder_) {
  if (value_ < 0 || remainder_ < 0 || remainder_ >= period_)
    return 0;
  value_ %= period_;
  return remainder_ - value_ + (remainder_ < value_ ? period_ : 0);
}

/* How many values in a row, from `value_` up, are less than `end_`, if that is at most `most_`. */
PARCC_ANYWHERE long parcc_steps_below(long value_, long end_, long most_) {
  if (value_ >= end_)
    return 0;
  return PARCC_CAST(
      long, parcc_min_ulong(PARCC_CAST(unsigned long, end_) - PARCC_CAST(unsigned long, value_),
                            PARCC_CAST(unsigned long, most_)));
}

/* Modulo 2^64. */
PARCC_ANYWHERE unsigned long parcc_power(unsigned long base_, unsigned long exponent_) {
  unsigned long result_ = 1;
  for (; exponent_ != 0; exponent_ /= 2, base_ *= base_)
    if (exponent_ % 2 != 0)
      result_ *= base_;
  return result_;
}

/* (a * b + c) % modulus. A modulus of 0 is 2^64. */
PARCC_ANYWHERE unsigned long parcc_multiply_add(unsigned long a_, unsigned long b_,
                                                unsigned long c_, unsigned long modulus_) {
  if ((modulus_ & (modulus_ - 1)) == 0)
    return (a_ * b_ + c_) & (modulus_ - 1);
  if ((a_ | b_ | c_) >> 32 == 0)
    return (a_ * b_ + c_) % modulus_;
  return PARCC_CAST(unsigned long,
                    (__extension__ PARCC_CAST(unsigned __int128, a_) * b_ + c_) % modulus_);
}

/* The state of a linear congruential generator after so many steps, each of which gives the number
 * from `least` on that is congruent to `factor * state + term`. It squares the step, as in Brown,
 * "Random Number Generation with Arbitrary Strides" (1994). */
PARCC_ANYWHERE unsigned long parcc_jump(unsigned long state_, unsigned long factor_,
                                        unsigned long term_, unsigned long modulus_,
                                        unsigned long least_, long steps_) {
  if (steps_ <= 0)
    return state_;
  for (; steps_ > 0; steps_ /= 2) {
    if (steps_ % 2 != 0)
      state_ = parcc_multiply_add(factor_, state_, term_, modulus_);
    term_ = parcc_multiply_add(factor_, term_, term_, modulus_);
    factor_ = parcc_multiply_add(factor_, factor_, 0, modulus_);
  }
  return state_ < least_ ? state_ + modulus_ : state_;
}

/* Whether two values have the same bits, apart from padding. Under -ffinite-math-only, a comparison
 * may take NaN for any number. */
PARCC_INLINE int parcc_same_bits(long double a_, long double b_) {
  union {
    long double value_;
    unsigned char bytes_[sizeof(long double)];
  } left_, right_;
  unsigned byte_, differences_ = 0;
  left_.value_ = a_;
  right_.value_ = b_;
  for (byte_ = 0; byte_ < (__LDBL_MANT_DIG__ == 64 ? 10 : sizeof a_); ++byte_)
    differences_ |= PARCC_CAST(unsigned, left_.bytes_[byte_] ^ right_.bytes_[byte_]);
  return differences_ == 0;
}

/* In a footprint, the least and the greatest `long` mean "unbounded". Any overflow gives one of
 * them, and so does any operation on one. */
#define PARCC_UNBOUNDED __LONG_MAX__

PARCC_INLINE int parcc_is_unbounded(long value_) {
  return value_ == PARCC_UNBOUNDED || value_ == -PARCC_UNBOUNDED - 1;
}

PARCC_INLINE long parcc_times(long a_, long b_) {
  long product_;
  if (parcc_is_unbounded(a_) || parcc_is_unbounded(b_) ||
      __builtin_smull_overflow(a_, b_, &product_) || parcc_is_unbounded(product_))
    return PARCC_UNBOUNDED;
  return product_;
}

PARCC_INLINE long parcc_plus(long a_, long b_) {
  long sum_;
  if (parcc_is_unbounded(a_) || parcc_is_unbounded(b_) || __builtin_saddl_overflow(a_, b_, &sum_) ||
      parcc_is_unbounded(sum_))
    return PARCC_UNBOUNDED;
  return sum_;
}

/* sum + max(first * stride, last * stride), or the greatest `long`. */
PARCC_INLINE long parcc_high(long sum_, long first_, long last_, long stride_) {
  return parcc_plus(sum_, parcc_max(parcc_times(first_, stride_), parcc_times(last_, stride_)));
}

/* sum + min(first * stride, last * stride), or the least `long`. */
PARCC_INLINE long parcc_low(long sum_, long first_, long last_, long stride_) {
  const long one_ = parcc_times(first_, stride_), other_ = parcc_times(last_, stride_);
  const long low_ = parcc_plus(sum_, parcc_min(one_, other_));
  return low_ == PARCC_UNBOUNDED || parcc_max(one_, other_) == PARCC_UNBOUNDED
             ? -PARCC_UNBOUNDED - 1
             : low_;
}

/* Finds the address `offset` bytes from `base`. Fails if it is unbounded or wraps. */
PARCC_INLINE int parcc_locate(const void *base_, long offset_, unsigned long *address_) {
  *address_ = PARCC_ADDRESS(base_) + PARCC_CAST(unsigned long, offset_);
  return !parcc_is_unbounded(offset_) && (*address_ < PARCC_ADDRESS(base_)) == (offset_ < 0);
}

/* Whether bytes [low, high) from p may overlap those from q. An empty range overlaps nothing. */
PARCC_INLINE int parcc_overlap(const void *p_, long p_low_, long p_high_, const void *q_,
                               long q_low_, long q_high_) {
  unsigned long p_begin_, p_end_, q_begin_, q_end_;
  if (p_low_ >= p_high_ || q_low_ >= q_high_)
    return 0;
  if (!parcc_locate(p_, p_low_, &p_begin_) || !parcc_locate(p_, p_high_, &p_end_) ||
      !parcc_locate(q_, q_low_, &q_begin_) || !parcc_locate(q_, q_high_, &q_end_))
    return 1;
  return p_begin_ < q_end_ && q_begin_ < p_end_;
}

#endif
