#include "parcc/Support/Remarks.h"

namespace parcc {

std::string toString(Distance distance) {
  switch (distance.sign) {
  case Distance::Sign::Constant:
    return std::to_string(distance.value);
  case Distance::Sign::Positive:
    return "+";
  case Distance::Sign::Negative:
    return "-";
  case Distance::Sign::NonNegative:
    return "0+";
  case Distance::Sign::NonPositive:
    return "0-";
  case Distance::Sign::Any:
    break;
  }
  return "*";
}

std::string toString(const DistanceVector &distances) {
  std::string text;
  for (const Distance distance : distances)
    text += (text.empty() ? "" : ",") + toString(distance);
  return '[' + text + ']';
}

const Refusal *LoopRemark::obstacle() const {
  if (judged.obstacle)
    return &*judged.obstacle;
  return leftSerial && !nest ? &*leftSerial : nullptr;
}

} // namespace parcc
