#include "parcc/Driver/Driver.h"
#include "Failure.h"
#include "Files.h"
#include "Toolchain.h"
#include "parcc/Driver/Translate.h"
#include "parcc/Poly/Version.h"
#include "parcc/Report/Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Path.h"

namespace parcc::driver {
namespace {

/// As pkg-config does: on one line, for a shell to split.
void printWords(const Words &words) {
  llvm::ListSeparator space(" ");
  for (const std::string &word : words) {
    llvm::outs() << space;
    for (const char letter : word)
      llvm::outs() << (llvm::StringRef(" \t\"'\\$&;()<>|*?#`").contains(letter) ? "\\" : "")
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
  }
}

void refuseToOverwriteInput(const std::string &path, const Options &options) {
  if (!path.empty() && path != "-" && isSameFile(path, options.input))
    throw UsageError("'" + path + "' is the input, which parcc never overwrites");
}

void checkPaths(const Options &options) {
  refuseToOverwriteInput(options.output, options);
  refuseToOverwriteInput(options.reportFile, options);
  if (!options.reportFile.empty() && !options.output.empty() && options.output != "/dev/null" &&
      isSameFile(options.reportFile, options.output))
    throw UsageError("the report and the output cannot both go to '" + options.output + "'");
}

/// The frontend and the compiler must see the same flags, as these define macros.
Words allFlags(const Options &options) {
  Words flags = options.flags;
  if (!options.databaseFolder.empty())
    flags = flagsFromDatabase(options.databaseFolder, options.input) + flags;
  if (options.outputKind != OutputKind::Object && options.outputKind != OutputKind::Executable)
    return flags;
  Words defaults;
  if (!hasFlag(flags, "-O"))
    defaults.emplace_back("-O3");
  if (!hasFlag(flags, "-march=") && !hasFlag(flags, "-mcpu="))
    defaults.emplace_back("-march=native");
  return defaults + flags;
}

/// Reports and dumps keep out of the way of source on the standard output.
llvm::raw_ostream &console(const Options &options) {
  return options.output == "-" ? llvm::errs() : llvm::outs();
}

void writeReport(const Remarks &remarks, const Options &options) {
  if (options.report == ReportFormat::None)
    return;
  std::string text;
  llvm::raw_string_ostream out(text);
  (options.report == ReportFormat::Json ? report::printJson : report::printText)(out, remarks);
  if (options.reportFile.empty())
    (console(options) << text).flush();
  else
    writeFile(options.reportFile, text);
}

void printSummary(const Remarks &remarks, const Options &options) {
  llvm::errs() << "parcc: " << options.input << ": " << report::summarize(remarks);
  if (!options.reportFile.empty())
    llvm::errs() << "; " << options.reportFile << " says why";
  else if (options.report == ReportFormat::None)
    llvm::errs() << "; --report=text says why";
  llvm::errs() << '\n';
}

void writeCuda(const emit::File &file, const Words &flags, const Options &options) {
  if (file.language == emit::Language::Cxx || compilesAsCxx(file.path, file.text, flags)) {
    writeFile(options.output, emit::asOneFile(file));
    return;
  }
  if (options.output == "-")
    throw Failure("'" + file.path +
                  "' is not valid C++, so its CUDA takes two files; use -o NAME.cu");
  llvm::SmallString<128> hostPath(options.output);
  llvm::sys::path::replace_extension(hostPath, "host.c");
  const std::string host(hostPath);
  refuseToOverwriteInput(host, options);
  const emit::HostAndDevice parts = emit::asTwoFiles(file);
  writeFile(host, parts.host);
  writeFile(options.output, parts.device);
  llvm::errs() << "parcc: '" << file.path << "' is not valid C++, so its host code is in '" << host
               << "'; compile and link both files\n";
}

void writeOutput(const emit::File &file, const Words &flags, const Options &options,
                 const Toolchain &toolchain) {
  switch (options.outputKind) {
  case OutputKind::None:
    break;
  case OutputKind::Source:
    writeFile(options.output, emit::asOneFile(file));
    break;
  case OutputKind::CudaSource:
    writeCuda(file, compileFlags(flags), options);
    break;
  case OutputKind::Object:
  case OutputKind::Executable:
    writeFile(options.output, toolchain.build(file, flags),
              options.outputKind == OutputKind::Executable);
    break;
  }
}

void compile(const Options &options, const Toolchain &toolchain) {
  checkPaths(options);
  emit::File file{.path = options.input, .text = readFile(options.input)};
  const Words flags = allFlags(options);
  std::optional<Translation> translation =
      translate(file.path, file.text, compileFlags(flags), options.settings,
                Tracer(options.dumps, console(options)));
  llvm::outs().flush();
  if (!translation)
    throw Failure("");

  writeReport(translation->remarks, options);
  for (const Note &error : translation->remarks.errors)
    llvm::errs() << error.place.str() << ": error: " << error.message << '\n';
  if (!translation->remarks.errors.empty())
    throw Failure("");

  if (!translation->isCxx)
    file.language = asksForC89(flags) ? emit::Language::C89 : emit::Language::C;
  file.target = options.settings.target;
  file.predefinedMacros = std::move(translation->predefinedMacros);
  for (Replacement &replacement : translation->replacements)
    file.nests.push_back({std::move(replacement.site), std::move(replacement.program)});
  writeOutput(file, flags, options, toolchain);
  printSummary(translation->remarks, options);
}

} // namespace
} // namespace parcc::driver

int parcc::runDriver(const std::vector<std::string> &arguments) {
  using namespace driver;
  try {
    const Options options = parseOptions(llvm::ArrayRef(arguments).drop_front());
    const Toolchain toolchain(arguments.front(), options);
    for (const Query query : options.queries)
      answer(query, toolchain);
    if (options.queries.empty())
      compile(options, toolchain);
    return 0;
  } catch (const UsageError &error) {
    llvm::errs() << "parcc: error: " << error.what() << "\nparcc --help lists the options\n";
    return 2;
  } catch (const Failure &error) {
    if (*error.what() != '\0')
      llvm::errs() << "parcc: error: " << error.what() << '\n';
  } catch (const std::exception &error) {
    llvm::errs() << "parcc: internal error: " << error.what() << '\n';
  }
  return 1;
}
