#pragma once
#include "parcc/Support/Settings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace parcc {

/// As in `parcc_heat_12_5f0c3a`, so that the outputs of several compilations can share a unit.
inline std::string uniqueName(const std::string &name, llvm::StringRef identity) {
  constexpr std::size_t digits = 6;
  return name + '_' +
         llvm::utohexstr(llvm::xxh3_64bits(identity) >> (64 - 4 * digits), true, digits);
}

/// A name must not depend on a folder that the build hides.
inline std::string withMappedPaths(std::string identity, const Settings &settings) {
  for (const auto &[from, to] : settings.prefixMaps)
    if (!from.empty())
      identity = llvm::join(llvm::split(identity, from), to);
  return identity;
}

} // namespace parcc
