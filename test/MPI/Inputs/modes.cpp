#include <cfenv>

void roundUp(bool up) { std::fesetround(up ? FE_UPWARD : FE_TONEAREST); }
bool tookZeroDivisor() {
  const bool raised = std::fetestexcept(FE_DIVBYZERO) != 0;
  std::feclearexcept(FE_ALL_EXCEPT);
  return raised;
}
