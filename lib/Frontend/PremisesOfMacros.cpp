// A condition is evaluated again after the file's last line. Where a macro has changed by then, as
// in `#ifndef N` before `#define N 100`, its state is tested before the first line instead.
#include "Premises.h"

using namespace clang;

namespace parcc::frontend {
namespace {

void addOnce(std::vector<std::string> &list, const std::string &text) {
  if (!llvm::is_contained(list, text))
    list.push_back(text);
}

bool isOnlyLiterals(const MacroInfo *macro) {
  return macro->isObjectLike() && !macro->tokens_empty() &&
         llvm::none_of(macro->tokens(),
                       [](const Token &token) { return token.getIdentifierInfo(); });
}

/// Whether it is a built-in macro, such as `__has_builtin`, that answers for one compilation.
bool describesCompilation(const Expansion &use) {
  const StringRef name = use.name->getName();
  return use.macro->isBuiltinMacro() &&
         (name.starts_with("__has_") || name.starts_with("__is_") || name.starts_with("__TIME") ||
          llvm::is_contained({"__DATE__", "__BASE_FILE__", "__INCLUDE_LEVEL__"}, name));
}

class MacroPremises {
public:
  MacroPremises(const Unit &unit, const Reliance &reliance, ir::Premises &premises)
      : unit(unit), sources(unit.sources()), reliance(reliance), premises(premises),
        text(reliance.text) {}

  std::optional<Refusal> run(const FunctionDecl *function, bool everywhere) {
    reliance.text.forEachExpansion([&](const Expansion &use) {
      rely(use);
      everywhere |= use.name->getName() == "__COUNTER__"; // any branch may advance it
      if (describesCompilation(use))
        refusal = {Reason::Construct, unit.placeOf(use.location),
                   "the value of '" + use.name->getName().str() + "' is up to the compiler"};
    });
    // What the rest of the function does with its variables is part of what is known of them.
    text.add(function->getSourceRange());
    text.forEachExpansion([&](const Expansion &use) {
      if (!isOnlyLiterals(use.macro))
        rely(use);
    });
    for (const NamedDecl *decl : reliance.declarations)
      rely(decl);
    for (const Conditional *conditional : findRelevant(everywhere))
      for (const Conditional::Test &test : conditional->tests)
        if (!repeat(test))
          return Refusal{Reason::Site, unit.placeOf(conditional->range.getBegin()),
                         "it depends on this condition, which cannot be tested again where the "
                         "output is compiled"};
    for (const FileID library : libraries)
      pinSettings(library);
    pinSettingsOfDeclarations();
    pinStandardLibrary();
    for (const MacroName name : llvm::make_first_range(unit.preprocessor.macros()))
      if (atEnd(name) && atEnd(name) != atStart(name) &&
          name->isKeyword(unit.context.getLangOpts()))
        premises.redefinedKeywords.push_back(name->getName().str());
    return refusal;
  }

private:
  const Unit &unit;
  const SourceManager &sources;
  const Reliance &reliance;
  ir::Premises &premises;
  TextRanges text;
  llvm::DenseSet<MacroName> names, globalNames;
  llvm::SetVector<FileID> libraries;
  std::optional<Refusal> refusal;

  const MacroInfo *atEnd(MacroName name) const { return unit.preprocessor.getMacroInfo(name); }
  const MacroInfo *atStart(MacroName name) const { return unit.directives.atStart.lookup(name); }

  std::string spell(ArrayRef<Token> tokens) const {
    std::string spelling;
    for (const Token &token : tokens)
      spelling += (token.hasLeadingSpace() && !spelling.empty() ? " " : "") + spell(token);
    return spelling;
  }

  std::string spell(const Token &token) const {
    return token.isAnyIdentifier() ? token.getIdentifierInfo()->getName().str()
                                   : unit.preprocessor.getSpelling(token);
  }

  void rely(const NamedDecl *decl) {
    if (const MacroName name = decl->getIdentifier()) {
      names.insert(name);
      if (!decl->getParentFunctionOrMethod() && !isa<FieldDecl, ParmVarDecl>(decl))
        globalNames.insert(name);
      // A flag may redirect a call of the C library, as `-Dsqrt=sqrtf` does.
      if (const FunctionDecl *function = decl->getAsFunction();
          function && function->isExternC() && !unit.isUsers(decl->getLocation()) &&
          !isReserved(decl))
        pin(name, nullptr, false);
    }
    if (!unit.isUsers(decl->getLocation()) && !isStandard(decl) && !isReserved(decl))
      libraries.insert(libraryOf(decl->getLocation(), sources));
  }

  void rely(const Expansion &use) {
    names.insert(use.name);
    const SourceLocation definition = use.macro->getDefinitionLoc();
    if (definition.isInvalid())
      return;
    if (use.macro->isUsedForHeaderGuard())
      pin(use.name, nullptr, false); // it is the default of a setting
    else if (sources.isWrittenInCommandLineFile(definition))
      pinBody(use);
    else if (sources.isWrittenInBuiltinFile(definition) ||
             sources.isWrittenInScratchSpace(definition))
      pinPredefined(use);
    else if (sources.isInSystemHeader(definition))
      libraries.insert(libraryOf(definition, sources));
  }

