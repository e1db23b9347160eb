#include "FloatModes.h"
#include "parcc/session.h"
#include <cfenv>
#include <cfloat>

namespace {

/// Arithmetic also shows what `<cfenv>` does not, such as a mode that was written to MXCSR.
bool holdsQuietly(bool (*test)()) {
  std::fenv_t saved;
  std::feholdexcept(&saved);
  const volatile bool holds = test();
  std::fesetenv(&saved);
  return holds;
}

} // namespace

bool parcc::runtime::trapsFloatExceptions() {
#ifdef __x86_64__
  // `fegetexcept` reads only the x87's masks.
  constexpr unsigned allMasks = 0x1f80;
  if ((__builtin_ia32_stmxcsr() & allMasks) != allMasks)
    return true;
#endif
  return fegetexcept() > 0;
}

bool parcc::runtime::roundsToNearest() {
  return holdsQuietly([] {
    const volatile double one = 1, tiny = DBL_EPSILON / 16;
    return one + tiny == one && one - tiny == one;
  });
}

int parcc_keeps_subnormals() {
  return holdsQuietly([] {
    const volatile double least = DBL_MIN, half = least / 2;
    return half * 2 == least;
  });
}
