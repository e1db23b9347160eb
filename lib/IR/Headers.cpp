#include "parcc/IR/Headers.h"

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
  }
  return moving;
}

} // namespace parcc::ir
