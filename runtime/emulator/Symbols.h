#pragma once
#include <string>
#include <vector>

namespace parcc::emulator {

struct Extent {
  std::size_t offset, bytes;
};

/// Where the variables lie in a section of the running executable, which has `bytes` bytes. If its
/// symbol table does not say, the whole section counts as one variable.
std::vector<Extent> variablesOfSection(std::string_view name, std::size_t bytes);
/// Without its parameters; "?" if the symbol table does not say.
std::string nameOfFunction(const void *entry);

} // namespace parcc::emulator
