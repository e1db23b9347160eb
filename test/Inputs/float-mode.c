// Sets modes where parcc does not see it, and in a way that fegetround does not see either.
#include <xmmintrin.h>

void roundUpward(void) { _MM_SET_ROUNDING_MODE(_MM_ROUND_UP); }
void resetMode(void) { _MM_SET_ROUNDING_MODE(_MM_ROUND_NEAREST); }
void trapInvalid(void) { _MM_SET_EXCEPTION_MASK(_MM_MASK_MASK & ~_MM_MASK_INVALID); }
void flushToZero(void) { _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON); }
