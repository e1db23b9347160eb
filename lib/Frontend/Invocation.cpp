#include "Invocation.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Options/Options.h"
#include "llvm/Option/ArgList.h"

using namespace clang;

namespace parcc::frontend {
namespace {

using Arguments = std::vector<const char *>;

// OpenMP's statements would hide the loops in them, which the report lists all the same. So files
// are parsed without it, but with its macro.
constexpr const char *openMpMacro = "_OPENMP=201511";

/// The compiler that builds the output will judge it.
bool isOnlyForGcc(const std::string &flag) {
  if (!flag.starts_with("-f") && !flag.starts_with("-m") && !flag.starts_with("-specs"))
    return false;
  unsigned missingIndex = 0, missingCount = 0;
  const llvm::opt::InputArgList parsed = getDriverOptTable().ParseArgs(
      {flag.c_str()}, missingIndex, missingCount, llvm::opt::Visibility(options::ClangOption));
  return llvm::any_of(parsed, [](const llvm::opt::Arg *argument) {
    return argument->getOption().matches(options::OPT_UNKNOWN) ||
           argument->getOption().hasFlag(options::Unsupported);
  });
}

std::shared_ptr<CompilerInvocation> fromDriverFlags(const std::string &path,
                                                    ArrayRef<std::string> flags,
                                                    const CreateInvocationOptions &options) {
  Arguments arguments = {PARCC_CLANG_PATH, "-fsyntax-only", "-w", "-Qunused-arguments"};
  for (const std::string &flag : flags)
    if (flag == "-fopenmp" || flag.starts_with("-fopenmp="))
      arguments.insert(arguments.end(), {"-D", openMpMacro});
    else if (flag != "-fopenmp-simd" &&
             (StringRef(arguments.back()).starts_with("-X") || !isOnlyForGcc(flag)))
      arguments.push_back(flag.c_str());
  arguments.push_back(path.c_str());
  return createInvocation(arguments, options);
}

std::shared_ptr<CompilerInvocation> fromInternalFlags(ArrayRef<std::string> flags,
                                                      DiagnosticsEngine &diagnostics) {
  Arguments arguments;
  for (const std::string &flag : flags)
    if (flag == "-fopenmp")
      arguments.insert(arguments.end(), {"-D", openMpMacro});
    else if (!flag.starts_with("-fopenmp"))
      arguments.push_back(flag.c_str());
  auto invocation = std::make_shared<CompilerInvocation>();
  CompilerInvocation::CreateFromArgs(*invocation, arguments, diagnostics, PARCC_CLANG_PATH);
  invocation->getFrontendOpts().Plugins.clear();
  invocation->getFrontendOpts().AddPluginActions.clear();
  DiagnosticOptions &options = invocation->getDiagnosticOpts();
  options.IgnoreWarnings = true;
  options.ShowColors = options.VerifyDiagnostics = false;
  options.DiagnosticLogFile = options.DiagnosticSerializationFile = "";
  return invocation;
}

} // namespace

std::shared_ptr<CompilerInvocation>
makeInvocation(const std::string &path, const std::vector<std::string> &flags, bool quiet) {
  DiagnosticOptions diagnosticOptions;
  diagnosticOptions.IgnoreWarnings = true;
  CreateInvocationOptions options;
  options.Diags =
      CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(), diagnosticOptions,
                                          quiet ? new IgnoringDiagConsumer : nullptr);
  std::shared_ptr<CompilerInvocation> invocation =
      !flags.empty() && flags.front() == "-cc1"
          ? fromInternalFlags(ArrayRef(flags).drop_front(), *options.Diags)
          : fromDriverFlags(path, flags, options);
  if (!invocation || options.Diags->hasErrorOccurred())
    return nullptr;
  invocation->getFrontendOpts().DisableFree = false;
  invocation->getDependencyOutputOpts() = {};
  return invocation;
}

} // namespace parcc::frontend
