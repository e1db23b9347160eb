#include "Pragmas.h"
#include "Attributes.h"
#include "Directives.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// The words and literals after `#pragma`, or in the string of `_Pragma`, with no macro expanded.
std::vector<std::string> wordsOfCurrentPragma(const Preprocessor &preprocessor) {
  auto *lexer = static_cast<Lexer *>(preprocessor.getCurrentLexer());
  if (!lexer)
    return {"__pragma"};
  const SourceLocation start =
      preprocessor.getSourceManager().getSpellingLoc(lexer->getSourceLocation());
  std::vector<std::string> words;
  if (StringRef(lexer->getBufferLocation()).ltrim(" \t\r").starts_with("\n"))
    return words;
  for (const Token &token : rawTokens(start, {}, preprocessor))
    if (token.getIdentifierInfo() || token.isLiteral())
      words.push_back(preprocessor.getSpelling(token));
  return words;
}

/// Whether it concerns only diagnostics, linking or optimization, or leaves its effect in the tree.
bool isHarmless(ArrayRef<std::string> words) {
  static constexpr std::array families = {"",
                                          "once",
                                          "message",
                                          "warning",
                                          "mark",
                                          "region",
                                          "endregion",
                                          "pack",
                                          "weak",
                                          "scop",
                                          "endscop",
                                          "ident",
                                          "push_macro",
                                          "pop_macro",
                                          "comment",
                                          "simd",
                                          "vector",
                                          "nv_diagnostic",
                                          "nv_diag_suppress",
                                          "nv_diag_default",
                                          "diag_suppress",
                                          "diag_default",
                                          "hd_warning_disable",
                                          "nv_exec_check_disable"};
  static constexpr std::array verbs = {
      "diagnostic", "system_header", "visibility",    "poison",        "warning",
      "dependency", "push_options",  "pop_options",   "reset_options", "target",
      "deprecated", "final",         "assume_nonnull"};
  if (words[0] != "GCC" && words[0] != "clang")
    return llvm::is_contained(families, words[0]);
  return llvm::is_contained(verbs, words[1]) ||
         (words[1] == "optimize" && llvm::all_of(words.drop_front(2), onlyOptimizes));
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
  if (family == "omp" || family == "acc") {
    if (llvm::is_contained(words, "variant")) // calls another function than the one that is named
      return PragmaKind::Unknown;
    return verb == "declare" || verb == "end" ? std::nullopt : std::optional(PragmaKind::Threaded);
  }
  const auto isHint = [](StringRef word) {
    return word.contains("unroll") || word == "ivdep" || word == "novector" || word == "loop";
  };
  if (isHint(family) || ((family == "GCC" || family == "clang") && isHint(verb)))
    return PragmaKind::LoopHint;
  return isHarmless(words) ? std::nullopt : std::optional(PragmaKind::Unknown);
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
    std::vector<std::string> words = wordsOfCurrentPragma(preprocessor);
    std::optional<PragmaKind> kind = classify(words);
    if (kind == PragmaKind::Threaded &&
        !preprocessor.isMacroDefined(words[0] == "omp" ? "_OPENMP" : "_OPENACC"))
      kind = PragmaKind::Dormant;
    words.resize(std::min<std::size_t>(words.size(), 2));
    if (kind && (kind == PragmaKind::Threaded || kind == PragmaKind::Dormant ||
                 kind == PragmaKind::Unknown ||
                 !preprocessor.getSourceManager().isInSystemHeader(location)))
      list.push_back({*kind, location, {}, llvm::join(words, " ")});
  };
  preprocessor.addPPCallbacks(std::move(callback));
}

void Pragmas::read(const Token &token) {
  if (token.isOneOf(tok::kw_for, tok::kw_while, tok::kw_do))
    beforeLoops[token.getLocation()] = latest;
  if (!token.isAnnotation())
    latest = token.getLocation();
  for (; placed < list.size() && !token.isAnnotation(); ++placed) {
    list[placed].subject = token.getLocation();
    bySubject.emplace(token.getLocation(), placed);
  }
}

const Pragma *Pragmas::before(SourceLocation token, PragmaKind kind) const {
  for (const auto &[subject, index] : llvm::make_range(bySubject.equal_range(token)))
    if (list[index].kind == kind)
      return &list[index];
  return nullptr;
}

} // namespace parcc::frontend
