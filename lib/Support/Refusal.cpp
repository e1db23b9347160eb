#include "parcc/Support/Refusal.h"
#include <algorithm>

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

std::string quotedName(std::string_view name) {
  name = name.substr(0, name.find('#'));
  return name.empty() ? "a temporary" : '\'' + std::string(name) + '\'';
}

std::vector<Refusal> Refusal::all() const {
  std::vector<Refusal> list = {{reason, place, message, notes, cause}};
  list.insert(list.end(), others.begin(), others.end());
  return list;
}

void Refusal::add(const Refusal &more) {
  for (const Refusal &each : more.all())
    if (each.message != message && std::ranges::count(others, each.message, &Refusal::message) == 0)
      others.push_back(each);
}

} // namespace parcc
