#include "Symbols.h"
#include <elf.h>
#include <fstream>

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

} // namespace

std::vector<Extent> variablesOfSection(std::string_view name, std::size_t bytes) {
  std::ifstream file("/proc/self/exe", std::ios::binary);
  const Elf64_Ehdr header = readArray<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr)).front();
  const auto sections =
      readArray<Elf64_Shdr>(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  if (!file || header.e_shstrndx >= sections.size())
    return {{0, bytes}};
  const auto names = contentOf<char>(file, sections[header.e_shstrndx]);

  std::vector<Extent> variables;
  for (const Elf64_Shdr &table : sections) {
    if (table.sh_type != SHT_SYMTAB)
      continue;
    for (const Elf64_Sym &symbol : contentOf<Elf64_Sym>(file, table)) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx >= sections.size())
        continue;
      const Elf64_Shdr &home = sections[symbol.st_shndx];
      if (home.sh_size == bytes && &names.at(home.sh_name) == name)
        variables.push_back({symbol.st_value - home.sh_addr, symbol.st_size});
    }
  }
  return variables.empty() ? std::vector<Extent>{{0, bytes}} : variables;
}

} // namespace parcc::emulator
