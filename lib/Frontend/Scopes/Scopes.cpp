// Decides which functions get guards: those that lead to a nest for the GPU, and those of their
// callees that touch memory which a caller cannot name.
#include "../CountedFor.h"
#include "../Instantiations.h"
#include "../Premises.h"
#include "../Site.h"
#include "../Unknowns.h"
#include "Guards.h"
#include "HiddenCalls.h"
#include "clang/AST/Mangle.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace parcc::frontend::scopes {
namespace {

using Functions = llvm::SetVector<const FunctionDecl *>;

void forEachCall(const Stmt *code, llvm::function_ref<void(const CallExpr *)> visit) {
  forEachNode(code, [&](const Stmt *node) {
    if (const auto *call = dyn_cast<CallExpr>(node); call && call->getDirectCallee())
      visit(call);
  });
}

llvm::DenseSet<const Stmt *> statementsOf(const Unit &unit, ArrayRef<PlacedNest> nests) {
  llvm::DenseSet<const Stmt *> statements;
  for (const PlacedNest &nest : nests)
    // A kept search runs on threads, but touches no more than its call does.
    if (nest.kind != PlacedNest::Kind::Kept ||
        !isa<Expr>(unit.positions[nest.first->statement].statement))
      for (const Candidate *each = nest.first; each <= nest.last; ++each)
        statements.insert(unit.positions[each->statement].statement);
  return statements;
}

class Planner final : Surroundings {
public:
  Planner(const Unit &unit, ArrayRef<PlacedNest> nests, FootprintMaker makeFootprint)
      : unit(unit), analysis(unit, statementsOf(unit, nests)), makeFootprint(makeFootprint),
        mangler(unit.context) {
    for (const PlacedNest &nest : nests)
      if (analysis.nests.contains(statementOf(*nest.first)))
        nestOf[statementOf(*nest.first)] = &nest;
    listCandidates(unit.runs);
    findMovers(nests);
    findHotFunctions();
  }

  ScopePlan run() {
    if (hidden.obstacle)
      for (const FunctionDecl *function : movers)
        refused.emplace(function, *hidden.obstacle);
    else
      while (!tryToGuardAll())
        guarded.clear();
    return conclude();
  }

private:
  const Unit &unit;
  const HiddenCalls hidden = findHiddenCalls(unit);
  Analysis analysis;
  FootprintMaker makeFootprint;
  ASTNameGenerator mangler;
  llvm::DenseMap<const Stmt *, const PlacedNest *> nestOf;
  llvm::DenseMap<const Stmt *, const Candidate *> candidateOf;
  Functions movers; ///< those that may move data to the GPU
  Functions hot;    ///< those that a loop calls which moves none
  Functions wanted;
  llvm::MapVector<const FunctionDecl *, Guarded> guarded;
  std::map<const FunctionDecl *, Refusal> refused;

  const Stmt *statementOf(const Candidate &candidate) const {
    return unit.positions[candidate.statement].statement;
  }

  void listCandidates(const std::vector<Run> &runs) {
    for (const Run &run : runs)
      for (const Candidate &candidate : run) {
        candidateOf[statementOf(candidate)] = &candidate;
        listCandidates(candidate.inner);
      }
  }

  /// Whether a function of another file may well have nests. One that maps numbers to a number is
  /// taken to have none.
  bool mayLeadToNests(const CallExpr *call) const {
    const FunctionDecl *callee = call->getDirectCallee();
    return canBeMarked(callee) && !callee->isDefined() && !callee->isNoReturn() &&
           (callee->getReturnType()->isVoidType() || isa<CXXMethodDecl>(callee) ||
            llvm::any_of(call->arguments(), [](const Expr *argument) {
              return argument->isGLValue() || argument->getType()->isPointerType();
            }));
  }

  bool canBeMarked(const FunctionDecl *function) const {
    const auto *method = dyn_cast<CXXMethodDecl>(function);
    return isUsersCode(unit, function) && function->isExternallyVisible() && !function->isMain() &&
           !function->isInlined() && !function->isWeak() && !function->isTemplateInstantiation() &&
           !function->hasAttr<ConstAttr>() && !(method && method->isVirtual()) &&
           !(allowsInterposition(unit) && function->getVisibility() == DefaultVisibility);
  }

  std::string markOf(const FunctionDecl *function) {
    return "parcc_guarded_" + llvm::utohexstr(llvm::xxh3_64bits(mangler.getName(function)), true);
  }