  void pinBody(const Expansion &use) {
    const auto &[name, macro, location] = use;
    if (atEnd(name) != macro && !isInteger(macro))
      refusal = {Reason::Site, unit.placeOf(location),
                 "a flag defines '" + name->getName().str() +
                     "' and the file undefines it, so its value cannot be tested again"};
    if (atEnd(name) != macro)
      return pin(name, macro, isInteger(macro));
    std::vector<StringRef> parameters;
    for (const MacroName parameter : macro->params())
      parameters.push_back(parameter->getName() == "__VA_ARGS__" ? "parcc" : parameter->getName());
    std::string body = spell(macro->tokens());
    if (const std::size_t rest = body.find("__VA_ARGS__"); rest != std::string::npos)
      body.replace(rest, std::strlen("__VA_ARGS__"), "parcc");
    addOnce(premises.facts,
            "PARCC_SAME_TEXT((" + name->getName().str() +
                (macro->isFunctionLike() ? '(' + llvm::join(parameters, ", ") + ')' : "") + "), (" +
                body + "))");
  }

  bool isInteger(const MacroInfo *macro) const {
    return macro->isObjectLike() && macro->getNumTokens() == 1 &&
           macro->tokens().front().is(tok::numeric_constant) &&
           spell(macro->tokens()).find('.') == std::string::npos;
  }

  /// As `__GNUC__`, where the user's own text has it as a value.
  void pinPredefined(const Expansion &use) {
    if (!unit.isUsers(sources.getSpellingLoc(use.location)) || !use.macro->isObjectLike())
      return;
    if (isInteger(use.macro))
      pin(use.name, use.macro, true);
    else if (use.macro->getNumTokens() == 1 && use.macro->tokens().front().is(tok::string_literal))
      pinBody(use);
  }

  /// Tests a state that the macro has had since before the first line.
  void pin(MacroName name, const MacroInfo *macro, bool withValue) {
    if (macro != atStart(name))
      return;
    const std::string word = name->getName().str();
    addOnce(premises.atStart, (macro ? "defined(" : "!defined(") + word + ')');
    if (macro && withValue && !macro->tokens_empty())
      addOnce(premises.atStart, '(' + word + ") == (" + spell(macro->tokens()) + ')');
  }

  void pinSettings(FileID library) {
    const auto found = unit.directives.librarySettings.find(library);
    if (found == unit.directives.librarySettings.end())
      return;
    for (const auto &[name, macro] : found->second)
      // Assertions that hold may be compiled away.
      if (macro || name->getName() != "NDEBUG" || reliance.assertsWithEffects)
        pin(name, macro, macro && isInteger(macro));
  }

  /// Outside of functions, a setting can change what a name means in more ways than are worth
  /// tracing. So all that a flag could set are tested, whether or not the region seems to use them.
  void pinSettingsOfDeclarations() {
    for (const Conditional &conditional : llvm::make_second_range(unit.directives.conditionals))
      if (!unit.bodies.contains(conditional.range.getBegin()))
        for (const Conditional::Test &test : conditional.tests)
          for (const auto &[name, macro] : test.macros)
            if (isSetting(name, macro, unit.preprocessor))
              pin(name, macro, macro && isInteger(macro));
    for (const Expansion &use : llvm::make_second_range(unit.directives.expansions))
      if (use.macro &&
          (use.macro->isUsedForHeaderGuard() ||
           (use.macro == atStart(use.name) && isSetting(use.name, use.macro, unit.preprocessor))) &&
          !unit.bodies.contains(use.location))
        rely(use);
  }

  /// Libraries differ in their layouts, and their versions in what random numbers they make.
  void pinStandardLibrary() {
    const auto pinAtEnd = [&](const std::string &word) {
      const MacroInfo *macro = atEnd(unit.preprocessor.getIdentifierInfo(word));
      addOnce(premises.atEnd, !macro             ? "!defined(" + word + ')'
                              : isInteger(macro) ? word + " == " + spell(macro->tokens())
                                                 : "defined(" + word + ')');
    };
    for (const NamedDecl *decl : reliance.declarations) {
      if (!isStandard(decl) || !isa<FieldDecl, CXXMethodDecl>(decl))
        continue;
      for (const char *word : {"_LIBCPP_ABI_VERSION", "_GLIBCXX_DEBUG", "_GLIBCXX_USE_CXX11_ABI"})
        pinAtEnd(word);
      if (identifierOf(dyn_cast<NamedDecl>(decl->getDeclContext())).ends_with("_distribution"))
        pinAtEnd("_GLIBCXX_RELEASE"), pinAtEnd("_LIBCPP_VERSION");
    }
  }

