// Finds the macros whose values a kernel bakes in, so that its site can test them again.
#include "Site.h"

using namespace clang;

namespace parcc::frontend {
namespace {

class MacroFinder {
public:
  std::vector<std::string> conditions;

  MacroFinder(const Unit &unit, SourceLocation site) : unit(unit), site(site) {}

  void search(const Stmt *root) {
    forEachNode(root, [&](const Stmt *node) {
      if (const auto *expr = dyn_cast<Expr>(node); expr && !isa<ImplicitCastExpr>(expr))
        addCondition(expr);
      if (const auto *name = dyn_cast<DeclRefExpr>(node))
        searchConstant(name->getDecl());
    });
  }

private:
  const Unit &unit;
  SourceLocation site;
  llvm::DenseSet<const void *> seen;

  void searchConstant(const ValueDecl *decl) {
    if (!unit.isUsers(decl->getLocation()) || !seen.insert(decl).second)
      return;
    const auto *var = dyn_cast<VarDecl>(decl);
    if (const auto *enumerator = dyn_cast<EnumConstantDecl>(decl))
      search(enumerator->getInitExpr());
    else if (var && var->getType().isConstQualified() && !isa<ParmVarDecl>(var))
      search(var->getAnyInitializer());
  }

  SourceLocation outsideArguments(SourceLocation location) const {
    while (unit.sources().isMacroArgExpansion(location))
      location = unit.sources().getImmediateSpellingLoc(location);
    return location;
  }

  /// The object-like macro that expands to exactly this expression, here and at the site.
  const IdentifierInfo *macroOf(const Expr *expr) const {
    const SourceManager &sources = unit.sources();
    const SourceLocation begin = outsideArguments(expr->getBeginLoc());
    const SourceLocation end = outsideArguments(expr->getEndLoc());
    if (!begin.isMacroID() || sources.getFileID(begin) != sources.getFileID(end))
      return nullptr;
    const IdentifierInfo *name = unit.preprocessor.getIdentifierInfo(
        Lexer::getImmediateMacroName(begin, sources, unit.context.getLangOpts()));
    const MacroInfo *macro = unit.preprocessor.getMacroDefinitionAtLoc(name, site).getMacroInfo();
    if (!macro || !macro->isObjectLike() || macro->tokens_empty() ||
        macro->tokens().front().getLocation() != sources.getSpellingLoc(begin) ||
        macro->tokens().back().getLocation() != sources.getSpellingLoc(end))
      return nullptr;
    const SourceLocation definition = macro->getDefinitionLoc();
    return sources.isWrittenInCommandLineFile(definition) ||
                   (unit.isUsers(definition) && !sources.isWrittenInBuiltinFile(definition))
               ? name
               : nullptr;
  }

  /// Whether it holds only literals, keywords and such macros as the site sees too. Any other name
  /// may be unknown or hidden there, as `T` in `#define HALF T(0.5)`.
  bool isSameAtSite(const IdentifierInfo *name, SourceLocation use, unsigned depth = 0) const {
    constexpr unsigned deepest = 16;
    const MacroInfo *macro = unit.preprocessor.getMacroDefinitionAtLoc(name, site).getMacroInfo();
    if (macro != unit.preprocessor.getMacroDefinitionAtLoc(name, use).getMacroInfo() ||
        depth == deepest)
      return false;
    if (!macro)
      return name->isKeyword(unit.context.getLangOpts());
    return llvm::all_of(macro->tokens(), [&](const Token &token) {
      const IdentifierInfo *word = token.getIdentifierInfo();
      return !word || macro->getParameterNum(word) >= 0 || isSameAtSite(word, use, depth + 1);
    });
  }

  void addCondition(const Expr *expr) {
    if (!expr->getBeginLoc().isMacroID() || expr->isValueDependent() ||
        !expr->getType()->isBuiltinType())
      return;
    const IdentifierInfo *macro = macroOf(expr);
    // Names, and macros such as `__LINE__`, may mean something else at the site.
    const auto dependsOnPlace = [&](const Stmt *node) {
      return isa<DeclRefExpr, SourceLocExpr>(node) ||
             unit.sources().isWrittenInScratchSpace(
                 unit.sources().getSpellingLoc(node->getBeginLoc()));
    };
    Expr::EvalResult result;
    if (!macro || anyNode(expr, dependsOnPlace) ||
        !isSameAtSite(macro, unit.sources().getExpansionLoc(expr->getBeginLoc())) ||
        !expr->EvaluateAsRValue(result, unit.context) || !seen.insert(macro).second)
      return;
    const std::string name = '(' + macro->getName().str() + ')';
    if (result.Val.isInt() && result.Val.getInt().isRepresentableByInt64()) {
      const llvm::APSInt &value = result.Val.getInt();
      if (!value.isMinSignedValue() || value.isUnsigned())
        conditions.push_back(name + " == " + llvm::toString(value, 10));
    } else if (result.Val.isFloat() && result.Val.getFloat().isFinite()) {
      SmallString<32> digits;
      result.Val.getFloat().toString(digits, 0, 0, false);
      const auto kind = expr->getType()->castAs<BuiltinType>()->getKind();
      digits += kind == BuiltinType::Float ? "f" : kind == BuiltinType::LongDouble ? "L" : "";
      conditions.push_back(name + " == " + digits.str().str());
    }
  }
};

} // namespace

std::vector<std::string> macroConditions(const Unit &unit, const StatementRange &statementRange,
                                         const Evaluation &evaluation) {
  MacroFinder finder(unit, unit.sources().getExpansionLoc(statementRange.begin()));
  for (const Stmt *stmt : statementRange.statements)
    finder.search(stmt);
  for (const FunctionDecl *function : evaluation.inlined)
    if (unit.isUsers(function->getLocation()))
      finder.search(function->getBody());
  return finder.conditions;
}

} // namespace parcc::frontend
