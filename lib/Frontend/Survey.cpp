// Finds the user's functions, and in them the statements that may become nests.
#include "SearchCall.h"
#include "Site.h"
#include "parcc/Frontend/Algorithms.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace parcc::frontend {
namespace {

bool isGenerated(const FunctionDecl *function) {
  return identifierOf(function).starts_with("parcc_");
}

class FunctionFinder : public DynamicRecursiveASTVisitor {
public:
  explicit FunctionFinder(Unit &unit) : unit(unit) { ShouldVisitTemplateInstantiations = true; }

  bool TraverseDecl(Decl *decl) override {
    if (decl && !isa<TranslationUnitDecl>(decl) && !unit.isUsers(decl->getLocation()))
      return true;
    return DynamicRecursiveASTVisitor::TraverseDecl(decl);
  }

  bool VisitFunctionDecl(FunctionDecl *function) override {
    unit.replacesAllocator |= function->hasBody() && isAllocator(function);
    if (function->doesThisDeclarationHaveABody() && function->getBody() &&
        !function->isDependentContext() && !function->isDefaulted() && !isGenerated(function) &&
        seen.insert(function).second)
      unit.functions.push_back(function);
    return true;
  }

  bool VisitLambdaExpr(LambdaExpr *lambda) override {
    if (FunctionTemplateDecl *generic = lambda->getDependentCallOperator())
      for (FunctionDecl *instance : generic->specializations()) {
        VisitFunctionDecl(instance);
        TraverseStmt(instance->getBody());
      }
    return VisitFunctionDecl(lambda->getCallOperator());
  }

  bool VisitCallExpr(CallExpr *call) override {
    if (const FunctionDecl *callee = call->getDirectCallee();
        callee && !isa<CXXOperatorCallExpr>(call))
      unit.calls.emplace(callee->getFirstDecl(), call);
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *reference) override {
    const StringRef name = identifierOf(reference->getDecl());
    unit.watchesErrno |=
        readsErrno(name) && !reference->getDecl()->hasBody() &&
        reference->getDecl()->getDeclContext()->getRedeclContext()->isFileContext() &&
        (name == "errno" || isa<FunctionDecl>(reference->getDecl()));
    unit.watchesFloatFlags |= usesFloatFlags(name);
    return true;
  }

  /// In a format, `%m` prints errno.
  bool VisitStringLiteral(StringLiteral *literal) override {
    static const llvm::Regex conversion("(^|[^%])(%%)*%[-+ #0-9.*$]*m");
    std::string text;
    for (unsigned index = 0; index < literal->getLength(); ++index)
      text += static_cast<char>(std::clamp<std::uint32_t>(literal->getCodeUnit(index), 1, 127));
    unit.watchesErrno |= conversion.match(text);
    return true;
  }

private:
  Unit &unit;
  llvm::DenseSet<const FunctionDecl *> seen;
};

bool callsAlgorithm(const Stmt *stmt) {
  return isa<Expr>(stmt) && anyNode(stmt, [](const Stmt *node) {
           const auto *name = dyn_cast<DeclRefExpr>(node);
           return name && isStandard(name->getDecl()) && !name->getDecl()->isCXXClassMember() &&
                  isAlgorithmName(identifierOf(name->getDecl()));
         });
}

/// Threads gain nothing on it, but a device may hold its range.
bool isFindCall(const CallExpr *call) {
  const FunctionDecl *callee = call->getDirectCallee();
  return isStandard(callee) && !callee->isCXXClassMember() && identifierOf(callee) == "find";
}

/// Whether a statement may stand between two loops of a region.
bool isSimple(const Stmt *stmt) {
  return isa<Expr, NullStmt>(stmt) && !anyNode(stmt, llvm::IsaPred<StmtExpr>);
}

const Stmt *withoutAttributes(const Stmt *stmt) {
  while (const auto *attributed = dyn_cast<AttributedStmt>(stmt))
    stmt = attributed->getSubStmt();
  return stmt;
}

bool isLaunchSite(const Stmt *stmt) {
  const auto *branch = dyn_cast<IfStmt>(stmt);
  return branch && anyNode(branch->getCond(), [](const Stmt *node) {
           const auto *call = dyn_cast<CallExpr>(node);
           return call && call->getDirectCallee() && isGenerated(call->getDirectCallee());
         });
}

class LoopFinder {
public:
  LoopFinder(Unit &unit, const FunctionDecl *function) : unit(unit), function(function) {}

  void run() {
    std::optional<Refusal> disabled;
    if (const Pragma *off = offPragmaOfFunction())
      disabled = refusalBy(*off);
    visit(function->getBody(), disabled, unit.runs);
  }

private:
  Unit &unit;
  const FunctionDecl *function;
  std::vector<const Stmt *> ancestors;

