// Runs parcc as a child before Clang reads the main file, and has Clang read the rewritten text
// instead. A crash or a long analysis thus never takes the user's compile with it.
#include "Home.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Program.h"

using namespace clang;
using llvm::json::Array;

namespace parcc {
namespace {

std::string contentOf(const llvm::Twine &path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

StringRef textAt(const llvm::json::Value &entry, StringRef key) {
  return entry.getAsObject()->getString(key).value_or("");
}

/// Holds its warning back until the file has compiled: if it does not, Clang's errors are the
/// cause.
class Apology : public ASTConsumer {
public:
  explicit Apology(std::string cause) : cause(std::move(cause)) {}

  void HandleTranslationUnit(ASTContext &context) override {
    // It bypasses Clang's diagnostics so that -Werror does not stop the build.
    if (const SourceManager &sources = context.getSourceManager();
        !context.getDiagnostics().hasErrorOccurred())
      llvm::errs() << "parcc: warning: '"
                   << sources.getFilename(sources.getLocForStartOfFile(sources.getMainFileID()))
                   << "' is compiled as written: " << cause << '\n';
  }

private:
  std::string cause;
};

class Diagnoser {
public:
  Diagnoser(CompilerInstance &compiler, bool showsAll) : compiler(compiler), showsAll(showsAll) {}

  void report(const llvm::json::Value &entry) {
    const StringRef kind = textAt(entry, "kind");
    if (kind != "note")
      isShown = kind == "error" || showsAll || isAskedFor(kind);
    if (!isShown)
      return;
    const auto level = kind == "note"    ? DiagnosticsEngine::Note
                       : kind == "error" ? DiagnosticsEngine::Error
                                         : DiagnosticsEngine::Remark;
    DiagnosticsEngine &engine = compiler.getDiagnostics();
    engine.Report(locate(entry), engine.getCustomDiagID(level, "%0")) << textAt(entry, "text");
  }

private:
  CompilerInstance &compiler;
  bool showsAll;
  bool isShown = false; ///< the last remark, and so its notes
  llvm::StringMap<FileID> originals;

  bool isAskedFor(StringRef kind) const {
    const CodeGenOptions &options = compiler.getCodeGenOpts();
    return (kind == "passed" ? options.OptimizationRemark : options.OptimizationRemarkMissed)
        .patternMatches("parcc");
  }

  /// In a copy of the original, as the file itself is about to be replaced.
  SourceLocation locate(const llvm::json::Value &entry) {
    SourceManager &sources = compiler.getSourceManager();
    const StringRef path = textAt(entry, "file");
    FileID &file = originals[path];
    if (file.isInvalid())
      file = sources.createFileID(llvm::MemoryBuffer::getMemBufferCopy(contentOf(path), path));
    const auto number = [&](StringRef key) {
      return std::max<unsigned>(1, entry.getAsObject()->getInteger(key).value_or(1));
    };
    return sources.translateLineCol(file, number("line"), number("column"));
  }
};

class Plugin : public PluginASTAction {
  std::vector<std::string> options;
  bool showsAllRemarks = false;

  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &arguments) override {
    for (const std::string &argument : arguments)
      options.push_back("--" + argument);
    showsAllRemarks = llvm::is_contained(arguments, "report=text") &&
                      llvm::none_of(arguments, [](StringRef argument) {
                        return argument.starts_with("report-file");
                      });
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    // For preprocessed input, Clang passes the name of the source that it was made from.
    const StringRef path = compiler.getFrontendOpts().Inputs.front().getFile();
    if (const std::string cause = suits(compiler, path) ? rewrite(compiler, path) : "";
        !cause.empty())
      return std::make_unique<Apology>(cause);
    return std::make_unique<ASTConsumer>();
  }

  /// Whether it is a compile of plain C or C++ source, to code or to nothing but diagnostics.
  static bool suits(const CompilerInstance &compiler, StringRef path) {
    const FrontendOptions &frontend = compiler.getFrontendOpts();
    const InputKind kind = frontend.Inputs.front().getKind();
    return (kind.getLanguage() == Language::C || kind.getLanguage() == Language::CXX) &&
           !kind.isHeader() && llvm::sys::fs::is_regular_file(path) &&
           !compiler.getLangOpts().Freestanding && compiler.getTarget().getLongWidth() == 64 &&
           llvm::is_contained({frontend::EmitObj, frontend::EmitAssembly, frontend::EmitBC,
                               frontend::EmitLLVM, frontend::ParseSyntaxOnly},
                              frontend.ProgramAction);
  }

  /// Returns why it failed, if it did.
  std::string rewrite(CompilerInstance &compiler, StringRef path) const {
    if (compiler.getFrontendOpts().Inputs.front().isPreprocessed() &&
        StringRef('\n' + contentOf(path)).contains("\n#define "))
      return "it is preprocessed, but still defines macros";
    SmallString<128> folder;
    if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("parcc", folder))
      return "cannot create a temporary folder: " + error.message();
    const llvm::scope_exit cleanUp([&] {
      std::error_code ignored;
      std::filesystem::remove_all(folder.c_str(), ignored);
    });
    const int status = runParcc(compiler, path, folder.str().str());
    auto answer = llvm::json::parse(contentOf(folder + "/answer.json"));
    if (!answer) {
      llvm::consumeError(answer.takeError());
      const std::string cause = causeIn(contentOf(folder + "/log"));
      if (status != 2)
        return cause;
      DiagnosticsEngine &engine = compiler.getDiagnostics();
      engine.Report(engine.getCustomDiagID(DiagnosticsEngine::Error, "parcc: %0")) << cause;
      return "";
    }
    Diagnoser diagnoser(compiler, showsAllRemarks);
    for (const llvm::json::Value &entry : *answer->getAsObject()->getArray("diagnostics"))
      diagnoser.report(entry);
    // Not through Clang, where -Werror would make them errors.
    llvm::errs() << textAt(*answer, "warnings");
    replaceFiles(compiler, *answer->getAsObject()->getArray("files"));
    if (llvm::is_contained(options, "--fp=strict"))
      compiler.getLangOpts().setDefaultFPContractMode(LangOptions::FPM_Off);
    return "";
  }

