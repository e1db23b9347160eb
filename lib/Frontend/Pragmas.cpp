#include "Pragmas.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// The first words after `#pragma` or `_Pragma`, read without expanding macros.
std::vector<std::string> wordsAt(SourceLocation location, const Preprocessor &preprocessor) {
  const SourceManager &sources = preprocessor.getSourceManager();
  const auto [file, offset] = sources.getDecomposedSpellingLoc(location);
  const StringRef text = sources.getBufferData(file);
  Lexer lexer(sources.getLocForStartOfFile(file), preprocessor.getLangOpts(), text.begin(),
              text.begin() + offset, text.end());
  std::vector<std::string> words;
  Token token;
  lexer.LexFromRawLexer(token);
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof) && !token.isAtStartOfLine();
       lexer.LexFromRawLexer(token)) {
    if (token.is(tok::string_literal) && words.empty()) {
      SmallVector<StringRef> parts;
      llvm::SplitString(StringRef(token.getLiteralData(), token.getLength()), parts, "\" \t(");
      return {parts.begin(), parts.end()};
    }
    if (token.is(tok::raw_identifier) && token.getRawIdentifier() != "pragma")
      words.push_back(token.getRawIdentifier().str());
    else if (token.is(tok::hash)) // `_Pragma(#text)` in a macro: assume the strongest meaning
      return {"omp"};
  }
  return words;
}

std::optional<PragmaKind> classify(std::vector<std::string> words) {
  const std::size_t count = words.size();
  words.resize(std::max<std::size_t>(count, 2));
  const StringRef family = words[0], verb = words[1];
  if (family == "parcc") {
    return count != 2              ? PragmaKind::Misspelled
           : verb == "off"         ? PragmaKind::Off
           : verb == "require"     ? PragmaKind::Require
           : verb == "independent" ? PragmaKind::Independent
                                   : PragmaKind::Misspelled;
  }
  if ((family == "omp" || family == "acc") && verb != "declare" && verb != "end")
    return PragmaKind::Threaded;
  const auto isHint = [](StringRef word) {
    return word.contains("unroll") || word == "ivdep" || word == "novector" || word == "loop";
  };
  if (isHint(family) || ((family == "GCC" || family == "clang") && isHint(verb)))
    return PragmaKind::LoopHint;
  return std::nullopt;
}

struct PragmaCallback : PPCallbacks {
  std::function<void(SourceLocation)> onPragma;
  void PragmaDirective(SourceLocation location, PragmaIntroducerKind) override {
    onPragma(location);
  }
};

} // namespace

void Pragmas::watch(Preprocessor &preprocessor) {
  auto callback = std::make_unique<PragmaCallback>();
  callback->onPragma = [this, &preprocessor](SourceLocation location) {
    const SourceManager &sources = preprocessor.getSourceManager();
    if (sources.isInSystemHeader(sources.getExpansionLoc(location)))
      return;
    if (const std::optional<PragmaKind> kind = classify(wordsAt(location, preprocessor)))
      list.push_back({*kind, location, {}});
  };
  preprocessor.addPPCallbacks(std::move(callback));
  preprocessor.setTokenWatcher([this](const Token &token) {
    for (; placed < list.size() && !token.isAnnotation(); ++placed) {
      list[placed].subject = token.getLocation();
      bySubject.emplace(token.getLocation(), placed);
    }
  });
}

const Pragma *Pragmas::before(SourceLocation token, PragmaKind kind) const {
  for (const auto &[subject, index] : llvm::make_range(bySubject.equal_range(token)))
    if (list[index].kind == kind)
      return &list[index];
  return nullptr;
}

} // namespace parcc::frontend
