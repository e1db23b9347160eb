#include "parcc/IR/Headers.h"
#include <algorithm>

namespace parcc::ir {

std::optional<std::set<std::string>> Headers::movingWith(const std::string &header) const {
  std::set<std::string> moving;
  for (std::vector<std::string> pending = {header}; !pending.empty();) {
    const std::string next = std::move(pending.back());
    pending.pop_back();
    if (next == mainFile || !moving.insert(next).second)
      continue;
    const auto found = movable.find(next);
    if (found == movable.end())
      return std::nullopt;
    // A guard's macro keeps a second copy out, but `#pragma once` does not know the moved text.
    for (const Inclusion &inclusion : inclusions)
      if (inclusion.included == next && (inclusion.wasEntered || found->second.hasPragmaOnce))
        pending.push_back(inclusion.includer);
    // Forced headers keep their order and their names only if they move together.
    const auto forces = [&](const Inclusion &each) {
      return !each.forcedName.empty() && each.included == next;
    };
    if (std::ranges::any_of(inclusions, forces))
      for (const Inclusion &inclusion : inclusions)
        if (!inclusion.forcedName.empty() && !inclusion.isOfSystem)
          pending.push_back(inclusion.included);
  }
  return moving;
}

} // namespace parcc::ir
