#include "KeptSite.h"
#include "Instantiations.h"
#include "KeptVariables.h"
#include "OperandOrder.h"
#include "Redirection.h"
#include "Site.h"
#include "Unknowns.h"

using namespace clang;

namespace parcc::frontend {
namespace {

class SiteMaker {
public:
  SiteMaker(Unit &unit, const Bitcode &bitcode, unsigned position)
      : unit(unit), sources(unit.sources()), language(unit.context.getLangOpts()), bitcode(bitcode),
        start(unit.positions[position]), statementRange{start, {start.statement}},
        form(bitcode.loops.at(position).form), function(start.function) {}

  Refusable<ir::KeptBody> run(effects::Forall forall) {
    if (std::optional<Refusal> refusal = checkFunction(forall))
      return *refusal;
    Evaluation evaluation;
    for (const std::string &symbol : forall.callees)
      if (const auto *callee = dyn_cast_or_null<FunctionDecl>(bitcode.symbols.lookup(symbol));
          callee && callee->hasBody() && callee->getBody())
        evaluation.inlined.insert(callee->getDefinition());
    for (const Position &position : unit.positions)
      if (evaluation.inlined.contains(position.function) &&
          unit.loopIds.contains(position.statement))
        kept.calledLoops.push_back(unit.loopIds.at(position.statement));
    const Reliance reliance(unit, statementRange, evaluation);
    if (std::optional<Refusal> refusal = findUnknown(unit, statementRange, reliance))
      return *refusal;
    // The proof may rest on a value that the compiler gives differently.
    if (reliance.dispute)
      return *reliance.dispute;
    kept.site = PARCC_TRY(makeSite(unit, statementRange, evaluation, reliance, Exactness::Effects));
    if (isInTemplate(function) && language.CPlusPlus17)
      kept.instance = PARCC_TRY(identifyInstance(unit, statementRange)).conditions;
    kept.place = unit.placeOf(form.loop->getBeginLoc());
    kept.id = kept.place.str();
    kept.name = start.regionName;
    kept.forall = std::move(forall);
    file = sources.getFileID(sources.getExpansionLoc(form.loop->getBeginLoc()));
    kept.line = lineAt(kept.site.begin);
    std::optional<Refusal> refusal =
        form.body ? describeLoop(llvm::to_vector(evaluation.inlined)) : describeSearch();
    refusal = refusal ? refusal : findMain();
    addPremises();
    return refusal ? Refusable<ir::KeptBody>(*refusal) : std::move(kept);
  }

private:
  Unit &unit;
  const SourceManager &sources;
  const LangOptions &language;
  const Bitcode &bitcode;
  const Position &start;
  const StatementRange statementRange;
  const CountedFor &form;
  const FunctionDecl *function;
  FileID file;
  ir::KeptBody kept = {};

  Refusal refuse(const std::string &why) const {
    return {Reason::Site, unit.placeOf(form.loop->getBeginLoc()), why};
  }

  std::optional<Refusal> checkFunction(const effects::Forall &forall) const {
    if (language.CPlusPlus && !language.CPlusPlus11)
      return refuse("keeping its body takes a lambda, which needs C++11");
    if ((function->isConstexprSpecified() && !isLambdaCallOperator(function)) ||
        function->hasAttr<TargetAttr>() || function->hasAttr<TargetClonesAttr>())
      return refuse(
          "its body cannot leave a function that is constexpr, or has a target of its own");
    if (form.callsItself && !language.CPlusPlus && !function->getPreviousDecl())
      return refuse("its body calls the function that holds it, which has no earlier declaration");
    if (const TagDecl *result = function->getReturnType()->getAsTagDecl();
        result && !language.CPlusPlus &&
        unit.isBefore(function->getOuterLocStart(), result->getLocation()))
      return refuse("its function declares the type that it returns");
    if ((forall.mayThrow || forall.usesStreams) &&
        unit.preprocessor.isMacroDefined("_LIBCPP_VERSION"))
      return refuse("passing on an exception takes libstdc++");
    // Lambdas are numbered within their function, and the linker joins those with equal numbers.
    if (form.body && isDiscardableGVALinkage(unit.context.GetGVALinkageForFunction(function)) &&
        function->isExternallyVisible() && !sources.isInMainFile(function->getLocation()) &&
        anyNode(function->getBody(), [&](const Stmt *node) {
          return isa<LambdaExpr>(node) &&
                 unit.isBefore(form.loop->getBeginLoc(), node->getEndLoc());
        }))
      return refuse("keeping its body would renumber a lambda that other files share");
    return std::nullopt;
  }

  unsigned lineAt(std::size_t offset) const {
    return sources.getPresumedLineNumber(sources.getComposedLoc(file, offset));
  }

