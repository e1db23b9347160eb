#pragma once
#include <dlfcn.h>
#include <filesystem>

namespace parcc {

/// Where the calling library lies: `lib/parcc` of the installation.
static std::filesystem::path pluginFolder() {
  Dl_info self{};
  dladdr(reinterpret_cast<void *>(&pluginFolder), &self);
  std::error_code ignored;
  return std::filesystem::canonical(self.dli_fname, ignored).parent_path();
}

} // namespace parcc
