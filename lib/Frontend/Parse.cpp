#include "Bitcode.h"
#include "Disguise.h"
#include "Inclusions.h"
#include "Invocation.h"
#include "Unit.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace parcc {
namespace {

/// If the options allow skipping bodies, it skips those of system headers, which take most time.
class ParseAction : public SyntaxOnlyAction {
public:
  std::vector<frontend::Recorder::Event> events;

private:
  struct Consumer : frontend::Recorder {
    using Recorder::Recorder;
    bool shouldSkipFunctionBody(Decl *decl) override {
      return decl->getASTContext().getSourceManager().isInSystemHeader(decl->getLocation());
    }
  };

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef) override {
    return std::make_unique<Consumer>(events);
  }
};

/// A compilation that stops after parsing, and keeps its tree until it is destroyed.
class Parser {
public:
  frontend::Pragmas pragmas;
  frontend::Attributes attributes;
  frontend::Directives directives;
  ir::Headers headers;
  std::string diagnostics;
  llvm::raw_string_ostream log{diagnostics};
  CompilerInstance compiler;

  explicit Parser(std::shared_ptr<CompilerInvocation> invocation)
      : compiler(std::move(invocation)) {}
  ~Parser() {
    if (begun)
      action.EndSourceFile();
  }

  bool run(llvm::VersionTuple gcc) {
    compiler.createVirtualFileSystem();
    compiler.createDiagnostics(new TextDiagnosticPrinter(log, compiler.getDiagnosticOpts()));
    begun = compiler.createTarget() &&
            action.BeginSourceFile(compiler, compiler.getFrontendOpts().Inputs.front());
    if (!begun)
      return false;
    Preprocessor &preprocessor = compiler.getPreprocessor();
    pragmas.watch(preprocessor);
    frontend::watchInclusions(preprocessor, headers);
    const std::function<void()> finishDirectives = directives.watch(preprocessor);
    // The last to be added is the first to be called.
    if (!gcc.empty())
      frontend::poseAsGcc(preprocessor, gcc);
    preprocessor.setTokenWatcher([&](const Token &token) {
      pragmas.read(token);
      attributes.read(token, preprocessor);
    });
    if (llvm::errorToBool(action.Execute()) || compiler.getDiagnostics().hasErrorOccurred())
      return false;
    finishDirectives();
    return true;
  }

  ParseAction action;

private:
  bool begun = false;
};

using Parsed = llvm::Expected<std::shared_ptr<Parser>>;

Parsed runParser(const std::string &path, const std::string &text,
                 const std::vector<std::string> &flags, bool isOnlyCheck) {
  std::string mended = text;
  const auto attempt = [&](llvm::VersionTuple gcc, bool quiet) -> Parsed {
    std::shared_ptr<CompilerInvocation> invocation = frontend::makeInvocation(path, flags, quiet);
    if (!invocation)
      return llvm::createStringError("");
    invocation->getFrontendOpts().SkipFunctionBodies = isOnlyCheck;
    invocation->getPreprocessorOpts().addRemappedFile(
        path, llvm::MemoryBuffer::getMemBufferCopy(gcc.empty() ? text : mended, path).release());
    const auto parser = std::make_shared<Parser>(std::move(invocation));
    parser->headers.mayMoveForced = llvm::is_contained(flags, ownBuildFlag);
    if (parser->run(gcc))
      return parser;
    if (!gcc.empty() && parser->compiler.hasASTContext())
      mended = frontend::withDeducedPointers(parser->compiler.getASTContext(), text);
    return llvm::createStringError(parser->diagnostics);
  };
  // The branches for GCC may hold what Clang cannot read.
  if (const llvm::VersionTuple gcc = frontend::gccIn(flags).version; !gcc.empty()) {
    auto asGcc = llvm::expectedToOptional(attempt(gcc, true));
    if (!asGcc && mended != text)
      asGcc = llvm::expectedToOptional(attempt(gcc, true));
    if (asGcc)
      return *asGcc;
  }
  return attempt({}, isOnlyCheck);
}

} // namespace

bool SourceFile::compiles(const std::string &path, const std::string &text,
                          const std::vector<std::string> &flags) {
  return !llvm::errorToBool(runParser(path, text, flags, true).takeError());
}

llvm::Expected<SourceFile> SourceFile::parse(const std::string &path, const std::string &text,
                                             const std::vector<std::string> &flags) {
  std::shared_ptr<Parser> parser;
  if (llvm::Error error = runParser(path, text, flags, false).moveInto(parser))
    return error;
  auto unit = std::make_shared<frontend::Unit>(frontend::Unit{
      parser, parser->compiler.getASTContext(), parser->compiler.getPreprocessor(), parser->pragmas,
      parser->attributes, parser->directives, parser->headers, frontend::findUnknownFlag(flags)});
  unit->strictAliasing = !parser->compiler.getCodeGenOpts().RelaxedAliasing;
  unit->watchesFloatFlags = unit->context.getLangOpts().RoundingMath;
  unit->generate = [parser = parser.get(), unit = unit.get()] {
    const auto bitcode = generateBitcode(*unit, parser->compiler, parser->action.events);
    return bitcode ? std::make_shared<frontend::Bitcode>(*bitcode) : nullptr;
  };
  survey(*unit);
  return SourceFile(std::move(unit));
}

} // namespace parcc
