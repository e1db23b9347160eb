#include "Unit.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace parcc {
namespace {

/// A compilation that stops after parsing, and keeps its tree until it is destroyed.
class Parser {
public:
  frontend::Pragmas pragmas;
  CompilerInstance compiler;

  explicit Parser(std::shared_ptr<CompilerInvocation> invocation)
      : compiler(std::move(invocation)) {}
  ~Parser() {
    if (begun)
      action.EndSourceFile();
  }

  bool run(bool quiet) {
    compiler.createVirtualFileSystem();
    compiler.createDiagnostics(quiet ? new IgnoringDiagConsumer : nullptr);
    begun = compiler.createTarget() &&
            action.BeginSourceFile(compiler, compiler.getFrontendOpts().Inputs.front());
    if (!begun)
      return false;
    pragmas.watch(compiler.getPreprocessor());
    return !llvm::errorToBool(action.Execute()) && !compiler.getDiagnostics().hasErrorOccurred();
  }

private:
  SyntaxOnlyAction action;
  bool begun = false;
};

std::shared_ptr<CompilerInvocation>
makeInvocation(const std::string &path, const std::vector<std::string> &flags, bool quiet) {
  // Warnings are left to the compiler that builds the output.
  std::vector<const char *> arguments = {PARCC_CLANG_PATH, "-fsyntax-only", "-w",
                                         "-Qunused-arguments"};
  // OpenMP's statements would hide the loops in them, which the report lists all the same.
  for (const std::string &flag : flags)
    if (flag == "-fopenmp" || flag.starts_with("-fopenmp="))
      arguments.push_back("-D_OPENMP=201511");
    else if (flag != "-fopenmp-simd")
      arguments.push_back(flag.c_str());
  arguments.push_back(path.c_str());

  DiagnosticOptions diagnosticOptions;
  diagnosticOptions.IgnoreWarnings = true;
  CreateInvocationOptions options;
  options.Diags =
      CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(), diagnosticOptions,
                                          quiet ? new IgnoringDiagConsumer : nullptr);
  std::shared_ptr<CompilerInvocation> invocation = createInvocation(arguments, options);
  if (!invocation || options.Diags->hasErrorOccurred())
    return nullptr;
  invocation->getFrontendOpts().DisableFree = false;
  invocation->getDependencyOutputOpts() = {};
  return invocation;
}

} // namespace

std::optional<SourceFile> SourceFile::parse(const std::string &path, const std::string &text,
                                            const std::vector<std::string> &flags, bool quiet) {
  std::shared_ptr<CompilerInvocation> invocation = makeInvocation(path, flags, quiet);
  if (!invocation)
    return std::nullopt;
  invocation->getPreprocessorOpts().addRemappedFile(
      path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
  const auto parser = std::make_shared<Parser>(std::move(invocation));
  if (!parser->run(quiet))
    return std::nullopt;
  auto unit = std::make_shared<frontend::Unit>(
      frontend::Unit{parser, parser->compiler.getASTContext(), parser->compiler.getPreprocessor(),
                     parser->pragmas});
  unit->strictAliasing = !llvm::is_contained(flags, "-fno-strict-aliasing");
  survey(*unit);
  return SourceFile(std::move(unit));
}

} // namespace parcc
