#include "Disguise.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/Support/FileSystem.h"

using namespace clang;

namespace parcc::frontend {
namespace {

class Disguise : public PPCallbacks {
public:
  Disguise(Preprocessor &preprocessor, llvm::VersionTuple version) : preprocessor(preprocessor) {
    for (const char *name :
         {"__clang__", "__clang_major__", "__clang_minor__", "__clang_patchlevel__",
          "__clang_version__", "__llvm__", "__has_warning", "__is_identifier",
          "__has_declspec_attribute", "__has_constexpr_builtin", "__building_module"})
      hide(name, nullptr);
    constexpr unsigned firstWithFeatures = 14;
    if (version.getMajor() < firstWithFeatures)
      hide("__has_feature", nullptr), hide("__has_extension", nullptr);
    hide("__GNUC__", number(version.getMajor()));
    hide("__GNUC_MINOR__", number(version.getMinor().value_or(0)));
    hide("__GNUC_PATCHLEVEL__", number(version.getSubminor().value_or(0)));
    if (const std::optional<unsigned> abi = version.getBuild())
      hide("__GXX_ABI_VERSION", number(*abi));
    if (preprocessor.getLangOpts().CPlusPlus)
      hide("__GNUG__", number(version.getMajor()));
    // Clang has dropped these of GCC's. Only their type matters, as no nest may hold vectors.
    for (const char *name : {"__builtin_ia32_sqrtss", "__builtin_ia32_sqrtsd",
                             "__builtin_ia32_sqrtps", "__builtin_ia32_sqrtpd"})
      hide(name, macroOf(tok::identifier, "__builtin_elementwise_sqrt"));
  }

  void LexedFileChanged(FileID file, LexedFileChangeReason, SrcMgr::CharacteristicKind, FileID,
                        SourceLocation place) override {
    // The main file is entered before the macros are predefined, and returned to afterwards.
    const bool isUsers = file.isValid() && file != preprocessor.getPredefinesFileID() &&
                         !preprocessor.getSourceManager().isInSystemHeader(place);
    if (!preprocessor.isMacroDefined("__STDC_HOSTED__") || isUsers == isWorn)
      return;
    isWorn = isUsers;
    for (auto &[name, other] : hidden) {
      MacroInfo *shown = std::exchange(other, preprocessor.getMacroInfo(name));
      if (other)
        preprocessor.appendMacroDirective(
            name,
            std::construct_at(
                preprocessor.getPreprocessorAllocator().Allocate<UndefMacroDirective>(), place));
      if (shown)
        preprocessor.appendDefMacroDirective(name, shown, place);
    }
  }

private:
  Preprocessor &preprocessor;
  std::vector<std::pair<IdentifierInfo *, MacroInfo *>> hidden; ///< what the other side sees
  bool isWorn = false;

  void hide(StringRef name, MacroInfo *macro) {
    hidden.emplace_back(preprocessor.getIdentifierInfo(name), macro);
  }

  MacroInfo *number(unsigned value) {
    return macroOf(tok::numeric_constant, std::to_string(value));
  }

  MacroInfo *macroOf(tok::TokenKind kind, StringRef text) {
    Token token;
    token.startToken();
    token.setKind(kind);
    preprocessor.CreateString(text, token);
    if (kind == tok::identifier)
      token.setIdentifierInfo(preprocessor.getIdentifierInfo(text));
    MacroInfo *macro = preprocessor.AllocateMacroInfo(token.getLocation());
    macro->setDefinitionEndLoc(token.getLocation());
    macro->setTokens(token, preprocessor.getPreprocessorAllocator());
    return macro;
  }
};

/// glibc defines these only for GCC 4.7 and later, and Clang claims to be 4.2.
constexpr const char *complexHeader = R"(#include_next <complex.h>
#if !defined(CMPLX) && defined(__USE_ISOC11) && defined(_Complex_I)
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))
#endif
)";

class DeclaratorReplacer : public ConstDynamicRecursiveASTVisitor {
public:
  DeclaratorReplacer(const ASTContext &context, std::string &text)
      : sources(context.getSourceManager()), text(text) {}

  bool VisitVarDecl(const VarDecl *var) override {
    const auto *failure = dyn_cast_or_null<RecoveryExpr>(var->getInit());
    const auto *cast = failure && failure->subExpressions().size() == 1
                           ? dyn_cast<ExplicitCastExpr>(failure->subExpressions().front())
                           : nullptr;
    if (!cast || !var->getType()->isVariablyModifiedType() || !var->hasLocalStorage() ||
        var->getType().getAsString() != cast->getType().getAsString() ||
        !sources.isWrittenInMainFile(var->getBeginLoc()) ||
        !sources.isWrittenInMainFile(cast->getBeginLoc()) ||
        !sources.isWrittenInMainFile(var->getLocation()))
      return true;
    const unsigned begin = sources.getFileOffset(var->getBeginLoc());
    const StringRef declarator =
        StringRef(text).slice(begin, sources.getFileOffset(cast->getBeginLoc()));
    std::string deduced = "auto";
    deduced.resize(sources.getFileOffset(var->getLocation()) - begin, ' ');
    deduced += var->getName();
    deduced.resize(declarator.rfind('=') == StringRef::npos ? 0 : declarator.rfind('='), ' ');
    // The text must hold this variable alone, and lengths that have no effects.
    if (deduced.starts_with("auto ") && declarator.count('(') == 1 &&
        declarator.find_first_of(",\n#") == StringRef::npos && !declarator.contains("++") &&
        !declarator.contains("--") && declarator.count('=') == 1)
      text.replace(begin, deduced.size(), deduced);
    return true;
  }

private:
  const SourceManager &sources;
  std::string &text;
};

} // namespace

std::string withDeducedPointers(const ASTContext &failedParse, std::string text) {
  if (failedParse.getLangOpts().CPlusPlus11)
    DeclaratorReplacer(failedParse, text).TraverseAST(failedParse);
  return text;
}

void poseAsGcc(Preprocessor &preprocessor, llvm::VersionTuple version) {
  preprocessor.addPPCallbacks(std::make_unique<Disguise>(preprocessor, version));
}

void addMissingHeaders(PreprocessorOptions &options, StringRef clangHeaders, StringRef gccHeaders) {
  if (gccHeaders.empty())
    return;
  const auto add = [&](StringRef name, const std::string &text) {
    const std::string path = (clangHeaders + "/" + name).str();
    if (!llvm::sys::fs::exists(path))
      options.addRemappedFile(path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
  };
  add("complex.h", complexHeader);
  for (const char *name : {"omp.h", "openacc.h", "quadmath.h"})
    if (const std::string path = (gccHeaders + "/" + name).str(); llvm::sys::fs::exists(path))
      add(name, "#include \"" + path + "\"\n");
}

} // namespace parcc::frontend