  Refusable<ir::Span> spanOf(SourceLocation begin, SourceLocation end) const {
    return spanBetween(unit, begin, end, file);
  }

  Refusable<ir::Span> spanOfStatement(const Stmt *stmt) const {
    const StatementRange whole{start, {stmt}};
    return spanOf(startOfText(unit, whole), endOfText(unit, whole));
  }

  /// As written; or as Clang prints it, if it comes from a macro.
  Refusable<std::string> textOf(const Stmt *stmt) const {
    std::string text = Lexer::getSourceText(CharSourceRange::getTokenRange(stmt->getSourceRange()),
                                            sources, language)
                           .str();
    if (text.empty() && !isInTemplate(function)) {
      llvm::raw_string_ostream out(text);
      stmt->printPretty(out, nullptr, unit.context.getPrintingPolicy(), 0, " ");
    }
    if (text.empty() || StringRef(text).contains('#'))
      return refuse("its header has no text of its own");
    return text;
  }

  std::string rangeOf(QualType type) const {
    std::int64_t least = -INT64_MAX, most = INT64_MAX;
    for (const QualType each : {type, form.comparedAs}) {
      const unsigned bits = unit.context.getIntWidth(each) - each->isSignedIntegerType();
      most = bits < 63 ? std::min(most, (std::int64_t(1) << bits) - 1) : most;
      least = each->isSignedIntegerType() ? std::max(least, -most) : 0;
    }
    return std::to_string(least) + "L, " + std::to_string(most) + 'L';
  }

  Refusable<ir::Counting> countRange(const CXXForRangeStmt &loop) const {
    const bool isArray = loop.getRangeInit()->getType()->isArrayType();
    const ir::Span variable =
        PARCC_TRY(spanOf(loop.getLoopVarStmt()->getBeginLoc(), loop.getColonLoc()));
    // The other instantiations share the text of the range, and may have one that cannot jump.
    if (!form.leaves.empty() && isInTemplate(function))
      return refuse("a template's range-for that may end early cannot be taken up in the middle");
    ir::Counting counting;
    if (const auto *array = unit.context.getAsConstantArrayType(loop.getRangeInit()->getType()))
      counting.span = array->getSExtSize();
    counting.start = "auto &parcc_range = " + PARCC_TRY(textOf(loop.getRangeInit())) +
                     "; auto parcc_iterator = parcc_range" + (isArray ? " + 0;" : ".begin();");
    counting.increment = "++parcc_iterator";
    counting.step = "1";
    counting.trips = isArray ? "(long)(sizeof parcc_range / sizeof *parcc_range)"
                             : "parcc_range.end() - parcc_iterator";
    counting.element = sources.getBufferData(file).slice(variable.begin, variable.end).str() +
                       "= *parcc_iterator;";
    return counting;
  }

  Refusable<ir::Counting> countFor(const ForStmt &loop) const {
    const std::string counter = form.counter->getNameAsString();
    const std::string bound = '(' + PARCC_TRY(textOf(form.bound)) + ')';
    const std::string amount = form.amount ? "(long)(" + PARCC_TRY(textOf(form.amount)) + ')' : "1";
    if (form.amount && !form.amount->isEvaluatable(unit.context) &&
        anyNode(form.amount, [&](const Stmt *node) { return mayChange(node); }))
      return Refusal{Reason::ControlFlow, unit.placeOf(form.amount->getBeginLoc()),
                     "its step may change while it runs"};
    ir::Counting counting;
    if (loop.getInit())
      counting.start = StringRef(PARCC_TRY(textOf(loop.getInit()))).rtrim("; ").str() + ';';
    counting.increment = PARCC_TRY(textOf(form.increment));
    counting.step = (form.countsUp ? "" : "-") + amount;
    const std::string rest = ", " + counting.step + (form.isInclusive ? ", 1, " : ", 0, ");
    counting.trips =
        form.counter->getType()->isIntegerType()
            ? "parcc_trips((long)" + counter + ", (long)" + bound + rest +
                  rangeOf(form.counter->getType()) + ')'
            : "parcc_trips(0, " + bound + " - " + counter + rest + "-(1L << 62), 1L << 62)";
    counting.span = constantSpanOf(unit, form);
    if (form.amount)
      counting.trips = amount + " > 0 ? " + counting.trips + " : 0";
    counting.outlivesLoop = !form.started.contains(form.counter) || !isa<DeclStmt>(loop.getInit());
    return counting;
  }

