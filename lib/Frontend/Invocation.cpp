#include "Invocation.h"
#include "Disguise.h"
#include "parcc/Frontend/Frontend.h"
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

/// Whether Clang would take the flag for an option that passes the test.
bool isOption(const std::string &flag, llvm::function_ref<bool(const llvm::opt::Option &)> test) {
  unsigned missingIndex = 0, missingCount = 0;
  const llvm::opt::InputArgList parsed = getDriverOptTable().ParseArgs(
      {flag.c_str()}, missingIndex, missingCount, llvm::opt::Visibility(options::ClangOption));
  return llvm::any_of(parsed,
                      [&](const llvm::opt::Arg *argument) { return test(argument->getOption()); });
}

/// The compiler that builds the output will judge it.
bool isOnlyForGcc(const std::string &flag) {
  return (flag.starts_with("-f") || flag.starts_with("-m") || flag.starts_with("-specs")) &&
         isOption(flag, [](const llvm::opt::Option &option) {
           return option.matches(options::OPT_UNKNOWN) || option.hasFlag(options::Unsupported);
         });
}

bool isIgnoredByClang(const std::string &flag) {
  return isOption(flag, [](const llvm::opt::Option &option) {
    return option.matches(options::OPT_clang_ignored_f_Group) ||
           option.matches(options::OPT_clang_ignored_gcc_optimization_f_Group);
  });
}

std::shared_ptr<CompilerInvocation> fromDriverFlags(const std::string &path,
                                                    ArrayRef<std::string> flags,
                                                    const CreateInvocationOptions &options) {
  Arguments arguments = {PARCC_CLANG_PATH, "-fsyntax-only", "-Qunused-arguments"};
  for (const std::string &flag : flags)
    if (flag == "-fopenmp" || flag.starts_with("-fopenmp="))
      arguments.insert(arguments.end(), {"-D", openMpMacro});
    else if (flag != "-fopenmp-simd" && flag != ownBuildFlag && !flag.starts_with(gccFlag) &&
             (StringRef(arguments.back()).starts_with("-X") || !isOnlyForGcc(flag)))
      arguments.push_back(flag.c_str());
  // Some of Clang's warnings are errors by default, on code that GCC accepts.
  arguments.insert(arguments.end(), {"-w", "-Wno-everything", path.c_str()});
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
  addMissingHeaders(invocation->getPreprocessorOpts(),
                    invocation->getHeaderSearchOpts().ResourceDir + "/include",
                    gccIn(flags).headers);
  return invocation;
}

Gcc gccIn(const std::vector<std::string> &flags) {
  Gcc gcc;
  for (StringRef flag : flags)
    if (flag.consume_front(gccFlag) && !gcc.version.tryParse(flag.split(',').first))
      gcc.headers = flag.split(',').second;
  return gcc;
}

bool isHarmlessOption(StringRef name) {
  // Each stands for all that begin with it.
  static constexpr StringRef families =
      "aggressive-loop align- analyzer auto- branch- caller-saves callgraph-info check-new "
      "code-hoisting combine-stack compare- concepts conserve-stack constexpr- coroutines cprop- "
      "crossjumping cse- dce debug- defer-pop delayed-branch delete-dead devirtualize diagnostics "
      "dse dump early-inlining eliminate-unused- enforce-eh expensive-optimizations ext-numeric "
      "extern-tls fat-lto float-store for-scope force-addr forward-propagate friend-injection "
      "function-cse gcse gnu-unique graphite guess-branch hoist-adjacent ident if-conversion "
      "implement-inlines implicit- indirect-inlining inline ipa- ira- isolate-erroneous ivopts "
      "keep- lifetime-dse limit-function live-range loop- lra- lto max-errors merge- modulo-sched "
      "move-loop omit-frame opt-info optimize- partial-inlining peel-loops peephole permissive "
      "predictive-commoning prefetch-loop pretty-templates printf-return profile record-gcc ree "
      "regmove rename-registers reorder- rerun- reschedule- sched section-anchors sel-sched "
      "selective-sched shrink-wrap simd-cost-model split- ssa- stack- stdarg-opt store-merging "
      "strength-reduce template- thread-jumps toplevel-reorder tracer track-macro tree- "
      "unit-at-a-time unroll unswitch-loops use-linker var-tracking variable-expansion vect- "
      "version-loops visibility vpt web whole-program working-directory";
  name.consume_front("no-");
  return llvm::any_of(llvm::split(families, ' '),
                      [&](StringRef family) { return name.starts_with(family); });
}

std::string findUnknownFlag(const std::vector<std::string> &flags) {
  // Clang knows these, but they leave no trace in its tree.
  static constexpr std::array beyondTheTree = {"-ftrapv", "-finstrument-functions",
                                               "-fno-elide-constructors", "-funsigned-bitfields",
                                               "-fno-signed-bitfields"};
  // These ask for what Clang does anyway.
  static constexpr std::array defaults = {
      "-fsigned-bitfields",  "-fno-unsigned-bitfields",  "-fno-single-precision-constant",
      "-fno-signaling-nans", "-fno-non-call-exceptions", "-fexcess-precision=fast"};
  for (const std::string &flag : flags) {
    if (!flag.starts_with("-f") || llvm::is_contained(defaults, flag))
      continue;
    if (llvm::is_contained(beyondTheTree, flag) ||
        (flags.front() != "-cc1" && (isOnlyForGcc(flag) || isIgnoredByClang(flag)) &&
         !isHarmlessOption(StringRef(flag).drop_front(2))))
      return flag;
  }
  return "";
}

} // namespace parcc::frontend
