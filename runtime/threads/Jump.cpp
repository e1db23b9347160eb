// Jumps a linear congruential generator ahead, by squaring its step (Brown, "Random Number
// Generation with Arbitrary Strides", 1994).
#include "parcc/forall.h"

unsigned long parcc_jump(unsigned long state, unsigned long factor, unsigned long term,
                         unsigned long modulus, long steps) {
  const auto apply = [&](unsigned long value, unsigned long addend) {
    const auto exact = __extension__ static_cast<unsigned __int128>(factor) * value + addend;
    return static_cast<unsigned long>(modulus == 0 ? exact : exact % modulus);
  };
  for (; steps > 0; steps /= 2) {
    if (steps % 2 != 0)
      state = apply(state, term);
    term = apply(term, term);
    factor = apply(factor, 0);
  }
  return state;
}
