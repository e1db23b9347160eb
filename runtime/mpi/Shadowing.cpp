#include "Shadowing.h"
#include <algorithm>
#include <cstdint>
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <span>
#include <string_view>

namespace parcc::runtime::mpi {
namespace {

template <class T> const T *tableOf(ElfW(Sxword) tag) {
  for (const ElfW(Dyn) *entry = _DYNAMIC; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == tag)
      return reinterpret_cast<const T *>(entry->d_un.d_ptr);
  return nullptr;
}

/// Only a hash table tells. In the GNU one, the last chain ends at the last symbol.
std::size_t countSymbols() {
  const auto *header = tableOf<std::uint32_t>(DT_GNU_HASH);
  if (!header)
    return tableOf<std::uint32_t>(DT_HASH)[1];
  const std::uint32_t firstHashed = header[1];
  const std::span buckets(header + 4 + (header[2] * sizeof(ElfW(Addr)) / sizeof *header),
                          header[0]);
  std::uint32_t last = std::ranges::max(buckets);
  if (last < firstHashed)
    return firstHashed;
  while ((buckets.data()[buckets.size() + last - firstHashed] & 1) == 0)
    ++last;
  return last + 1;
}

/// An allocator is meant to replace the library's, and so are the names that a program may not use.
bool isMeantToReplace(std::string_view name) {
  return name.starts_with('_') || name.ends_with("alloc") || name.starts_with("mall") ||
         name.ends_with("memalign") || name == "free" || name == "reallocarray";
}

} // namespace

const char *findShadowedName() {
  void *library = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
  const auto *versions = tableOf<ElfW(Half)>(DT_VERSYM);
  const std::span symbols(tableOf<ElfW(Sym)>(DT_SYMTAB), countSymbols());
  for (std::size_t index = 0; library && index < symbols.size(); ++index) {
    const char *name = tableOf<char>(DT_STRTAB) + symbols[index].st_name;
    // The executable's copy of a variable such as `stdout` has the library's version.
    const bool isOwn =
        symbols[index].st_shndx != SHN_UNDEF && (!versions || versions[index] <= VER_NDX_GLOBAL);
    if (isOwn && !isMeantToReplace(name) && dlsym(library, name))
      return name;
  }
  dlerror();
  return nullptr;
}

} // namespace parcc::runtime::mpi
