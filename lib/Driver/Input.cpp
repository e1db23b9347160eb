#include "Input.h"
#include "Command.h"
#include "Failure.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"

namespace parcc::driver {
namespace {

/// The frontend and the compiler must see the same flags, as these define macros.
Words allFlags(const std::string &input, const Options &options, const Toolchain &toolchain) {
  // The input may be an earlier output.
  Words flags = expandResponseFiles(options.flags) + Words{toolchain.includeFlag()};
  if (!options.databaseFolder.empty())
    flags = flagsFromDatabase(options.databaseFolder, input) + flags;
  if (input == "-" && !hasFlag(flags, "-x"))
    flags = Words{"-x", options.output.ends_with(".c") ? "c" : "c++"} + flags;
  if (options.outputKind != OutputKind::Object && options.outputKind != OutputKind::Executable)
    return flags;
  Words defaults;
  if (!hasFlag(flags, "-O"))
    defaults.emplace_back("-O3");
  if (!hasFlag(flags, "-march=") && !hasFlag(flags, "-mcpu="))
    defaults.emplace_back("-march=native");
  if (options.outputKind == OutputKind::Executable)
    llvm::append_range(defaults, lineTableFlags(flags));
  return defaults + flags;
}

} // namespace

Input::Input(const std::string &path, const Options &options, const Toolchain &toolchain)
    : path(path), flags(allFlags(path, options, toolchain)),
      isCxx(llvm::is_contained(flags, "c++") ||
            !(path.ends_with(".c") || llvm::is_contained(flags, "c"))) {
  // Among files of both languages, each takes the standard that is meant for its own.
  if (options.inputs.size() > 1)
    std::erase_if(flags, [&](llvm::StringRef flag) {
      return flag.starts_with("-std=") && flag.contains("++") != isCxx;
    });
  readingFlags = frontendFlags(flags) + flagsToReadAs(hostCompiler(isCxx), isCxx ? "c++" : "c");
}

Translated Input::translateOrKeep(const Options &options, Watchdog &watchdog,
                                  const effects::Findings *whole) const {
  try {
    return translateFile(path, readingFlags, options, watchdog, whole, parsed ? &*parsed : nullptr);
  } catch (const Unreadable &failure) {
    const std::string cause = firstErrorIn(failure.what());
    if (whole || cause.empty() || !llvm::sys::fs::is_regular_file(path) ||
        llvm::Regex("parcc[ \t]+require").match(readFile(path)) ||
        !accepts(hostCompiler(isCxx), compileFlags(flags), path))
      throw;
    llvm::errs() << asWrittenWarning(path, cause);
    return {{.path = path,
             .text = readFile(path),
             .language = isCxx ? emit::Language::Cxx : emit::Language::C},
            {}};
  }
}

} // namespace parcc::driver
