#include "Directives.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace parcc::frontend {
namespace {

bool isWord(const Token &token, StringRef word) {
  return token.getIdentifierInfo() && token.getIdentifierInfo()->getName() == word;
}

class DirectiveWatcher : public PPCallbacks {
public:
  DirectiveWatcher(Preprocessor &preprocessor, Directives &directives)
      : preprocessor(preprocessor), sources(preprocessor.getSourceManager()),
        directives(directives) {}

  void If(SourceLocation keyword, SourceRange, ConditionValueKind value) override {
    test(keyword, keyword, value == CVK_True);
  }
  void Elif(SourceLocation keyword, SourceRange, ConditionValueKind value,
            SourceLocation first) override {
    if (value != CVK_NotEvaluated)
      test(keyword, first, value == CVK_True);
  }
  void Ifdef(SourceLocation keyword, const Token &, const MacroDefinition &macro) override {
    test(keyword, keyword, bool(macro));
  }
  void Ifndef(SourceLocation keyword, const Token &, const MacroDefinition &macro) override {
    test(keyword, keyword, bool(macro));
  }
  using PPCallbacks::Elifdef, PPCallbacks::Elifndef;
  void Elifdef(SourceLocation keyword, const Token &, const MacroDefinition &macro) override {
    test(keyword, {}, bool(macro));
  }
  void Elifndef(SourceLocation keyword, const Token &, const MacroDefinition &macro) override {
    test(keyword, {}, bool(macro));
  }

  void Endif(SourceLocation keyword, SourceLocation first) override {
    if (!open.empty() && directives.conditionals.at(open.back()).range.getBegin() == first) {
      directives.conditionals.at(open.back()).range.setEnd(keyword);
      open.pop_back();
    }
  }

  void SourceRangeSkipped(SourceRange range, SourceLocation) override {
    if (sources.isInSystemHeader(range.getBegin()))
      return;
    skipped[sources.getFileID(range.getBegin())].push_back(range);
    directives.skipped.push_back(range);
  }

  void MacroExpands(const Token &name, const MacroDefinition &macro, SourceRange,
                    const MacroArgs *) override {
    const SourceLocation place = sources.getExpansionLoc(name.getLocation());
    if (!preprocessor.isParsingIfOrElifDirective() && !sources.isInSystemHeader(place))
      directives.expansions.emplace(
          sources.getDecomposedLoc(place),
          Expansion{name.getIdentifierInfo(), macro.getMacroInfo(), name.getLocation()});
  }

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind,
                        FileID previous, SourceLocation) override {
    if (reason == LexedFileChangeReason::ExitFile && previous == preprocessor.getPredefinesFileID())
      for (const MacroName name : llvm::make_first_range(preprocessor.macros()))
        if (const MacroInfo *macro = preprocessor.getMacroInfo(name))
          directives.atStart[name] = macro;
    const SourceLocation directive = sources.getIncludeLoc(file);
    if (reason == LexedFileChangeReason::EnterFile && kind == SrcMgr::C_User && directive.isValid())
      directives.inclusions.emplace(sources.getDecomposedExpansionLoc(directive), file);
  }

  /// Only now is it known which macros are include guards.
  void finish() {
    std::erase_if(directives.conditionals, [&](const auto &entry) {
      return entry.second.range.getEnd().isInvalid() || isIncludeGuard(entry.second);
    });
    for (Conditional &conditional : llvm::make_second_range(directives.conditionals))
      readBranches(conditional);
    for (MacroStates &settings : llvm::make_second_range(directives.librarySettings))
      settings.remove_if([&](const auto &entry) { return isIncludeGuard(entry.first); });
  }

private:
  Preprocessor &preprocessor;
  const SourceManager &sources;
  Directives &directives;
  std::vector<unsigned> open;
  std::map<FileID, std::vector<SourceRange>> skipped;

  bool isIncludeGuard(MacroName name) const {
    const MacroInfo *macro = preprocessor.getMacroInfo(name);
    return macro && macro->isUsedForHeaderGuard();
  }

  bool isIncludeGuard(const Conditional &conditional) const {
    const MacroStates &macros = conditional.tests.front().macros;
    return conditional.tests.size() == 1 && macros.size() == 1 &&
           isIncludeGuard(macros.front().first) &&
           sources.getFileID(preprocessor.getMacroInfo(macros.front().first)->getDefinitionLoc()) ==
               sources.getFileID(conditional.range.getBegin());
  }

  void collectStates(ArrayRef<Token> tokens, MacroStates &states) const {
    for (const Token &token : tokens) {
      const MacroName name = token.getIdentifierInfo();
      if (!name || isWord(token, "defined"))
        continue;
      const MacroInfo *macro = preprocessor.getMacroInfo(name);
      if (states.insert({name, macro}).second && macro)
        collectStates(macro->tokens(), states);
    }
  }

