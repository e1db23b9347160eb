#include "parcc/Driver/Driver.h"
#include "CudaNames.h"
#include "Executable.h"
#include "Failure.h"
#include "Hosted.h"
#include "Input.h"
#include "Project.h"
#include "parcc/Driver/Translate.h"
#include "parcc/Poly/Version.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

namespace parcc::driver {
namespace {

/// As pkg-config does: on one line, for a shell to split.
void printWords(const Words &words) {
  llvm::ListSeparator space(" ");
  for (const std::string &word : words) {
    llvm::outs() << space;
    for (const char letter : word)
      llvm::outs() << (llvm::StringRef(" \t\"'\\$&;()<>|?#`").contains(letter) ? "\\" : "")
                   << letter;
  }
  llvm::outs() << '\n';
}

void answer(Query query, const Toolchain &toolchain) {
  switch (query) {
  case Query::Help:
    llvm::outs() << helpText();
    break;
  case Query::Version:
    llvm::outs() << "parcc " PARCC_VERSION "\nClang " LLVM_VERSION_STRING "\n"
                 << llvm::StringRef(poly::islVersion()).trim() << '\n';
    break;
  case Query::CompileFlags:
    printWords(toolchain.cflags());
    break;
  case Query::LinkFlags:
    printWords(toolchain.libs());
    break;
  case Query::PluginPath:
    llvm::outs() << toolchain.pluginPath() << '\n';
    break;
  }
}

void refuseToOverwriteInput(const std::string &path, const Options &options) {
  for (const std::string &input : options.inputs)
    if (!path.empty() && path != "-" && isSameFile(path, input))
      throw UsageError("'" + path + "' is the input, which parcc never overwrites");
}

void checkPaths(const Options &options) {
  refuseToOverwriteInput(options.output, options);
  refuseToOverwriteInput(options.reportFile, options);
  if (!options.reportFile.empty() && !options.output.empty() && options.output != "/dev/null" &&
      isSameFile(options.reportFile, options.output))
    throw UsageError("the report and the output cannot both go to '" + options.output + "'");
}

void printSummary(const std::string &subject, const Remarks &remarks, const Options &options) {
  llvm::errs() << "parcc: " << subject << ": " << report::summarize(remarks);
  if (!options.reportFile.empty())
    llvm::errs() << "; " << options.reportFile << " says why";
  else if (options.report == ReportFormat::None)
    llvm::errs() << "; --report=text says why";
  llvm::errs() << '\n';
}

void writeCuda(emit::File file, const Words &flags, const Options &options) {
  if (const auto clashes = findClashesWithCuda(file, flags)) {
    file.renamed = *clashes;
    writeFile(options.output, emit::asOneFile(file));
    return;
  }
  const bool isCxx = file.language == emit::Language::Cxx;
  const std::string why = "'" + file.path +
                          (isCxx || compilesAsCxx(file.path, file.text, flags)
                               ? "' has a name that CUDA's headers declare too"
                               : "' is not valid C++");
  if (options.output == "-")
    throw Failure(why + ", so its CUDA takes two files; use -o NAME.cu");
  llvm::SmallString<128> hostPath(options.output);
  llvm::sys::path::replace_extension(hostPath, isCxx ? "host.cpp" : "host.c");
  const std::string host(hostPath);
  refuseToOverwriteInput(host, options);
  const emit::HostAndDevice parts = emit::asTwoFiles(file);
  writeFile(host, parts.host);
  writeFile(options.output, parts.device);
  llvm::errs() << "parcc: " << why << ", so its host code is in '" << host
               << "'; compile and link both files\n";
}

void writeOutput(const emit::File &file, const Words &flags, const Options &options,
                 const Toolchain &toolchain) {
  switch (options.outputKind) {
  case OutputKind::None:
  case OutputKind::Executable:
    break;
  case OutputKind::Source:
    writeFile(options.output, emit::asOneFile(file));
    break;
  case OutputKind::CudaSource:
    writeCuda(file, frontendFlags(flags), options);
    break;
  case OutputKind::Object:
    writeFile(options.output, toolchain.buildObject(file, flags));
    break;
  }
}

void compile(const Options &options, const Toolchain &toolchain) {
  const Input input(options.inputs.front(), options, toolchain);
  Watchdog watchdog = startWatchdog(options);
  Translated translated = input.translateOrKeep(options, watchdog);
  if (options.outputKind != OutputKind::None)
    dropBrokenNests(translated, input.readingFlags);
  writeReport({&translated, 1}, options, console(options));
  if (printDiagnostics(translated.remarks))
    throw Failure("");
  translated.file.isTransient = options.outputKind == OutputKind::Object;
  writeOutput(translated.file, input.flags, options, toolchain);
  printSummary(translated.file.path, translated.remarks, options);
}

void build(const Options &options, const Toolchain &toolchain) {
  const Remarks remarks = buildExecutable(options, toolchain);
  const Words &inputs = options.inputs;
  printSummary(inputs.size() > 1       ? std::to_string(inputs.size()) + " files"
               : inputs.front() == "-" ? "<stdin>"
                                       : inputs.front(),
               remarks, options);
}

/// One report for many files. A file that does not compile is left out, and fails the run.
void survey(const Options &options, const Toolchain &toolchain) {
  const Words inputs =
      options.inputs.empty() ? filesOfDatabase(options.databaseFolder) : options.inputs;
  const auto showProgress = [](const llvm::Twine &text) {
    if (llvm::errs().is_displayed())
      llvm::errs() << "\r\033[K" << text;
  };
  Watchdog watchdog = startWatchdog(options);
  std::vector<Translated> files;
  for (const auto &[index, input] : llvm::enumerate(inputs)) {
    showProgress("[" + llvm::Twine(index + 1) + "/" + llvm::Twine(inputs.size()) + "] " + input +
                 " ");
    try {
      files.push_back(
          translateFile(input, Input(input, options, toolchain).readingFlags, options, watchdog));
    } catch (const Failure &failure) {
      printFailure(failure);
    }
  }
  showProgress("");
  const Remarks remarks = writeReport(files, options, console(options));
  if (printDiagnostics(remarks) || files.size() < inputs.size())
    throw Failure("");
  printSummary(std::to_string(files.size()) + " files", remarks, options);
}

int dispatch(const Options &options, const Toolchain &toolchain) {
  checkPaths(options);
  if (!options.queries.empty())
    for (const Query query : options.queries)
      answer(query, toolchain);
  else if (!options.wrapped.empty())
    return wrapCompiler(options, toolchain);
  else if (!options.pluginFolder.empty())
    answerPlugin(options, toolchain);
  else if (options.outputKind == OutputKind::Executable)
    build(options, toolchain);
  else if (options.inputs.size() == 1)
    compile(options, toolchain);
  else if (options.inputs.empty() && options.databaseFolder.empty())
    reportOnRun(options);
  else
    survey(options, toolchain);
  return 0;
}

/// `parcc-cc` and `parcc-c++` are links to parcc, and stand for `--wrap` with a compiler.
Options optionsOf(const Words &call) {
  const llvm::StringRef name = llvm::sys::path::filename(call.front());
  const Words rest(call.begin() + 1, call.end());
  if (name != "parcc-cc" && name != "parcc-c++")
    return parseOptions(rest, false);
  const Words own = splitCommandLine(llvm::sys::Process::GetEnv("PARCC_FLAGS").value_or(""));
  return parseOptions(own + Words{"--wrap"} + wrappedCompiler(name == "parcc-c++") + rest, true);
}

/// Whether parcc has called this one, as its compiler or through a script. The code is then
/// translated already.
bool isNested() {
  constexpr const char *variable = "PARCC_IS_NESTED";
  const bool isSet = std::getenv(variable);
  setenv(variable, "1", 1);
  return isSet;
}

} // namespace
} // namespace parcc::driver

int parcc::runDriver(const std::vector<std::string> &arguments) {
  using namespace driver;
  try {
    Options options = optionsOf(arguments);
    if (isNested() && !options.wrapped.empty())
      return execute(options.wrapped);
    // A report alone gives the verdict on cold loops too.
    if (!options.profileFile.empty() &&
        !(options.output.empty() && options.wrapped.empty() && options.pluginFolder.empty()))
      options.settings.workload = readWorkload(options.profileFile);
    return dispatch(options, Toolchain(arguments.front(), options));
  } catch (const UsageError &error) {
    llvm::errs() << "parcc: error: " << error.what() << "\nparcc --help lists the options\n";
    return 2;
  } catch (const Failure &error) {
    printFailure(error);
  } catch (const std::exception &error) {
    llvm::errs() << "parcc: internal error: " << error.what() << '\n';
  }
  return 1;
}