  bool isRelevant(const Conditional &conditional) const {
    const LangOptions &language = unit.context.getLangOpts();
    if (llvm::any_of(conditional.declared, [](MacroName name) {
          return readsErrno(name->getName()) || usesFloatFlags(name->getName());
        }))
      return true;
    if (text.overlaps(conditional.range) || llvm::any_of(conditional.defined, [&](MacroName name) {
          return names.contains(name) || name->isKeyword(language);
        }))
      return true;
    // Another branch might declare a better overload, or change the layout of what follows.
    return (conditional.skipsInclusion || conditional.hasPragma || conditional.hasUsing ||
            llvm::any_of(conditional.declared,
                         [&](MacroName name) {
                           return globalNames.contains(name) ||
                                  name->getTokenID() == tok::kw_operator;
                         })) &&
           !unit.bodies.contains(conditional.range.getBegin());
  }

  std::vector<const Conditional *> findRelevant(bool everywhere) {
    std::map<unsigned, const Conditional *> found;
    for (std::size_t before = SIZE_MAX; before != found.size();) {
      before = found.size();
      for (const auto &[order, conditional] : unit.directives.conditionals) {
        if (found.contains(order) || !(everywhere || isRelevant(conditional)))
          continue;
        found[order] = &conditional;
        text.add(conditional.range.getBegin());
        for (const Conditional::Test &test : conditional.tests)
          names.insert_range(llvm::make_first_range(test.macros));
      }
    }
    const auto inOrder = llvm::make_second_range(found);
    return {inOrder.begin(), inOrder.end()};
  }

  /// Whether the name means after the last line what it meant in the test, in every branch.
  bool isStable(MacroName name, const MacroStates &states, unsigned depth = 0) const {
    constexpr unsigned deepest = 16;
    const MacroInfo *macro = states.lookup(name);
    return macro == atEnd(name) && !unit.directives.skippedDefinitions.contains(name) &&
           (!macro || depth == deepest || llvm::all_of(macro->tokens(), [&](const Token &token) {
             return !states.contains(token.getIdentifierInfo()) ||
                    isStable(token.getIdentifierInfo(), states, depth + 1);
           }));
  }

  /// The condition, with what is not stable replaced by its value. Nothing if that fails.
  std::optional<std::string> render(ArrayRef<Token> tokens, const MacroStates &states, bool &isLive,
                                    std::vector<MacroName> expanding = {}) {
    std::string result;
    while (!tokens.empty()) {
      const Token token = tokens.consume_front();
      MacroName name = token.getIdentifierInfo();
      result += token.hasLeadingSpace() && !result.empty() ? " " : "";
      if (name && name->getName() == "defined" && !tokens.empty()) {
        const bool isEnclosed = tokens.front().is(tok::l_paren) && tokens.size() > 2;
        name = tokens[isEnclosed].getIdentifierInfo();
        tokens = tokens.drop_front(isEnclosed ? 3 : 1);
        if (!name)
          return std::nullopt;
        const bool isKept = isStable(name, states);
        if (!isKept)
          pin(name, states.lookup(name), false);
        isLive |= isKept;
        result += isKept ? "defined(" + name->getName().str() + ')'
                         : std::to_string(states.lookup(name) != nullptr);
        continue;
      }
      const MacroInfo *macro = name ? states.lookup(name) : nullptr;
      if (macro && macro->isBuiltinMacro() && !name->getName().starts_with("__has_") &&
          !name->getName().starts_with("__is_") && name->getName() != "__FLT_EVAL_METHOD__")
        return std::nullopt; // as `__LINE__`
      if (!name || isStable(name, states)) {
        isLive |= name != nullptr;
        result += spell(token);
        continue;
      }
      pin(name, macro, true);
      if (!macro || llvm::is_contained(expanding, name)) {
        result += '0';
        continue;
      }
      if (macro->isFunctionLike() || macro->isBuiltinMacro()) {
        // As in `#ifndef __has_builtin`, which is tested itself.
        if (macro != atEnd(name))
          return std::nullopt;
        isLive = true;
        result += spell(token);
        continue;
      }
      expanding.push_back(name);
      const std::optional<std::string> body = render(macro->tokens(), states, isLive, expanding);
      expanding.pop_back();
      if (!body)
        return std::nullopt;
      result += *body;
    }
    return result;
  }

  bool repeat(const Conditional::Test &test) {
    bool isLive = false;
    const std::optional<std::string> condition = render(test.tokens, test.macros, isLive);
    if (condition && isLive)
      addOnce(premises.atEnd, test.held ? *condition : "!(" + *condition + ')');
    return condition.has_value();
  }
};

} // namespace

std::optional<Refusal> addPreprocessorPremises(const Unit &unit,
                                               const StatementRange &statementRange,
                                               const Reliance &reliance, bool everywhere,
                                               ir::Premises &premises) {
  return MacroPremises(unit, reliance, premises).run(statementRange.start.function, everywhere);
}

} // namespace parcc::frontend
