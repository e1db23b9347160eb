#include "Launchers.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

namespace parcc::driver {
namespace {

using llvm::StringRef;
using llvm::sys::path::filename;

bool isCache(StringRef word) {
  return llvm::is_contained({"ccache", "sccache", "distcc", "icecc", "buildcache"}, filename(word));
}

bool isAssignment(StringRef word) {
  static const llvm::Regex form("^[A-Za-z_][A-Za-z0-9_]*=");
  return form.match(word);
}

bool isCompiler(StringRef word) {
  static const llvm::Regex name(
      R"((^|-)(mpi)?(g?cc|[gc]\+\+|clang(\+\+)?|cxx|CC|icp?x)(-[0-9.]+)?$)");
  if (word.starts_with('-') || isAssignment(word) || !name.match(filename(word)))
    return false;
  const auto program = llvm::sys::findProgramByName(word);
  return program && llvm::sys::fs::can_execute(*program);
}

} // namespace

std::size_t countCompilerWords(const Words &command) {
  // What follows these is surely for the compiler.
  const auto isArgument = [](StringRef word) {
    return word == "-c" || word == "-o" || (!isAssignment(word) && !languageOfName(word).empty());
  };
  const auto end = llvm::find_if(command, isArgument);
  if (const auto named = std::find_if(command.begin(), end, isCompiler); named != end)
    return named - command.begin() + 1;
  const auto other = std::find_if_not(command.begin(), command.end() - 1, [](StringRef word) {
    return isCache(word) || isAssignment(word) || word == "-E" ||
           llvm::is_contained({"env", "cmake"}, filename(word));
  });
  return other - command.begin() + 1;
}

Words withoutCaches(Words compiler) {
  compiler.erase(std::remove_if(compiler.begin(), compiler.end() - 1, isCache), compiler.end() - 1);
  return compiler;
}

std::string findLauncherOption(const Words &compiler) {
  for (const auto &[word, next] : llvm::zip(compiler, llvm::drop_begin(compiler)))
    if ((word == "-E" && next != "env") ||
        ((filename(word) == "env" || isAssignment(word)) && next.starts_with('-') && next != "--"))
      return next;
  return "";
}

void adoptVariables(const Words &compiler) {
  for (const StringRef word : llvm::drop_end(compiler))
    if (const auto [name, value] = word.split('='); isAssignment(word))
      setenv(name.str().c_str(), value.str().c_str(), 1);
}

} // namespace parcc::driver
