#include "Site.h"
#include "Instantiations.h"
#include "Premises.h"
#include "SearchCall.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// Whether the statement's closing semicolon lies outside its source range.
bool lacksSemicolon(const Stmt *stmt) {
  if (isa<CompoundStmt, NullStmt, DeclStmt, CXXTryStmt>(stmt))
    return false;
  if (isa<Expr, DoStmt, ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(stmt))
    return true;
  const Stmt *last = nullptr;
  for (const Stmt *child : stmt->children())
    last = child ? child : last;
  return !last || lacksSemicolon(last);
}

/// The place after the token before the loop, if a directive of OpenMP's stands between them. Under
/// other flags it is in force, and nothing may come between it and its loop.
SourceLocation startOfDirectives(const Unit &unit, SourceLocation loop) {
  static const llvm::Regex directive("[pP]ragma[ \t(\"]+(omp|acc)[ \t]");
  const SourceManager &sources = unit.sources();
  const SourceLocation before = unit.pragmas.tokenBefore(loop);
  const SourceLocation begin = Lexer::getLocForEndOfToken(
      sources.getExpansionRange(before).getEnd(), 0, sources, unit.context.getLangOpts());
  const StringRef gap =
      Lexer::getSourceText(CharSourceRange::getCharRange(begin, sources.getExpansionLoc(loop)),
                           sources, unit.context.getLangOpts());
  return before.isValid() && !gap.empty() &&
                 (directive.match(gap) || unit.pragmas.before(loop, PragmaKind::Dormant))
             ? begin
             : SourceLocation();
}

/// Whether a directive such as `omp for collapse(2)` may need the loop to stay its parent's body.
bool isCollapsed(const Unit &unit, const Position &start) {
  for (const Stmt *outer : llvm::reverse(start.ancestors)) {
    const auto *block = dyn_cast<CompoundStmt>(outer);
    if (!isa<ForStmt>(outer) && !(block && block->size() == 1))
      return false;
    const SourceLocation from = startOfDirectives(unit, outer->getBeginLoc());
    const StringRef gap =
        Lexer::getSourceText(CharSourceRange::getCharRange(from, outer->getBeginLoc()),
                             unit.sources(), unit.context.getLangOpts());
    if (gap.contains("collapse") || gap.contains("ordered(") || gap.contains("tile"))
      return true;
  }
  return false;
}

/// As in `#ifdef PARALLEL`, `#pragma omp for`, `#endif`. One with `simd` can be switched on without
/// a macro that tells.
bool followsDetachedDirective(const Unit &unit, const StatementRange &statementRange,
                              SourceLocation begin) {
  static const llvm::Regex endsInDirective("pragma[ \t]+(omp|acc)[ \t]([^;{}]|\n)*$");
  const SourceManager &sources = unit.sources();
  const SourceLocation loop = statementRange.begin(),
                       before = sources.getExpansionLoc(unit.pragmas.tokenBefore(loop));
  if (!loop.isFileID() || unit.pragmas.before(loop, PragmaKind::LoopHint) || before.isInvalid() ||
      !sources.isWrittenInSameFile(begin, loop) || !sources.isWrittenInSameFile(before, loop))
    return false;
  const auto [file, to] = sources.getDecomposedLoc(loop);
  const auto textFrom = [&](SourceLocation from, std::size_t end) {
    return sources.getBufferData(file).slice(sources.getFileOffset(from), end);
  };
  const auto closes = [&](SourceLocation from) {
    return !hasBalancedDirectives(unit, file, sources.getFileOffset(from), to);
  };
  if (unit.pragmas.before(loop, PragmaKind::Dormant))
    return closes(begin) && !textFrom(begin, to).contains("simd");
  // The directive may also end the other branch of the conditional that ends here.
  return closes(before) && llvm::any_of(unit.directives.skipped, [&](SourceRange skipped) {
           return sources.isWrittenInSameFile(skipped.getEnd(), loop) &&
                  unit.isBefore(statementRange.start.function->getBeginLoc(), skipped.getBegin()) &&
                  unit.isBefore(skipped.getEnd(), loop) &&
                  endsInDirective.match(
                      textFrom(skipped.getBegin(), sources.getFileOffset(skipped.getEnd())));
         });
}

bool mayRunAtCompileTime(const FunctionDecl *function) {
  return function->isConstexpr() ||
         (isLambdaCallOperator(function) && function->getASTContext().getLangOpts().CPlusPlus17);
}

} // namespace

