#include "parcc/Support/Settings.h"

namespace parcc {

std::string Settings::mapped(const std::string &path) const {
  std::string result = path;
  for (const auto &[from, to] : prefixMaps)
    if (path.starts_with(from))
      result = to + path.substr(from.size());
  return result;
}

} // namespace parcc