  void findMovers(ArrayRef<PlacedNest> nests) {
    for (const PlacedNest &nest : nests)
      if (nest.kind == PlacedNest::Kind::Elsewhere)
        movers.insert(unit.positions[nest.first->statement].function);
    // One call into another file gains nothing from a scope around it, unless it is repeated.
    for (const FunctionDecl *function : unit.functions) {
      unsigned calls = 0;
      forEachNode(function->getBody(), [&](const Stmt *node) {
        if (isLoop(node) || node == function->getBody())
          forEachCall(node, [&](const CallExpr *call) { calls += mayLeadToNests(call); });
      });
      if (calls > 1)
        movers.insert(function);
    }
    for (std::size_t known = 0; known != movers.size();) {
      known = movers.size();
      for (const FunctionDecl *function : unit.functions)
        forEachCall(function->getBody(), [&](const CallExpr *call) {
          if (movers.contains(definitionOf(unit, call)))
            movers.insert(function);
        });
    }
  }

  void findHotFunctions() {
    for (const Position &position : unit.positions)
      if (analysis.nests.contains(position.statement) || !mayMoveData(position.statement))
        addCallees(position.statement, hot);
    for (std::size_t index = 0; index < hot.size(); ++index)
      addCallees(hot[index]->getBody(), hot);
  }

  /// Whether a frame and some guards are nothing beside the function's own time.
  bool isSlow(const FunctionDecl *function) const {
    return anyNode(function->getBody(), [&](const Stmt *node) {
      const auto *call = dyn_cast<CallExpr>(node);
      return isLoop(node) ||
             (call && call->getDirectCallee() && scopes::isSlow(call->getDirectCallee()));
    });
  }

  bool isRecursive(const FunctionDecl *function) const {
    return calleesOf(function).contains(function);
  }

  Guarding::Callee classify(const CallExpr *call) override {
    const FunctionDecl *callee = call->getDirectCallee(), *definition = definitionOf(unit, call);
    if (!callee->isDefined() && canBeMarked(callee) && !callee->isNoReturn())
      return Guarding::Callee::MovesData;
    if (!definition || !isUsersCode(unit, definition) || refused.contains(definition) ||
        definition->isMain())
      return Guarding::Callee::Unguarded;
    if (!movers.contains(definition) &&
        ((!analysis.summaryOf(definition).unbounded && !hasPath(definition)) ||
         isRecursive(definition) || (hot.contains(definition) && !isSlow(definition))))
      return Guarding::Callee::Unguarded;
    wanted.insert(definition);
    return movers.contains(definition) || mayMoveWithoutNests(definition)
               ? Guarding::Callee::MovesData
               : Guarding::Callee::Guarded;
  }

  /// Whether it or one of its callees calls another file, or copies memory.
  bool mayMoveWithoutNests(const FunctionDecl *function) const {
    Functions reached = calleesOf(function);
    reached.insert(function);
    return llvm::any_of(reached, [&](const FunctionDecl *each) {
      return anyNode(each->getBody(), [&](const Stmt *node) {
        const auto *call = dyn_cast<CallExpr>(node);
        const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
        return callee && (copiesOnDevice(callee) || (!callee->isDefined() && canBeMarked(callee)));
      });
    });
  }

  /// The user's functions that it calls, at any depth.
  Functions calleesOf(const FunctionDecl *function) const {
    Functions reached;
    addCallees(function->getBody(), reached);
    for (std::size_t index = 0; index < reached.size(); ++index)
      addCallees(reached[index]->getBody(), reached);
    return reached;
  }

  void addCallees(const Stmt *code, Functions &callees) const {
    forEachCall(code, [&](const CallExpr *call) {
      if (const FunctionDecl *callee = definitionOf(unit, call);
          callee && isUsersCode(unit, callee))
        callees.insert(callee);
    });
  }

  std::string markOf(const CallExpr *call) override {
    return call->getDirectCallee()->isDefined() ? "" : markOf(call->getDirectCallee());
  }

  bool mayMoveData(const Stmt *code) override {
    return anyNode(code, [&](const Stmt *node) {
      const PlacedNest *nest = nestOf.lookup(node);
      const auto *call = dyn_cast<CallExpr>(node);
      return (nest && nest->kind == PlacedNest::Kind::Elsewhere) ||
             (call && call->getDirectCallee() &&
              (movers.contains(definitionOf(unit, call)) || mayLeadToNests(call)));
    });
  }

  std::pair<const PlacedNest *, const Stmt *> nestAt(const Stmt *stmt) override {
    const PlacedNest *nest = nestOf.lookup(stmt);
    return {nest, nest ? statementOf(*nest->last) : nullptr};
  }

  const ir::Site *footprintOf(const Stmt *stmt) override {
    const Candidate *candidate = candidateOf.lookup(stmt);
    const ir::Site *site = candidate ? makeFootprint(*candidate).site : nullptr;
    return site && site->firstLine == 0 ? site : nullptr;
  }