void addDormantPremises(const Unit &unit, const FunctionDecl *function, const Reliance &reliance,
                        ir::Premises &premises) {
  for (const Pragma &pragma : unit.pragmas.all()) {
    const std::string premise =
        pragma.words.starts_with("omp") ? "!defined(_OPENMP)" : "!defined(_OPENACC)";
    if (pragma.kind == PragmaKind::Dormant && !llvm::is_contained(premises.atStart, premise) &&
        (reliance.code.contains(pragma.location) || pragma.words == "omp threadprivate" ||
         (unit.isBefore(function->getBeginLoc(), pragma.location) &&
          unit.isBefore(pragma.location, function->getEndLoc()))))
      premises.atStart.push_back(premise);
  }
}

SourceLocation startOfText(const Unit &unit, const StatementRange &statementRange) {
  const Stmt *first = statementRange.statements.front();
  SourceLocation begin = first->getBeginLoc();
  while (const auto *attributed = dyn_cast<AttributedStmt>(first))
    first = attributed->getSubStmt();
  const Pragma *hint = unit.pragmas.before(first->getBeginLoc(), PragmaKind::LoopHint);
  if (hint)
    begin = hint->location;
  else if (first != statementRange.statements.front())
    return {}; // the range of `[[likely]]` leaves out its brackets
  if (begin.isMacroID() &&
      !Lexer::isAtStartOfMacroExpansion(begin, unit.sources(), unit.context.getLangOpts(), &begin))
    return {};
  const SourceLocation directives = startOfDirectives(unit, first->getBeginLoc());
  if (directives.isInvalid())
    return begin;
  // The token before them may stand in a conditional that ends there.
  const auto [file, offset] = unit.sources().getDecomposedLoc(directives);
  const Pragma *dormant = unit.pragmas.before(first->getBeginLoc(), PragmaKind::Dormant);
  return dormant && dormant->location.isFileID() && !hint &&
                 !hasBalancedDirectives(unit, file, offset,
                                        unit.sources().getFileOffset(dormant->location))
             ? dormant->location
             : directives;
}

SourceLocation endOfText(const Unit &unit, const StatementRange &statementRange) {
  const LangOptions &language = unit.context.getLangOpts();
  const SourceLocation end =
      Lexer::getLocForEndOfToken(statementRange.end(), 0, unit.sources(), language);
  if (end.isInvalid() || !statementRange.start.resultType.empty() ||
      isSearchCall(statementRange.start.statement) ||
      !lacksSemicolon(statementRange.statements.back()))
    return end;
  const std::optional<Token> next =
      Lexer::findNextToken(statementRange.end(), unit.sources(), language);
  return next && next->is(tok::semi) ? next->getEndLoc() : SourceLocation();
}

Refusable<ir::Span> spanBetween(const Unit &unit, SourceLocation begin, SourceLocation end,
                                FileID file) {
  const SourceManager &sources = unit.sources();
  SourceLocation start = begin;
  if (begin.isMacroID() &&
      !Lexer::isAtStartOfMacroExpansion(begin, sources, unit.context.getLangOpts(), &start))
    start = {};
  if (start.isInvalid() || end.isInvalid() || sources.getFileID(start) != file ||
      sources.getFileID(end) != file)
    return Refusal{Reason::Site, begin.isValid() ? unit.placeOf(begin) : Place(),
                   "a part of it is only a part of a macro's expansion"};
  return ir::Span{sources.getFileOffset(start), sources.getFileOffset(end),
                  sources.getPresumedLineNumber(start)};
}

Refusable<ir::Span> spanOfTokens(const Unit &unit, const Stmt *stmt, FileID file) {
  return spanBetween(
      unit, stmt->getBeginLoc(),
      Lexer::getLocForEndOfToken(stmt->getEndLoc(), 0, unit.sources(), unit.context.getLangOpts()),
      file);
}

bool hasBalancedDirectives(const Unit &unit, FileID file, std::size_t begin, std::size_t end) {
  const StringRef text = unit.sources().getBufferData(file);
  Lexer lexer(unit.sources().getLocForStartOfFile(file), unit.context.getLangOpts(), text.begin(),
              text.begin() + begin, text.end());
  int depth = 0;
  bool afterHash = false;
  Token token;
  for (lexer.LexFromRawLexer(token);
       token.isNot(tok::eof) && unit.sources().getFileOffset(token.getLocation()) < end;
       lexer.LexFromRawLexer(token)) {
    const StringRef word =
        afterHash && token.is(tok::raw_identifier) ? token.getRawIdentifier() : "";
    if (word.starts_with("if"))
      ++depth;
    else if (depth == 0 && (word == "endif" || word.starts_with("el")))
      return false;
    else if (word == "endif")
      --depth;
    afterHash = token.is(tok::hash) && token.isAtStartOfLine();
  }
  return depth == 0;
}

