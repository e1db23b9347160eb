#include "Inclusions.h"
#include "Invocation.h"
#include "Unit.h"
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
  ir::Headers headers;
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
    frontend::watchInclusions(compiler.getPreprocessor(), headers);
    return !llvm::errorToBool(action.Execute()) && !compiler.getDiagnostics().hasErrorOccurred();
  }

private:
  SyntaxOnlyAction action;
  bool begun = false;
};

} // namespace

std::optional<SourceFile> SourceFile::parse(const std::string &path, const std::string &text,
                                            const std::vector<std::string> &flags, bool quiet) {
  std::shared_ptr<CompilerInvocation> invocation = frontend::makeInvocation(path, flags, quiet);
  if (!invocation)
    return std::nullopt;
  invocation->getPreprocessorOpts().addRemappedFile(
      path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
  const auto parser = std::make_shared<Parser>(std::move(invocation));
  if (!parser->run(quiet))
    return std::nullopt;
  auto unit = std::make_shared<frontend::Unit>(
      frontend::Unit{parser, parser->compiler.getASTContext(), parser->compiler.getPreprocessor(),
                     parser->pragmas, parser->headers});
  unit->strictAliasing = !parser->compiler.getCodeGenOpts().RelaxedAliasing;
  survey(*unit);
  return SourceFile(std::move(unit));
}

} // namespace parcc