  int runParcc(CompilerInstance &compiler, StringRef path, const std::string &folder) const {
    const std::string program = pluginFolder().parent_path().parent_path() / "bin" / "parcc";
    std::vector<std::string> words = {program, "--for-plugin=" + folder};
    llvm::append_range(words, options);
    words.insert(words.end(), {path.str(), "--"});
    // Generated code uses macros, which Clang does not expand in preprocessed input.
    for (const std::string &flag : compiler.getInvocation().getCC1CommandLine())
      words.push_back(flag == "cpp-output" || flag == "c-cpp-output" ? "c"
                      : flag == "c++-cpp-output"                     ? "c++"
                                                                     : flag);
    const std::string log = folder + "/log";
    const std::array<std::optional<StringRef>, 3> streams = {"", log, log};
    return llvm::sys::ExecuteAndWait(program, std::vector<StringRef>(words.begin(), words.end()),
                                     {}, streams);
  }

  static std::string causeIn(StringRef log) {
    for (StringRef line : llvm::split(log, '\n'))
      if (line.consume_front("parcc: error: ") || line.contains("error: "))
        return line.str();
    return "parcc crashed or did not start";
  }

  static void replaceFiles(CompilerInstance &compiler, const Array &files) {
    SourceManager &sources = compiler.getSourceManager();
    for (const llvm::json::Value &entry : files)
      if (const auto file = compiler.getFileManager().getOptionalFileRef(textAt(entry, "path")))
        sources.overrideFileContents(
            *file, llvm::MemoryBuffer::getMemBufferCopy(contentOf(textAt(entry, "replacement")),
                                                        file->getName()));
    // The main file has its offsets already, for its old size.
    if (files.empty())
      return;
    sources.setMainFileID(sources.createFileID(
        *sources.getFileEntryRefForID(sources.getMainFileID()), {}, SrcMgr::C_User));
    compiler.getPreprocessor().SetEnableMacroExpansion();
  }
};

/// Keeps -Wunknown-pragmas quiet.
template <const char *Word> struct KnownPragma : EmptyPragmaHandler {
  KnownPragma() : EmptyPragmaHandler(Word) {}
};
constexpr char ours[] = "parcc", scop[] = "scop", endScop[] = "endscop";

const FrontendPluginRegistry::Add<Plugin> plugin(ours, "Parallelizes loop nests");
const PragmaHandlerRegistry::Add<KnownPragma<ours>> ourPragma(ours, "");
const PragmaHandlerRegistry::Add<KnownPragma<scop>> scopPragma(scop, "");
const PragmaHandlerRegistry::Add<KnownPragma<endScop>> endScopPragma(endScop, "");

} // namespace
} // namespace parcc