std::string resultTypeOf(const Unit &unit, const FunctionDecl *function, const CallExpr *call) {
  const QualType type = call->getType().getCanonicalType();
  if (!unit.context.getLangOpts().CPlusPlus11 || isInTemplate(function) || call->isGLValue() ||
      call->isEvaluatable(unit.context))
    return "";
  // Its temporaries must last until the end of the expression around it.
  if (anyNode(call, llvm::IsaPred<CXXBindTemporaryExpr>))
    return "";
  if (type->isBuiltinType() && type->isArithmeticType())
    return type.getAsString(unit.context.getPrintingPolicy());
  if (!type->isPointerType() && !wrapsPointer(type))
    return "";
  // An iterator has no name that every library agrees on.
  const bool hasLambda = anyNode(call, llvm::IsaPred<LambdaExpr>);
  if (hasLambda && !identifierOf(call->getDirectCallee()).ends_with("_element"))
    return "";
  const Expr *model = hasLambda ? call->getArg(0) : call;
  const StringRef text =
      Lexer::getSourceText(CharSourceRange::getTokenRange(model->getSourceRange()), unit.sources(),
                           unit.context.getLangOpts());
  if (text.empty() || text.contains('\n') || anyNode(model, llvm::IsaPred<LambdaExpr>))
    return "";
  return hasLambda ? "decltype((" + text.str() + ") + 0)" : "decltype(" + text.str() + ')';
}

Refusable<ir::Site> makeSite(const Unit &unit, const StatementRange &statementRange,
                             const Evaluation &evaluation, const Reliance &reliance,
                             Exactness exactness) {
  const auto refuse = [&](const char *why) {
    return Refusal{Reason::Site, unit.placeOf(statementRange.begin()), why};
  };
  const FunctionDecl *function = statementRange.start.function;
  if (function->isImmediateFunction())
    return refuse("it runs only at compile time");
  if (!unit.context.getLangOpts().CPlusPlus && function->isInlineSpecified() &&
      function->isExternallyVisible())
    return refuse("an inline function that is not static may not call generated code");

  if (isCollapsed(unit, statementRange.start))
    return refuse("OpenMP, if it is switched on, needs it to stay the body of the loop around it");

  const SourceLocation begin = startOfText(unit, statementRange),
                       end = endOfText(unit, statementRange);
  if (begin.isInvalid() || end.isInvalid())
    return refuse("it is only a part of a macro's expansion, so it has no text of its own");
  auto [file, beginOffset] = unit.sources().getDecomposedLoc(begin);
  const auto [endFile, endOffset] = unit.sources().getDecomposedLoc(end);
  if (file != endFile)
    return refuse("it ends in another file");
  if (file != unit.sources().getMainFileID()) {
    if (!function->isUsed() &&
        isDiscardableGVALinkage(unit.context.GetGVALinkageForFunction(function)))
      return refuse("this file never calls the header's function");
    if (!unit.headers.movingWith(unit.placeOf(begin).file))
      return refuse("its header cannot be rewritten, as it is read more than once, or by way of a "
                    "flag or a system header");
  }
  const bool isDetached = followsDetachedDirective(unit, statementRange, begin);
  if (isDetached)
    beginOffset = unit.sources().getFileOffset(statementRange.begin());
  if (!hasBalancedDirectives(unit, file, beginOffset, endOffset))
    return refuse("a conditional directive crosses its start or its end");

  ir::Site site{unit.placeOf(begin).file, beginOffset, endOffset, {}, evaluation.arguments};
  site.resultType = statementRange.start.resultType;
  if (isDetached) {
    site.firstLine = unit.sources().getPresumedLineNumber(statementRange.begin());
    site.lastLine = unit.sources().getPresumedLineNumber(end);
  }
  const auto add = [&](const std::vector<std::string> &conditions) {
    for (const std::string &condition : conditions)
      if (!llvm::is_contained(site.conditions, condition))
        site.conditions.push_back(condition);
  };
  if (const std::string captures = capturesInOrder(statementRange); !captures.empty())
    add({captures});
  if (mayRunAtCompileTime(function))
    add({"!__builtin_is_constant_evaluated()"});
  const Instance instance = PARCC_TRY(identifyInstance(unit, statementRange));
  add(instance.conditions);
  if (exactness == Exactness::Values)
    add(macroConditions(unit, statementRange, evaluation));
  add(evaluation.layoutConditions);
  // Under another `#if` branch there may be an instantiation that the conditions take for this one.
  if (auto refusal =
          addPreprocessorPremises(unit, statementRange, reliance, !instance.isExact, site.premises))
    return *refusal;
  if (auto refusal = addTypePremises(unit, evaluation, reliance, site.premises))
    return *refusal;
  addDormantPremises(unit, function, reliance, site.premises);
  return site;
}

} // namespace parcc::frontend
