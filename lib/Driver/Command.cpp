#include "Command.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

namespace parcc::driver {
namespace {

using llvm::StringRef;
namespace path = llvm::sys::path;

bool isLauncher(StringRef program) {
  return llvm::is_contained({"ccache", "sccache", "distcc", "icecc"}, path::filename(program));
}

/// Whether a name such as `aarch64-linux-gnu-gcc` is for another kind of processor.
bool isForeign(StringRef triple) {
  const llvm::Triple::ArchType architecture = llvm::Triple(triple).getArch();
  return architecture != llvm::Triple::UnknownArch &&
         architecture != llvm::Triple(llvm::sys::getProcessTriple()).getArch();
}

/// Whether the flag asks for no object, or for one that the runtime or the frontend does not fit.
bool rulesOutParcc(const Flag &flag) {
  if (flag.name() == "-target" || flag.name().starts_with("--target="))
    return isForeign(StringRef(flag.words.back()).rsplit('=').second) ||
           isForeign(flag.words.back());
  return flag.name().starts_with("-fsso-struct") ||
         llvm::is_contained({"-E", "-S", "-M", "-MM", "-fsyntax-only", "-###", "-r", "-m16", "-m32",
                             "-mx32", "-nostdlib", "-nodefaultlibs", "-ffreestanding",
                             "-fsingle-precision-constant", "-fpreprocessed"},
                            flag.name());
}

/// Of `-oFILE` or `-o FILE`.
std::string valueOf(const Flag &flag) {
  return flag.words.size() > 1 ? flag.words[1] : flag.words[0].substr(2);
}

} // namespace

Command::Command(const Words &words) {
  const auto afterCompiler = words.begin() + (words.size() > 1 && isLauncher(words[0]) ? 2 : 1);
  compiler = {words.begin(), afterCompiler};
  arguments = groupFlags(expandResponseFiles({afterCompiler, words.end()}));
  const StringRef name = path::filename(compiler.back());
  if (isForeign(name) || llvm::any_of(arguments, rulesOutParcc))
    return;

  std::string chosen = "none";
  bool hasInput = false, stopsAtObjects = false;
  for (const auto &[index, flag] : llvm::enumerate(arguments)) {
    stopsAtObjects |= flag.name() == "-c";
    if (flag.name().starts_with("-x"))
      chosen = valueOf(flag);
    if (!flag.isFile())
      continue;
    std::string language = chosen == "none" ? languageOfName(flag.name()).str() : chosen;
    if (language == "c" && chosen == "none" && name.contains("++"))
      language = "c++";
    if (language == "c" || language == "c++")
      sources.push_back({index, flag.words[0], language});
    // A header is only precompiled.
    hasInput |= !language.ends_with("-header") && !path::extension(flag.name()).starts_with(".h");
  }
  links = hasInput && !stopsAtObjects;
}

Words Command::flagsOf(const Source &source) const {
  Words flags;
  for (const Flag &flag : arguments)
    if (!flag.name().starts_with("-x"))
      llvm::append_range(flags, compileFlags(flag.words));
  return flags + Words{"-x", source.language};
}

Words Command::dependencyFlags() const {
  Words flags;
  for (const Flag &flag : arguments)
    if (flag.choosesOutput() && flag.name() != "-c")
      llvm::append_range(flags, flag.words);
  return flags;
}

std::string Command::objectOf(const Source &source) const {
  for (const Flag &flag : llvm::reverse(arguments))
    if (flag.name().starts_with("-o"))
      return valueOf(flag);
  return path::stem(source.path).str() + ".o";
}

} // namespace parcc::driver