  /// A pragma before a function also covers the lambdas in it.
  const Pragma *offPragmaOfFunction() const {
    for (const DeclContext *scope = function; scope; scope = scope->getParent()) {
      const auto *outer = dyn_cast<FunctionDecl>(scope);
      if (!outer)
        continue;
      if (const FunctionDecl *pattern = outer->getTemplateInstantiationPattern())
        outer = pattern;
      for (const FunctionDecl *declaration : outer->redecls())
        for (const Pragma &pragma : unit.pragmas.all())
          if (pragma.kind == PragmaKind::Off && headsDeclaration(pragma, declaration))
            return &pragma;
    }
    return nullptr;
  }

  static bool headsDeclaration(const Pragma &pragma, const FunctionDecl *declaration) {
    const FunctionTemplateDecl *generic = declaration->getDescribedFunctionTemplate();
    return pragma.subject == (generic ? generic->getBeginLoc() : declaration->getBeginLoc());
  }

  Refusal refusalBy(const Pragma &pragma) const {
    return {Reason::Disabled, unit.placeOf(pragma.location),
            pragma.kind == PragmaKind::Off ? "'#pragma parcc off' asks to leave it alone"
                                           : "it is under an OpenMP pragma"};
  }

  std::optional<Refusal> disabledAt(const Stmt *stmt) const {
    for (const PragmaKind kind : {PragmaKind::Off, PragmaKind::Threaded})
      if (const Pragma *pragma = unit.pragmas.before(stmt->getBeginLoc(), kind))
        return refusalBy(*pragma);
    if (isLaunchSite(stmt))
      return Refusal{Reason::Disabled, unit.placeOf(stmt->getBeginLoc()),
                     "it is the fallback of code that parcc generated"};
    return std::nullopt;
  }

  std::optional<LoopId> registerLoop(const Stmt *stmt) {
    // `do { ... } while (0)` is how macros spell a block.
    const auto *once = dyn_cast<DoStmt>(stmt);
    if (!(isLoop(stmt) || isSearchCall(stmt)) ||
        (once && once->getBeginLoc().isMacroID() &&
         isa<IntegerLiteral, CXXBoolLiteralExpr>(once->getCond()->IgnoreImpCasts())))
      return std::nullopt;
    SourceLoop loop{unit.placeOf(stmt->getBeginLoc()), {}};
    llvm::raw_string_ostream name(loop.function);
    function->getNameForDiagnostic(name, unit.context.getPrintingPolicy(), true);
    loop.required = unit.pragmas.before(stmt->getBeginLoc(), PragmaKind::Require);
    loop.vouchedFor = unit.pragmas.before(stmt->getBeginLoc(), PragmaKind::Independent);
    const Place end = unit.placeOf(unit.sources().getExpansionRange(stmt->getEndLoc()).getEnd());
    loop.lastLine = end.file == loop.place.file ? end.line : loop.place.line;
    unit.loopIds[stmt] = unit.loops.size();
    unit.loops.push_back(std::move(loop));
    return unit.loops.size() - 1;
  }

  /// Returns the statement as a candidate, or else adds the candidates in it to `runs`.
  std::optional<Candidate> visit(const Stmt *stmt, std::optional<Refusal> disabled,
                                 std::vector<Run> &runs) {
    const Stmt *bare = withoutAttributes(stmt);
    if (!disabled)
      disabled = disabledAt(bare);
    const std::optional<LoopId> loop = registerLoop(bare);
    if (loop && disabled)
      unit.disabledLoops.insert(bare);
    std::optional<Candidate> candidate;
    const std::string resultType = typeAsOperand(stmt);
    if (loop || !resultType.empty() || (isStatement(stmt) && callsAlgorithm(stmt))) {
      candidate = Candidate{static_cast<unsigned>(unit.positions.size()), loop, {}};
      unit.positions.push_back({function, ancestors, stmt, disabled, resultType});
    }
    const std::size_t depth = ancestors.size();
    ancestors.push_back(stmt);
    if (bare != stmt)
      ancestors.push_back(bare);
    if (!isa<LambdaExpr>(bare))
      visitChildren(bare, disabled, candidate ? candidate->inner : runs);
    ancestors.resize(depth);
    return candidate;
  }

  /// For a call of an algorithm whose value is used, as in `double sum = std::accumulate(...)`.
  std::string typeAsOperand(const Stmt *stmt) const {
    const auto *call = dyn_cast<CallExpr>(stmt);
    if (!call || !call->getDirectCallee() ||
        !isa<DeclRefExpr>(call->getCallee()->IgnoreParenImpCasts()) ||
        !(callsAlgorithm(call->getCallee()) || isFindCall(call)) ||
        llvm::any_of(
            ancestors,
            llvm::IsaPred<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, CXXTypeidExpr, ConstantExpr>))
      return "";
    const Stmt *parent = ancestors.back();
    const bool isWhole = isa<ExprWithCleanups>(parent) && !unit.positions.empty() &&
                         unit.positions.back().statement == parent;
    return isWhole || isStatement(stmt) ? "" : resultTypeOf(unit, function, call);
  }

