#include "Inclusions.h"
#include "Invocation.h"
#include "Unit.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace parcc {
namespace {

/// If the options allow skipping bodies, it skips those of system headers, which take most time.
class ParseAction : public SyntaxOnlyAction {
  struct Consumer : ASTConsumer {
    bool shouldSkipFunctionBody(Decl *decl) override {
      return decl->getASTContext().getSourceManager().isInSystemHeader(decl->getLocation());
    }
  };

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef) override {
    return std::make_unique<Consumer>();
  }
};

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
  ParseAction action;
  bool begun = false;
};

/// Null if the text does not compile.
std::shared_ptr<Parser> runParser(const std::string &path, const std::string &text,
                                  const std::vector<std::string> &flags, bool isOnlyCheck) {
  std::shared_ptr<CompilerInvocation> invocation =
      frontend::makeInvocation(path, flags, isOnlyCheck);
  if (!invocation)
    return nullptr;
  invocation->getFrontendOpts().SkipFunctionBodies = isOnlyCheck;
  invocation->getPreprocessorOpts().addRemappedFile(
      path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
  const auto parser = std::make_shared<Parser>(std::move(invocation));
  return parser->run(isOnlyCheck) ? parser : nullptr;
}

} // namespace

bool SourceFile::compiles(const std::string &path, const std::string &text,
                          const std::vector<std::string> &flags) {
  return runParser(path, text, flags, true) != nullptr;
}

std::optional<SourceFile> SourceFile::parse(const std::string &path, const std::string &text,
                                            const std::vector<std::string> &flags) {
  const std::shared_ptr<Parser> parser = runParser(path, text, flags, false);
  if (!parser)
    return std::nullopt;
  auto unit = std::make_shared<frontend::Unit>(
      frontend::Unit{parser, parser->compiler.getASTContext(), parser->compiler.getPreprocessor(),
                     parser->pragmas, parser->headers});
  unit->strictAliasing = !parser->compiler.getCodeGenOpts().RelaxedAliasing;
  survey(*unit);
  return SourceFile(std::move(unit));
}

} // namespace parcc
