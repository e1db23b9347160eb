#include "Symbols.h"
#include <boost/core/demangle.hpp>
#include <fstream>
#include <link.h>

namespace parcc::emulator {
namespace {

template <class T>
std::vector<T> readArray(std::ifstream &file, std::size_t at, std::size_t bytes) {
  std::vector<T> items(bytes / sizeof(T));
  file.seekg(static_cast<std::streamoff>(at));
  file.read(reinterpret_cast<char *>(items.data()),
            static_cast<std::streamsize>(items.size() * sizeof(T)));
  return items;
}

template <class T> std::vector<T> contentOf(std::ifstream &file, const Elf64_Shdr &section) {
  return readArray<T>(file, section.sh_offset, section.sh_size);
}

/// Calls `visit(symbol, its name, its section, that section's name)` for what the executable
/// defines.
template <class Visit> void forEachSymbol(Visit visit) {
  std::ifstream file("/proc/self/exe", std::ios::binary);
  const Elf64_Ehdr header = readArray<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr)).front();
  const auto sections =
      readArray<Elf64_Shdr>(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  if (!file || header.e_shstrndx >= sections.size())
    return;
  const auto sectionNames = contentOf<char>(file, sections[header.e_shstrndx]);
  for (const Elf64_Shdr &table : sections) {
    if (table.sh_type != SHT_SYMTAB)
      continue;
    const auto names = contentOf<char>(file, sections.at(table.sh_link));
    for (const Elf64_Sym &symbol : contentOf<Elf64_Sym>(file, table))
      if (symbol.st_shndx < sections.size()) {
        const Elf64_Shdr &home = sections[symbol.st_shndx];
        visit(symbol, &names.at(symbol.st_name), home, &sectionNames.at(home.sh_name));
      }
  }
}

} // namespace

std::vector<Extent> variablesOfSection(std::string_view name, std::size_t bytes) {
  std::vector<Extent> variables;
  forEachSymbol([&](const Elf64_Sym &symbol, const char *, const Elf64_Shdr &home,
                    const char *homeName) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && home.sh_size == bytes && homeName == name)
      variables.push_back({symbol.st_value - home.sh_addr, symbol.st_size});
  });
  return variables.empty() ? std::vector<Extent>{{0, bytes}} : variables;
}

std::string nameOfFunction(const void *entry) {
  // The executable comes first among the loaded objects.
  const Elf64_Addr unrelocated = reinterpret_cast<Elf64_Addr>(entry) - _r_debug.r_map->l_addr;
  std::string found = "?";
  forEachSymbol([&](const Elf64_Sym &symbol, const char *name, const Elf64_Shdr &, const char *) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value == unrelocated)
      found = boost::core::demangle(name);
  });
  return found.substr(0, found.find('('));
}

} // namespace parcc::emulator