  bool followsPath(const Stmt *stmt) override {
    const Candidate *candidate = candidateOf.lookup(stmt);
    if (!candidate || !isLoop(stmt) || mayMoveData(stmt) || anyNode(stmt, [&](const Stmt *node) {
          return analysis.nests.contains(node) || (node != stmt && isLoop(node));
        }))
      return false;
    const Position &position = unit.positions[candidate->statement];
    return !hot.contains(position.function) &&
           makeFootprint(*candidate).isPath.value_or(!readCountedFor(unit, position));
  }

  bool hasPath(const FunctionDecl *function) {
    return anyNode(function->getBody(), [&](const Stmt *node) { return followsPath(node); });
  }

  /// Returns false if a function has turned out to be unable to have guards. Its callers have
  /// counted on them.
  bool tryToGuardAll() {
    wanted = movers;
    // Timers and writers of output, which the scope of another file may call.
    if (llvm::none_of(unit.functions, std::mem_fn(&FunctionDecl::isMain)))
      for (const FunctionDecl *function : unit.functions)
        if (canBeMarked(function) && isSlow(function) && !hot.contains(function) &&
            !isRecursive(function))
          wanted.insert(function);
    const std::size_t known = refused.size();
    for (std::size_t index = 0; index < wanted.size(); ++index) {
      const FunctionDecl *function = wanted[index];
      if (refused.contains(function) || guarded.contains(function))
        continue;
      const std::vector<const FunctionDecl *> &sharing =
          unit.instantiations.at(function->getBody()->getBeginLoc());
      const Refusable<Guarded> result = guardAlike(sharing);
      for (const FunctionDecl *each : sharing)
        if (result)
          guarded[each] = *result;
        else
          refused.emplace(each, result.refusal());
    }
    return refused.size() == known;
  }

  /// Another file may hold a copy of an inline function that has no guards. No caller counts on
  /// those of a virtual one.
  bool mayHaveOtherCopies(const FunctionDecl *function) const {
    const auto *method = dyn_cast<CXXMethodDecl>(function);
    return !(method && method->isVirtual()) && unit.context.getLangOpts().CPlusPlus &&
           function->isExternallyVisible() &&
           !unit.sources().isInMainFile(function->getBody()->getBeginLoc()) &&
           (function->isInlined() || function->isTemplateInstantiation());
  }

  const char *findObstacle(const FunctionDecl *function) const {
    const auto *body = dyn_cast<CompoundStmt>(function->getBody());
    const SourceManager &sources = unit.sources();
    if (!body || isa<CXXConstructorDecl, CXXDestructorDecl>(function) ||
        (function->isConstexpr() && !isLambdaCallOperator(function)))
      return "it is a constructor, a destructor, a coroutine or 'constexpr'";
    if (!body->getLBracLoc().isFileID() || !body->getRBracLoc().isFileID() ||
        !sources.isWrittenInSameFile(body->getLBracLoc(), body->getRBracLoc()) ||
        (!sources.isInMainFile(body->getLBracLoc()) &&
         !unit.headers.movingWith(unit.placeOf(body->getLBracLoc()).file)) ||
        (!unit.context.getLangOpts().CPlusPlus && function->isInlineSpecified() &&
         function->isExternallyVisible()))
      return "its text cannot be changed";
    // Such a function must be inlined, and GCC fails where it cannot do that.
    if (mayHaveOtherCopies(function) &&
        (isLambdaCallOperator(function) || function->hasAttr<NoInlineAttr>() ||
         function->isVariadic() || !function->isUsed() || isa<CXXConversionDecl>(function) ||
         function->getTypeSpecStartLoc().isInvalid() ||
         !function->getTypeSpecStartLoc().isFileID() ||
         function->getType()->castAs<FunctionProtoType>()->hasTrailingReturn() ||
         isRecursive(function) || hidden.addressed.contains(function->getCanonicalDecl())))
      return "the linker may take another file's copy of it";
    const bool isOdd = anyNode(body, [&](const Stmt *node) {
      const auto *call = dyn_cast<CallExpr>(node);
      const auto *literal = dyn_cast<CompoundLiteralExpr>(node);
      const auto *declarations = dyn_cast<DeclStmt>(node);
      const StringRef name = call ? identifierOf(call->getDirectCallee()) : "";
      return isa<IndirectGotoStmt>(node) || name == "alloca" ||
             name.starts_with("__builtin_alloca") || name.contains("setjmp") ||
             name == "getcontext" || (literal && isLarge(unit, literal->getType())) ||
             (declarations && llvm::any_of(declarations->decls(), [](const Decl *decl) {
                return decl->hasAttr<CleanupAttr>() || isa<LabelDecl>(decl);
              }));
    });
    return isOdd ? "it jumps, or has objects whose ends cannot be seen" : nullptr;
  }

