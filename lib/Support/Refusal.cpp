#include "parcc/Support/Refusal.h"

namespace parcc {

std::string_view codeOf(Reason reason) {
  switch (reason) {
  case Reason::Call:
    return "call";
  case Reason::SideEffect:
    return "side-effect";
  case Reason::ControlFlow:
    return "control-flow";
  case Reason::Construct:
    return "construct";
  case Reason::Site:
    return "site";
  case Reason::Disabled:
    return "disabled";
  case Reason::Dependence:
    return "dependence";
  case Reason::Aliasing:
    return "aliasing";
  case Reason::Uncheckable:
    return "uncheckable";
  case Reason::Target:
    return "target";
  case Reason::Unprofitable:
    return "unprofitable";
  case Reason::Limit:
    return "limit";
  case Reason::InternalError:
    break;
  }
  return "internal-error";
}

} // namespace parcc
