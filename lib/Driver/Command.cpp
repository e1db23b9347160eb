#include "Command.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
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
  if (flag.option == "--target=")
    return isForeign(flag.value);
  return flag.kind == Flag::Kind::Incomplete ||
         (flag.kind == Flag::Kind::Action && flag.option != "-c") ||
         flag.startsWith({"-fsso-struct", "-print-", "--print-", "-help", "--help", "--version",
                          "-dumpversion", "-dumpfullversion", "-dumpmachine", "-dumpspecs"}) ||
         llvm::is_contained({"--", "-M", "-MM", "-###", "-r", "-m16", "-m32", "-mx32", "-emit-llvm",
                             "-nostdlib", "-nodefaultlibs", "-ffreestanding",
                             "-fsingle-precision-constant", "-fpreprocessed"},
                            flag.option);
}

/// Whether the flag means for a copy of the source what it means for the source.
bool isUnderstood(const Flag &flag) {
  // GCC has many options in these families that Clang lacks. None takes a separate value.
  if (flag.kind == Flag::Kind::Unknown && !flag.startsWith({"-f", "-m", "-g", "-static-lib"}))
    return false;
  if (flag.option == "-Wp,") {
    const auto [first, rest] = StringRef(flag.value).split(',');
    return flag.choosesOutput() ? (first == "-MD" || first == "-MMD") && !rest.contains(',')
                                : !rest.starts_with("-M") && !rest.contains(",-M");
  }
  return flag.name() != "-I-" && flag.name() != "-o-" &&
         !flag.startsWith({"-MJ", "-Xpreprocessor-M", "-Xclang-dependency-file", "-Xclang-emit-",
                           "-fdeps-", "-dump", "-aux-info", "-wrapper", "-serialize-diagnostics",
                           "-gen-cdb-", "-fdiagnostics-format=sarif-file",
                           "-fdiagnostics-format=json-file", "-fmodule-output",
                           "-working-directory", "--driver-mode=", "-ObjC", "-traditional",
                           "-fdirectives-only"});
}

/// Whether the compiler then reads or writes files that it names after the object.
bool usesAuxiliaryFiles(const Flag &flag) {
  return flag.option == "-d" ||
         flag.startsWith({"-coverage", "--coverage", "-ftest-coverage", "-fprofile-arcs",
                          "-fprofile-generate", "-fprofile-use", "-fbranch-probabilities",
                          "-gsplit-dwarf", "-save-temps", "-save-stats", "-fdump-", "-fstack-usage",
                          "-fcallgraph-info", "-ftime-trace", "-fsave-optimization-record"});
}

/// Whether the code then depends on files that are neither the source nor its headers.
bool readsOtherFiles(const Flag &flag) {
  return flag.startsWith({"-fprofile-", "-fauto-profile", "-fcs-profile", "-fcoverage-", "-fplugin",
                          "-fpass-plugin", "-specs", "--specs", "--config", "-fmodule",
                          "-fprebuilt-module", "-include-pch", "-Xclang", "-fsanitize-ignorelist",
                          "-fsanitize-blacklist", "-frandomize-layout"});
}

/// Whether the user asks for an object that does not tell where it was built.
bool hidesPaths(const Flag &flag) {
  return flag.startsWith({"-ffile-prefix-map", "-fdebug-prefix-map", "-fmacro-prefix-map",
                          "-ffile-compilation-dir", "-fdebug-compilation-dir"});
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
  bool hasInput = false;
  for (const auto &[index, flag] : llvm::enumerate(arguments)) {
    if (flag.option == "-x")
      chosen = flag.value;
    hasInput |= flag.option == "-l"; // a library may hold `main`
    if (!flag.isFile())
      continue;
    std::string language = chosen == "none" ? languageOfName(flag.value).str() : chosen;
    if (language == "c" && chosen == "none" && name.contains("++"))
      language = "c++";
    if ((language == "c" || language == "c++") && flag.value != "-")
      sources.push_back({index, flag.value, language});
    // A header is only precompiled.
    hasInput |= chosen == "none" ? !path::extension(flag.value).starts_with(".h")
                                 : !chosen.ends_with("-header");
  }
  links = hasInput && !last("-c");
}

const Flag *Command::last(StringRef option) const {
  for (const Flag &flag : llvm::reverse(arguments))
    if (flag.option == option)
      return &flag;
  return nullptr;
}

std::string Command::findObstacle(bool isMerged) const {
  for (const Flag &flag : arguments) {
    if (!isUnderstood(flag))
      return "parcc does not handle '" + flag.words.front() + "'";
    if (usesAuxiliaryFiles(flag) && (links || isMerged))
      return "parcc handles '" + flag.words.front() + "' only with -c, and for threads";
  }
  for (const std::string variable : {"DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"})
    if (llvm::sys::Process::GetEnv(variable))
      return "parcc does not handle " + variable;
  if (links ? sources.size() > 1 && asksForDependencies()
            : llvm::count_if(arguments, std::mem_fn(&Flag::isFile)) > 1 &&
                  (last("-o") || last("-MF")))
    return "several inputs may share one output";
  return "";
}

Words Command::flagsOf(const Source &source) const {
  Words flags;
  for (const Flag &flag : arguments)
    if (flag.option != "-x" && !flag.isForLinker() && !flag.choosesOutput())
      llvm::append_range(flags, flag.words);
  return flags + Words{"-x", source.language};
}

Words Command::checkFlagsOf(const Source &source) const {
  Words flags;
  // Clang warns of the assembler's flags when it does not assemble.
  for (const Flag &flag : arguments)
    if (!flag.isForLinker() && !usesAuxiliaryFiles(flag) &&
        !llvm::is_contained({"-x", "-c", "-Wa,", "-Xassembler"}, flag.option))
      llvm::append_range(flags, flag.words);
  // The file of dependencies takes its name, and that of its target, from the output.
  if (!links && !last("-o"))
    flags = flags + Words{"-o", objectOf(source)};
  return flags + Words{"-fsyntax-only", "-x", source.language};
}

std::string Command::objectOf(const Source &source) const {
  const Flag *output = last("-o");
  return output ? output->value : path::stem(source.path).str() + ".o";
}

std::string Command::programPath() const {
  const Flag *output = last("-o");
  return output ? output->value : "a.out";
}

bool Command::asksForDependencies() const {
  return llvm::any_of(arguments,
                      [](const Flag &flag) { return flag.startsWith({"-M", "-Wp,-M"}); });
}

bool Command::choosesWarnings() const {
  return llvm::any_of(arguments, [](const Flag &flag) {
    return flag.startsWith(
               {"-W", "-pedantic", "-fanalyzer", "-fdiagnostics", "-fopt-info", "-R"}) &&
           !flag.isForLinker();
  });
}

bool Command::isRepeatable() const {
  return findObstacle(false).empty() && llvm::none_of(arguments, [](const Flag &flag) {
           return usesAuxiliaryFiles(flag) || readsOtherFiles(flag) || hidesPaths(flag);
         });
}

} // namespace parcc::driver