  /// Whether an expression stands alone, as opposed to being a condition or an operand.
  bool isStatement(const Stmt *stmt) const {
    if (ancestors.empty() || llvm::any_of(ancestors, llvm::IsaPred<Expr>))
      return false;
    const Stmt *parent = ancestors.back();
    if (const auto *branch = dyn_cast<IfStmt>(parent))
      return stmt == branch->getThen() || stmt == branch->getElse();
    if (isa<ForStmt, WhileStmt, CXXForRangeStmt>(parent))
      return stmt == *std::next(parent->child_begin(), llvm::range_size(parent->children()) - 1);
    return isa<CompoundStmt>(parent);
  }

  void visitChildren(const Stmt *parent, const std::optional<Refusal> &disabled,
                     std::vector<Run> &runs) {
    Run run;
    const auto endRun = [&] {
      if (!run.empty())
        runs.push_back(std::exchange(run, {}));
    };
    for (const Stmt *child : parent->children()) {
      if (!child)
        continue;
      if (std::optional<Candidate> candidate = visit(child, disabled, runs))
        run.push_back(std::move(*candidate));
      else if (!isSimple(child))
        endRun();
      if (!isa<CompoundStmt>(parent))
        endRun();
    }
    endRun();
  }
};

/// Finds what the pragmas stand before, also in templates that are never instantiated.
class SubjectFinder : public DynamicRecursiveASTVisitor {
public:
  std::set<SourceLocation> loops, functions;

  bool VisitStmt(Stmt *stmt) override {
    if (isLoop(stmt))
      loops.insert(stmt->getBeginLoc());
    return true;
  }
  bool VisitDecl(Decl *decl) override {
    if (isa<FunctionDecl, FunctionTemplateDecl>(decl))
      functions.insert(decl->getBeginLoc());
    return true;
  }
};

void checkPragmas(Unit &unit) {
  const auto isOurs = [](const Pragma &pragma) { return pragma.kind <= PragmaKind::Misspelled; };
  if (llvm::none_of(unit.pragmas.all(), isOurs))
    return;
  SubjectFinder subjects;
  subjects.TraverseAST(unit.context);
  for (const Pragma &pragma : llvm::make_filter_range(unit.pragmas.all(), isOurs)) {
    const auto fail = [&](const char *message) {
      unit.pragmaErrors.push_back({unit.placeOf(pragma.location), message});
    };
    if (pragma.kind == PragmaKind::Misspelled)
      fail("expected 'off', 'require' or 'independent' after '#pragma parcc'");
    else if (subjects.loops.contains(pragma.subject))
      continue;
    else if (pragma.kind != PragmaKind::Off)
      fail("this pragma must stand right before a loop");
    else if (!subjects.functions.contains(pragma.subject))
      fail("'#pragma parcc off' must stand right before a loop or a function");
  }
}

/// As in `parcc_heat_12`, with a number added where that alone is taken.
void nameRegions(Unit &unit) {
  std::map<std::string, unsigned> uses;
  for (Position &position : unit.positions) {
    std::string name = "parcc_";
    const StringRef function = identifierOf(position.function);
    for (const char letter : function.empty() ? "loop" : function)
      if (llvm::isAlnum(letter) || (letter == '_' && name.back() != '_'))
        name += letter;
    name += (name.back() == '_' ? "" : "_") +
            std::to_string(unit.placeOf(position.statement->getBeginLoc()).line);
    const unsigned use = ++uses[name];
    position.regionName = use > 1 ? name + "v" + std::to_string(use) : name;
  }
}

} // namespace

bool readsErrno(StringRef name) {
  return llvm::is_contained({"__errno_location", "errno", "perror", "err", "verr", "warn", "vwarn"},
                            name);
}

bool usesFloatFlags(StringRef name) {
  return llvm::is_contained({"fetestexcept", "fegetexceptflag", "fesetround", "feenableexcept",
                             "fesetenv", "feholdexcept", "fegetenv", "feupdateenv", "fesetmode",
                             "fetestexceptflag"},
                            name);
}

void survey(Unit &unit) {
  FunctionFinder(unit).TraverseAST(unit.context);
  for (const FunctionDecl *function : unit.functions) {
    unit.instantiations[function->getBody()->getBeginLoc()].push_back(function);
    unit.bodies.add(function->getBody()->getSourceRange());
    LoopFinder(unit, function).run();
  }
  nameRegions(unit);
  checkPragmas(unit);
}

} // namespace parcc::frontend
