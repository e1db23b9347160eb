// This is parcc.so. Any compiler can load it, so it can tell the wrong one what is needed, where
// the plugin proper would fail on a missing symbol or crash.
#include "Home.h"
#include <cstdio>

namespace {

/// 0 before LLVM 16, and in a compiler that is not Clang.
unsigned versionOfHost() {
  using GetVersion = void (*)(unsigned *, unsigned *, unsigned *);
  unsigned major = 0, minor = 0, patch = 0;
  if (const auto get = reinterpret_cast<GetVersion>(dlsym(RTLD_DEFAULT, "LLVMGetVersion")))
    get(&major, &minor, &patch);
  return major;
}

__attribute__((constructor)) void loadPlugin() {
  if (versionOfHost() != PARCC_CLANG_VERSION)
    std::fprintf(stderr,
                 "parcc: warning: the plugin needs Clang %d, so no loop is parallelized; "
                 "'parcc --wrap' works with any compiler\n",
                 PARCC_CLANG_VERSION);
  else if (!dlopen((parcc::pluginFolder() / "plugin.so").c_str(), RTLD_NOW))
    std::fprintf(stderr, "parcc: warning: no loop is parallelized: %s\n", dlerror());
}

} // namespace