  /// Of the parts of a step, only constants and variables that the loop leaves alone stay the same.
  bool mayChange(const Stmt *node) const {
    const auto *name = dyn_cast<DeclRefExpr>(node);
    const auto *var = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    const auto *unary = dyn_cast<UnaryOperator>(node);
    if (!var)
      return isa<CallExpr, MemberExpr, ArraySubscriptExpr>(node) ||
             (unary && unary->getOpcode() == UO_Deref);
    const auto role = bitcode.numbers.contains(var) && var->getDeclContext() == function
                          ? kept.forall.roles.find(bitcode.numbers.at(var))
                          : kept.forall.roles.end();
    return var->getType()->isReferenceType() ||
           (!var->getType().isConstQualified() &&
            (role == kept.forall.roles.end() || role->second != effects::Role::Constant));
  }

  Refusable<ir::Counting> count() const {
    const auto *loop = dyn_cast<ForStmt>(form.loop);
    ir::Counting counting =
        PARCC_TRY(loop ? countFor(*loop) : countRange(*cast<CXXForRangeStmt>(form.loop)));
    const std::string counter = loop ? form.counter->getNameAsString() : "parcc_iterator";
    const QualType type = form.counter->getType();
    counting.position = "(long)" + counter + (wrapsPointer(type) ? ".base()" : "");
    counting.unit = type->isIntegerType() ? "1" : "(long)sizeof *" + counter;
    return counting;
  }

  /// Each directive, with its first two words.
  std::vector<std::pair<ir::Span, std::string>> directivesIn(std::size_t begin,
                                                             std::size_t end) const {
    const StringRef text = sources.getBufferData(file);
    Lexer lexer(sources.getLocForStartOfFile(file), language, text.begin(), text.begin() + begin,
                text.end());
    std::vector<std::pair<ir::Span, std::string>> directives;
    unsigned words = 0;
    bool isInDirective = false;
    Token token;
    for (lexer.LexFromRawLexer(token);
         token.isNot(tok::eof) && sources.getFileOffset(token.getLocation()) < end;
         lexer.LexFromRawLexer(token)) {
      const std::size_t offset = sources.getFileOffset(token.getLocation());
      if (token.isAtStartOfLine() && (isInDirective = token.is(tok::hash))) {
        directives.push_back({{offset, offset}, ""});
        words = 0;
      }
      if (!isInDirective)
        continue;
      directives.back().first.end = offset + token.getLength();
      if (token.is(tok::raw_identifier) && ++words <= 2)
        directives.back().second += token.getRawIdentifier().str() + ' ';
    }
    return directives;
  }

  std::optional<Refusal> describeLoop(ArrayRef<const FunctionDecl *> callees) {
    const Redirection redirection = PARCC_TRY(redirect(unit, bitcode, start, form, callees, kept));
    for (std::string *text : textsWithGlobals())
      *text = PARCC_TRY(withGlobalsNamed(*text));
    if (const Stmt *node =
            kept.forall.slice ? findUnorderedWrites(unit, form.body, callees) : nullptr)
      return Refusal{Reason::Dependence, unit.placeOf(node->getBeginLoc()),
                     "what the iterations share may change in operands that have no fixed order"};
    kept.counting = PARCC_TRY(count());
    const std::optional<Refusal> refusal = describeText();
    return refusal ? refusal
                   : describeVariables(unit, bitcode, statementRange, form, redirection, kept);
  }

  std::vector<std::string *> textsWithGlobals() {
    std::vector<std::string *> texts;
    for (effects::Check &check : kept.forall.checks)
      texts.push_back(&check.condition);
    for (const auto &[array, holder] : llvm::zip(kept.forall.workArrays, kept.holders))
      texts.insert(texts.end(),
                   {&array.start, &array.low, &array.high, &holder.address, &holder.bytes});
    if (kept.forall.inspector)
      llvm::append_range(texts, llvm::make_pointer_range(kept.forall.inspector->inputs));
    if (kept.forall.slice)
      llvm::append_range(texts, llvm::make_pointer_range(kept.forall.slice->code.inputs));
    return texts;
  }

  std::optional<Refusal> describeSearch() {
    const auto &call = cast<CallExpr>(*form.loop);
    if (!kept.forall.checks.empty())
      return Refusal{Reason::Uncheckable, kept.place, "it needs a check before it starts"};
    kept.algorithm = identifierOf(call.getDirectCallee());
    kept.site.begin = sources.getFileOffset(call.getBeginLoc());
    kept.site.end = PARCC_TRY(spanOfTokens(unit, call.getCallee(), file)).end;
    return std::nullopt;
  }