  void test(SourceLocation keyword, SourceLocation first, bool held) {
    std::vector<Token> tokens = rawTokens(keyword, {}, preprocessor);
    if (tokens.front().getIdentifierInfo()->getName().ends_with("def"))
      tokens.front().setIdentifierInfo(preprocessor.getIdentifierInfo("defined")), tokens.resize(2);
    else
      tokens.erase(tokens.begin());
    MacroStates macros;
    collectStates(tokens, macros);
    if (sources.isInSystemHeader(keyword))
      return noteSettings(macros, keyword);
    if (keyword == first) {
      open.push_back(directives.conditionals.size());
      directives.conditionals[open.back()].range.setBegin(keyword);
    }
    if (!open.empty())
      directives.conditionals[open.back()].tests.push_back({tokens, held, std::move(macros)});
  }

  /// Reserved names are the compiler's, and a library promises to mean the same with each.
  void noteSettings(const MacroStates &macros, SourceLocation place) {
    for (const auto &[name, macro] : macros)
      if (isSetting(name, macro, preprocessor))
        directives.librarySettings[libraryOf(place, sources)].insert({name, macro});
  }

  void readBranches(Conditional &conditional) {
    const std::vector<SourceRange> &gaps = skipped[sources.getFileID(conditional.range.getBegin())];
    const std::vector<Token> tokens =
        rawTokens(conditional.range.getBegin(), conditional.range.getEnd(), preprocessor);
    bool isInDirective = true;
    for (const auto &[index, token] : llvm::enumerate(tokens)) {
      const auto gap = llvm::partition_point(
          gaps, [&](SourceRange range) { return range.getEnd() < token.getLocation(); });
      const bool isSkipped = gap != gaps.end() && gap->getBegin() <= token.getLocation();
      if (token.isAtStartOfLine())
        isInDirective = token.is(tok::hash) || index == 0;
      if (token.is(tok::hash) && token.isAtStartOfLine() && index + 2 < tokens.size())
        readDirective(tokens[index + 1], tokens[index + 2], isSkipped, conditional);
      conditional.hasUsing |= token.is(tok::kw_using);
      if (isSkipped && !isInDirective && token.getIdentifierInfo())
        conditional.declared.push_back(token.getIdentifierInfo());
    }
  }

  void readDirective(const Token &keyword, const Token &operand, bool isSkipped,
                     Conditional &conditional) {
    if ((isWord(keyword, "define") || isWord(keyword, "undef")) && operand.getIdentifierInfo()) {
      conditional.defined.push_back(operand.getIdentifierInfo());
      if (isSkipped)
        directives.skippedDefinitions.insert(operand.getIdentifierInfo());
    }
    conditional.skipsInclusion |= isSkipped && isWord(keyword, "include") && !operand.is(tok::less);
    conditional.hasPragma |= isWord(keyword, "pragma");
  }
};

} // namespace

std::function<void()> Directives::watch(Preprocessor &preprocessor) {
  auto watcher = std::make_unique<DirectiveWatcher>(preprocessor, *this);
  const auto finish = [kept = watcher.get()] { kept->finish(); };
  preprocessor.addPPCallbacks(std::move(watcher));
  return finish;
}

bool isSetting(MacroName name, const MacroInfo *macro, const Preprocessor &preprocessor) {
  // The C library tests these only so as to define them once, and nvcc reads it before the file.
  static const llvm::Regex isOfLibrary(
      "^(NULL|offsetof|WCONTINUED|PTHREAD_STACK_MIN|(BC_[A-Z]+|CHARCLASS_NAME|COLL_WEIGHTS|EXPR_"
      "NEST|"
      "LINE|MB_LEN|NGROUPS|SEM_VALUE|SSIZE|BOOL|[SU]?CHAR|U?(SHRT|INT|L?LONG))_(MIN|MAX|WIDTH))$");
  return !name->getName().starts_with("_") && !isOfLibrary.match(name->getName()) &&
         !name->isKeyword(preprocessor.getLangOpts()) &&
         (!macro ||
          preprocessor.getSourceManager().isWrittenInCommandLineFile(macro->getDefinitionLoc()));
}

FileID libraryOf(SourceLocation location, const SourceManager &sources) {
  FileID library;
  for (location = sources.getExpansionLoc(location);
       location.isValid() && sources.isInSystemHeader(location);
       location = sources.getIncludeLoc(library))
    library = sources.getFileID(sources.getExpansionLoc(location));
  return library;
}

std::vector<Token> rawTokens(SourceLocation begin, SourceLocation end,
                             const Preprocessor &preprocessor) {
  const SourceManager &sources = preprocessor.getSourceManager();
  const auto [file, offset] = sources.getDecomposedLoc(begin);
  const StringRef text = sources.getBufferData(file);
  Lexer lexer(sources.getLocForStartOfFile(file), preprocessor.getLangOpts(), text.begin(),
              text.begin() + offset, text.end());
  std::vector<Token> tokens;
  for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof); tokens.push_back(token)) {
    if (end.isValid() ? !(token.getLocation() < end) : token.isAtStartOfLine() && !tokens.empty())
      break;
    if (token.is(tok::raw_identifier))
      preprocessor.LookUpIdentifierInfo(token);
  }
  return tokens;
}

} // namespace parcc::frontend