  /// The instantiations of a template share their text, and so must need the same guards.
  Refusable<Guarded> guardAlike(ArrayRef<const FunctionDecl *> functions) {
    Guarded all = PARCC_TRY(guard(functions.front()));
    for (const FunctionDecl *function : functions.drop_front())
      if (!all.absorb(PARCC_TRY(guard(function))))
        return Refusal{Reason::Site, {}, "its instantiations need different guards"};
    return all;
  }

  Refusable<Guarded> guard(const FunctionDecl *function) {
    if (const char *obstacle = findObstacle(function))
      return Refusal{Reason::Site, {}, obstacle};
    if (findTouchesOfParameters(analysis, function))
      return Refusal{Reason::Site, {}, "the type of a parameter reads memory"};
    Guarded result = PARCC_TRY(addGuards(analysis, *this, function));
    ir::DataScope &scope = result.scope;
    const Place place = unit.placeOf(function->getBody()->getBeginLoc());
    scope.name = "parcc_scope_" + std::to_string(place.line) + '_' + std::to_string(guarded.size());
    scope.file = place.file;
    scope.mark = canBeMarked(function) ? markOf(function) : "";
    if (mayHaveOtherCopies(function)) {
      const std::size_t start = unit.sources().getFileOffset(function->getTypeSpecStartLoc());
      scope.guards.push_back(
          {start, SIZE_MAX,
           function->isInlineSpecified() ? "PARCC_OWN_COPY " : "PARCC_OWN_COPY inline ", ""});
    }
    if (const std::optional<Refusal> refusal = addPremises(function, result))
      return *refusal;
    return result;
  }

  std::optional<Refusal> addPremises(const FunctionDecl *function, Guarded &result) {
    Evaluation evaluation;
    Functions &relied = evaluation.inlined;
    relied = analysis.reliances[function];
    relied.insert_range(analysis.reliances[nullptr]);
    for (std::size_t index = 0; index < relied.size(); ++index)
      relied.insert_range(analysis.reliances[relied[index]]);
    relied.remove_if(
        [&](auto *each) { return !each->getBody() || analysis.summaryOf(each).unbounded.writes; });
    evaluation.fields = analysis.fields;
    const Position position{function, {}, function->getBody(), std::nullopt};
    const StatementRange body{position, {function->getBody()}};
    const Reliance reliance(unit, body, evaluation);
    ir::Premises &premises = result.scope.premises;
    if (unit.context.getLangOpts().CPlusPlus17)
      premises.atStart.emplace_back("__cplusplus >= 201703L");
    if (!unit.context.getLangOpts().PICLevel || unit.context.getLangOpts().PIE)
      if (!result.scope.calleeMarks.empty() || llvm::any_of(result.calls, [&](const auto &each) {
            return isInterposable(definitionOf(unit, each.first));
          }))
        premises.atEnd.emplace_back("!defined(__PIC__) || defined(__PIE__)");
    addDormantPremises(unit, function, reliance, premises);
    std::optional<Refusal> refusal = findUnknown(unit, body, reliance);
    refusal = refusal
                  ? refusal
                  : addPreprocessorPremises(unit, body, reliance, isInTemplate(function), premises);
    return refusal ? refusal : addTypePremises(unit, evaluation, reliance, premises);
  }

  ScopePlan conclude() {
    // A function that a loop calls repeats all of its copies.
    Functions repeated;
    for (std::size_t known = SIZE_MAX; known != repeated.size();) {
      known = repeated.size();
      for (const auto &[function, result] : guarded)
        for (const auto &[call, isInLoop] : result.calls)
          if (isInLoop || repeated.contains(function))
            repeated.insert(definitionOf(unit, call));
    }
    ScopePlan plan;
    const auto describe = [&](const FunctionDecl *function) -> ScopeRemark & {
      return plan.remarks.emplace_back(unit.placeOf(function->getLocation()),
                                       function->getNameAsString());
    };
    for (auto &[function, result] : guarded) {
      if (function != unit.instantiations.at(function->getBody()->getBeginLoc()).front())
        continue;
      std::vector<Note> copies;
      for (const auto &[note, isInLoop] : result.copies)
        if (isInLoop || repeated.contains(function))
          copies.push_back(note);
      if (movers.contains(function) || (!copies.empty() && repeated.contains(function)))
        describe(function).copies = copies;
      plan.scopes.push_back(std::move(result.scope));
    }
    for (const FunctionDecl *function : movers)
      if (refused.contains(function))
        describe(function).obstacle = refused.at(function);
    std::ranges::sort(plan.remarks, {}, &ScopeRemark::place);
    return plan;
  }
};

} // namespace
} // namespace parcc::frontend::scopes

parcc::ScopePlan parcc::SourceFile::planScopes(llvm::ArrayRef<PlacedNest> nests,
                                               FootprintMaker makeFootprint) const {
  return frontend::scopes::Planner(*unit, nests, makeFootprint).run();
}
