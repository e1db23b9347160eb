#include "Command.h"
#include "Files.h"
#include "Launchers.h"
#include "LinkLine.h"
#include "Precompiled.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

namespace parcc::driver {
namespace {

using llvm::StringRef;
namespace path = llvm::sys::path;

/// Whether a name such as `aarch64-linux-gnu-gcc` is for another kind of processor.
bool isForeign(StringRef triple) {
  const llvm::Triple::ArchType architecture = llvm::Triple(triple).getArch();
  return architecture != llvm::Triple::UnknownArch &&
         architecture != llvm::Triple(llvm::sys::getProcessTriple()).getArch();
}

bool asksForNoCode(const Flag &flag) {
  return flag.kind == Flag::Kind::Incomplete ||
         (flag.kind == Flag::Kind::Action &&
          !llvm::is_contained({"-c", "-S", "--precompile", "-emit-llvm"}, flag.option)) ||
         flag.startsWith({"-print-", "--print-", "-help", "--help", "--version", "-dumpversion",
                          "-dumpfullversion", "-dumpmachine", "-dumpspecs"}) ||
         llvm::is_contained({"-M", "-MM", "-###"}, flag.option);
}

/// Whether the flag asks for output that is not linked with the runtime, or cannot be.
bool rulesOutRuntime(const Flag &flag) {
  return (flag.option == "--target=" && isForeign(flag.value)) ||
         llvm::is_contained(
             {"--", "-S", "--precompile", "-emit-llvm", "-r", "-m16", "-m32", "-mx32"},
             flag.option);
}

/// Whether the flag means for a copy of the source what it means for the source.
bool isUnderstood(const Flag &flag) {
  // GCC has many options in these families that Clang lacks. None takes a separate value.
  if (flag.kind == Flag::Kind::Unknown && !flag.startsWith({"-f", "-m", "-g", "-static-lib"}))
    return false;
  return flag.name() != "-I-" && flag.name() != "-o-" && !rulesOutRuntime(flag) &&
         !flag.startsWith({"-Xclang-emit-", "-wrapper", "-working-directory", "--driver-mode=",
                           "-ObjC", "-traditional", "-fdirectives-only", "-fsso-struct",
                           "-ffreestanding", "-fsingle-precision-constant", "-fmodules-ts"});
}

/// Whether the compiler writes a file about the source in a way that `-fsyntax-only` does not.
bool recordsSource(const Flag &flag) {
  return flag.startsWith({"-MJ", "-fdeps-", "-aux-info", "-serialize-diagnostics", "-gen-cdb-",
                          "-fdiagnostics-format=sarif-file", "-fdiagnostics-format=json-file",
                          "-fmodule-output"});
}

/// Without the flags that write a file about the source, in any spelling.
std::vector<Flag> withoutRecording(llvm::ArrayRef<Flag> flags) {
  std::vector<Flag> kept;
  bool isOperand = false;
  // For a word that goes straight to the preprocessor, or to Clang's compiler proper.
  const auto records = [&](StringRef word) {
    if (std::exchange(isOperand, false))
      return true;
    isOperand = llvm::is_contained({"-MD", "-MMD", "-MF", "-MT", "-MQ", "-dependency-file"}, word);
    return isOperand || word.starts_with("-M") || word == "-sys-header-deps";
  };
  for (Flag flag : flags) {
    if (flag.option == "-Wp,") {
      Words words;
      for (const StringRef word : llvm::split(flag.value, ','))
        if (!records(word))
          words.push_back(word.str());
      flag.value = llvm::join(words, ",");
      flag.words = {flag.name()};
      if (!words.empty())
        kept.push_back(flag);
    } else if (flag.option == "-Xpreprocessor" || flag.option == "-Xclang"
                   ? !records(flag.value)
                   : !recordsSource(flag) && !flag.startsWith({"-M"})) {
      kept.push_back(flag);
    }
  }
  return kept;
}

bool omitsLibraries(const Flag &flag) {
  return llvm::is_contained({"-nostdlib", "-nodefaultlibs", "-nolibc"}, flag.option);
}

bool namesLibrary(const Flag &flag, StringRef name) {
  return flag.isFile() ? path::filename(flag.value).starts_with(("lib" + name + ".").str())
                       : flag.option == "-l" && flag.value == name;
}

/// `chosen` is the value of the last `-x`.
std::optional<Command::Source> sourceOf(const std::string &file, StringRef chosen,
                                        bool isCxxDriver) {
  const StringRef extension = path::extension(file);
  if (chosen == "none")
    chosen = extension == ".i"    ? "cpp-output"
             : extension == ".ii" ? "c++-cpp-output"
             : llvm::is_contained({".cppm", ".ccm", ".cxxm", ".c++m"}, extension)
                 ? "c++-module"
                 : languageOfName(file);
  else
    isCxxDriver = false;
  const bool isPreprocessed = chosen.consume_back("cpp-output");
  if (isPreprocessed)
    chosen = chosen.empty() ? "c" : chosen.rtrim('-');
  if (!llvm::is_contained({"c", "c++", "c++-module"}, chosen) || file == "-")
    return std::nullopt;
  return Command::Source{0, file, chosen == "c" && isCxxDriver ? "c++" : chosen.str(),
                         isPreprocessed};
}

/// Whether the compiler then reads or writes files that it names after the object.
bool usesAuxiliaryFiles(const Flag &flag) {
  return flag.option == "-d" ||
         flag.startsWith({"-coverage", "--coverage", "-ftest-coverage", "-fprofile-arcs",
                          "-fprofile-generate", "-fprofile-use", "-fbranch-probabilities",
                          "-gsplit-dwarf", "-save-temps", "-save-stats", "-fdump-", "-fstack-usage",
                          "-fcallgraph-info", "-ftime-trace", "-fsave-optimization-record",
                          "-dump"});
}

/// Whether the code then depends on files that are neither the source nor its headers.
bool readsOtherFiles(const Flag &flag) {
  return flag.startsWith({"-fprofile-", "-fauto-profile", "-fcs-profile", "-fcoverage-", "-fplugin",
                          "-fpass-plugin", "-specs", "--specs", "--config", "-fmodule",
                          "-fprebuilt-module", "-include-pch", "-Xclang", "-fsanitize-ignorelist",
                          "-fsanitize-blacklist", "-frandomize-layout"});
}

} // namespace

Command::Command(const Words &words) {
  const auto afterCompiler = words.begin() + countCompilerWords(words);
  compiler = {words.begin(), afterCompiler};
  arguments = groupFlags(expandResponseFiles({afterCompiler, words.end()}));
  if (llvm::any_of(arguments, asksForNoCode))
    return;
  const StringRef name = path::filename(compiler.back());
  isForRuntime = !isForeign(name) && llvm::none_of(arguments, rulesOutRuntime);

  std::string chosen = "none";
  bool hasInput = false;
  for (const auto &[index, flag] : llvm::enumerate(arguments)) {
    if (flag.option == "-x")
      chosen = flag.value;
    // A library may hold `main`, and the linker may be handed its objects directly.
    hasInput |= llvm::is_contained({"-l", "-Wl,", "-Xlinker"}, flag.option);
    if (!flag.isFile())
      continue;
    if (chosen == "none" ? path::extension(flag.value).starts_with_insensitive(".h")
                         : chosen.ends_with("-header")) {
      headers.push_back({flag.value, last("-o") ? programPath() : flag.value + ".gch"});
      continue;
    }
    hasInput = true;
    if (std::optional<Source> source = sourceOf(flag.value, chosen, name.contains("++"))) {
      source->index = index;
      source->isPreprocessed |= last("-fpreprocessed") != nullptr;
      sources.push_back(*source);
    }
  }
  links = hasInput && !last("-c") && isForRuntime;
}

const Flag *Command::last(StringRef option) const {
  for (const Flag &flag : llvm::reverse(arguments))
    if (flag.option == option)
      return &flag;
  return nullptr;
}

std::string Command::findObstacle(const Source &source, bool isMerged) const {
  if (const std::string option = findLauncherOption(compiler); !option.empty())
    return "parcc does not handle the launcher's '" + option + "'";
  for (const Flag &flag : arguments) {
    if (!isUnderstood(flag))
      return "parcc does not handle '" + llvm::join(flag.words, " ") + "'";
    if (usesAuxiliaryFiles(flag) && isMerged)
      return "parcc handles '" + flag.words.front() + "' only for threads";
    if (usesAuxiliaryFiles(flag) && links &&
        (source.isPreprocessed || source.language == "c++-module"))
      return "parcc handles '" + flag.words.front() + "' for such a file only with -c";
  }
  if (!isForRuntime)
    return "'" + compiler.back() + "' is for another processor";
  if (llvm::any_of(arguments, omitsLibraries) && (!links || lacksLibC()))
    return "the runtime needs the C library";
  // A copy is preprocessed, and would have them expanded a second time.
  if (source.isPreprocessed && canBeReadTwice(source.path) &&
      StringRef('\n' + readFile(source.path)).contains("\n#define "))
    return "it is preprocessed, but still defines macros";
  return "";
}

bool Command::needsOwnRun() const {
  const auto isUnusual = [](const Flag &flag) {
    const bool isPlain =
        flag.startsWith({"-Wp,-MD,", "-Wp,-MMD,"}) && llvm::count(flag.value, ',') == 1;
    return recordsSource(flag) ||
           flag.startsWith({"-Xpreprocessor-M", "-Xclang-dependency-file"}) ||
           (flag.option == "-Wp," && !isPlain && StringRef(flag.name()).contains(",-M"));
  };
  const bool mayShareOutput = links ? sources.size() > 1 && asksForDependencies()
                                    : llvm::count_if(arguments, std::mem_fn(&Flag::isFile)) > 1 &&
                                          (last("-o") || last("-MF"));
  return mayShareOutput || std::ranges::count(sources, "c++-module", &Source::language) > 0 ||
         namesFilesAfterSources() || llvm::any_of(arguments, isUnusual);
}

Command Command::quietened() const {
  Command quiet = *this;
  quiet.arguments = withoutRecording(arguments);
  return Command(quiet.words() + Words{"-w"});
}

bool Command::namesFilesAfterSources() const {
  return links && llvm::any_of(arguments, usesAuxiliaryFiles);
}

Words Command::words() const {
  Words words = compiler;
  for (const Flag &flag : arguments)
    llvm::append_range(words, flag.words);
  return words;
}

Words Command::withLibraries(const Words &libraries) const {
  if (!links || lacksLibC())
    return words();
  if (llvm::none_of(arguments, omitsLibraries))
    return words() + libraries;
  // The user's own system libraries come again, for what the runtime needs of them.
  Words group = Words{"-Wl,--start-group"} + libraries;
  for (const Flag &flag : arguments)
    for (const StringRef name : {"stdc++", "c++", "c++abi", "c", "gcc", "gcc_eh", "gcc_s"})
      if (namesLibrary(flag, name))
        llvm::append_range(group, flag.words);
  Command whole = *this;
  const auto end = llvm::find_if(whole.arguments, [](const Flag &flag) {
    return flag.isFile() && path::filename(flag.value).starts_with("crtend");
  });
  whole.arguments.insert(end, {group + Words{"-Wl,--end-group"}, Flag::Kind::Option, "", ""});
  return whole.words();
}

bool Command::lacksLibC() const {
  return llvm::any_of(arguments, omitsLibraries) &&
         llvm::none_of(splitLinkerFlags(arguments), [](const Flag &flag) {
           return namesLibrary(flag, "c") || flag.name() == "-Xlinker-lc";
         });
}

Words Command::flagsOf(const Source &source) const {
  Words flags;
  for (const Flag &flag : withoutRecording(arguments)) {
    const bool isSpent =
        source.isPreprocessed &&
        llvm::is_contained({"-D", "-U", "-include", "-imacros", "-Wp,", "-fpreprocessed"},
                           flag.option);
    if (flag.option != "-x" && !flag.isForLinker() && !flag.choosesOutput() && !isSpent)
      llvm::append_range(flags, flag.words);
  }
  // These are the predefined macros whose names the text may use for itself.
  return flags + (source.isPreprocessed ? Words{"-Ulinux", "-Uunix"} : Words()) +
         Words{"-x", source.language};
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
  const std::string language = !source.isPreprocessed   ? source.language
                               : source.language == "c" ? "cpp-output"
                                                        : "c++-cpp-output";
  return flags + Words{"-fsyntax-only", "-x", language};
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

bool Command::isRepeatable(const Source &source) const {
  return !source.isPreprocessed && source.language != "c++-module" &&
         llvm::none_of(arguments, [](const Flag &flag) {
           return usesAuxiliaryFiles(flag) || readsOtherFiles(flag);
         });
}

bool hidesPaths(const Words &flags) {
  return llvm::any_of(groupFlags(flags), [](const Flag &flag) {
    return flag.startsWith({"-ffile-prefix-map", "-fdebug-prefix-map", "-fmacro-prefix-map",
                            "-ffile-compilation-dir", "-fdebug-compilation-dir"});
  });
}

Words lineTableFlags(const Words &flags) {
  // GCC turns down a precompiled header that has no debug information, and Clang's assembler warns
  // of the line tables in a saved file.
  return hasFlag(flags, "-g") || hasFlag(flags, "-save-temps") || hidesPaths(flags) ||
                 ForcedHeaders(flags).hasForeign
             ? Words()
             : Words{"-g1"};
}

} // namespace parcc::driver