  std::optional<Refusal> describeText() {
    kept.body = PARCC_TRY(spanOfStatement(form.body));
    kept.namesFunction = form.namesFunction;
    const SourceLocation head = sources.getExpansionLoc(function->getOuterLocStart());
    if (!language.CPlusPlus)
      kept.function = PARCC_TRY(spanOf(head, head));
    const std::size_t from = language.CPlusPlus ? kept.site.begin : kept.function.begin;
    for (const auto &[span, words] : directivesIn(from, kept.body.end)) {
      const StringRef name = words;
      const bool isConditional =
          name.starts_with("if") || name.starts_with("el") || name.starts_with("endif");
      if (!isConditional && !name.starts_with("pragma") && !name.starts_with("error"))
        return refuse("a copy of its body would stand on the other side of a #" +
                      name.split(' ').first.str());
      if (span.begin >= kept.body.begin && (isConditional || name == "pragma omp " ||
                                            name == "pragma acc " || name == "pragma parcc "))
        kept.blanks.push_back(span);
    }
    if (!hasBalancedDirectives(unit, file, kept.body.begin, kept.body.end))
      return refuse("a conditional directive crosses the start of its body");
    for (const SourceRange skipped : unit.directives.skipped)
      if (const Refusable<ir::Span> span = spanOf(skipped.getBegin(), skipped.getEnd());
          span && span->begin >= kept.body.begin && span->end <= kept.body.end)
        kept.blanks.push_back(*span);
    for (const auto &[place, use] : unit.directives.expansions)
      if (place.first == file && place.second >= kept.site.begin && place.second < kept.site.end &&
          use.name->getName() == "__COUNTER__")
        return refuse("a copy of its body would advance __COUNTER__");
    for (const Stmt *leave : form.leaves)
      kept.leaves.push_back(PARCC_TRY(spanOfStatement(leave)));
    if (!form.leaves.empty() && form.first) {
      const Expr *first = form.first->IgnoreUnlessSpelledInSource();
      if (isa<InitListExpr, CXXConstructExpr>(first) || first->getType()->isFloatingType() ||
          (form.amount && !form.amount->isEvaluatable(unit.context)))
        return refuse("it may end early, and its first value cannot be moved on");
      kept.firstValue = PARCC_TRY(spanOfTokens(unit, first, file));
    } else if (const auto *ranged = dyn_cast<CXXForRangeStmt>(form.loop);
               ranged && !form.leaves.empty()) {
      kept.firstValue = PARCC_TRY(spanOfTokens(unit, ranged->getRangeInit(), file));
    }
    return std::nullopt;
  }

  std::optional<std::string> nameAtSite(StringRef symbol) const {
    const VarDecl *var = variableOf(symbol, unit, bitcode, function, form);
    if (!var || var->isStaticLocal())
      return var ? std::optional(var->getNameAsString()) : std::nullopt;
    if (language.CPlusPlus)
      return qualifiedNameAt(unit, statementRange, var);
    const auto hides = [&](const Decl *decl) {
      return isa<NamedDecl>(decl) && cast<NamedDecl>(decl)->getDeclName() == var->getDeclName();
    };
    return llvm::any_of(function->decls(), hides) || llvm::any_of(function->parameters(), hides)
               ? std::nullopt
               : std::optional(var->getNameAsString());
  }

  Refusable<std::string> withGlobalsNamed(StringRef condition) const {
    SmallVector<StringRef> parts;
    condition.split(parts, '@');
    std::string text;
    for (const auto &[index, part] : llvm::enumerate(parts)) {
      const std::optional<std::string> name = index % 2 ? nameAtSite(part) : part.str();
      if (!name)
        return Refusal{Reason::Uncheckable, unit.placeOf(form.loop->getBeginLoc()),
                       "a check before it needs a variable that has no name there"};
      // It may stand in the argument of a macro.
      text += index % 2 && StringRef(*name).contains(',') ? '(' + *name + ')' : *name;
    }
    return text;
  }

  std::optional<Refusal> findMain() {
    if (!kept.forall.needsMain)
      return std::nullopt;
    const auto *main = cast<FunctionDecl>(bitcode.symbols.lookup("main"));
    const auto *body = dyn_cast<CompoundStmt>(main->getBody());
    if (!body || !sources.isWrittenInMainFile(body->getLBracLoc()))
      return Refusal{Reason::Aliasing, unit.placeOf(form.loop->getBeginLoc()),
                     "another file may call it with arrays that overlap"};
    kept.mainStart = sources.getFileOffset(body->getLBracLoc()) + 1;
    kept.site.premises.atStart.emplace_back("!defined(main)");
    return std::nullopt;
  }

  void addPremises() {
    // A later iteration may read what the serial loop never would.
    if (!form.leaves.empty() || !form.body)
      kept.site.premises.atStart.emplace_back("!defined(__SANITIZE_ADDRESS__)");
  }
};

} // namespace

Refusable<ir::KeptBody> makeKeptBody(Unit &unit, const Bitcode &bitcode, unsigned position,
                                     effects::Forall forall) {
  return SiteMaker(unit, bitcode, position).run(std::move(forall));
}

} // namespace parcc::frontend
