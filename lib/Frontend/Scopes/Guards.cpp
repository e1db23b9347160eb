#include "../Site.h"
#include "ExpressionGuards.h"
#include "Lifetimes.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace parcc::frontend::scopes {
namespace {

/// Under `decltype(auto)`, a guard around the expression would give another type.
bool decidesType(QualType declared) {
  const AutoType *deduced = declared->getContainedAutoType();
  return deduced && deduced->isDecltypeAuto();
}

class StatementGuarder {
public:
  StatementGuarder(Analysis &analysis, Surroundings &surroundings, const FunctionDecl *function)
      : analysis(analysis), unit(analysis.unit), surroundings(surroundings), function(function),
        expressions(analysis, surroundings, function),
        holdsNothing(function->isMain() &&
                     !anyNode(function->getBody(), llvm::IsaPred<LabelStmt>)) {}

  Refusable<Guarded> run() {
    const auto *body = cast<CompoundStmt>(function->getBody());
    result.scope.start = unit.sources().getFileOffset(body->getLBracLoc()) + 1;
    std::string parameters;
    for (const ParmVarDecl *parameter : function->parameters())
      if (parameter->getIdentifier())
        parameters += lifetimes.guardOf(parameter);
    if (!parameters.empty())
      result.scope.guards.push_back({result.scope.start - 1, result.scope.start, "", parameters});
    if (!guardBlock(body))
      return Refusal{Reason::Site, failure, "no guard can stand before this statement"};
    return result;
  }

private:
  Analysis &analysis;
  const Unit &unit;
  Surroundings &surroundings;
  const FunctionDecl *function;
  ExpressionGuarder expressions;
  Lifetimes lifetimes{analysis, function};
  Guarded result;
  Place failure;
  unsigned loopDepth = 0, serial = 0;
  bool holdsNothing; ///< as before the first nest of `main`

  std::optional<ir::Span> spanOf(const Stmt *stmt) const {
    const Position position{function, {}, stmt, std::nullopt};
    const StatementRange range{position, {stmt}};
    const Refusable<ir::Span> span =
        spanBetween(unit, startOfText(unit, range), endOfText(unit, range), expressions.file);
    return span && hasBalancedDirectives(unit, expressions.file, span->begin, span->end)
               ? std::optional(*span)
               : std::nullopt;
  }

  void commit(const ExpressionGuards &guards) {
    llvm::append_range(result.scope.guards, guards.inPlace);
    if (guards.ofAll)
      noteCopy(guards.ofAll->first, guards.ofAll->second);
    result.scope.calleeMarks.insert(guards.marks.begin(), guards.marks.end());
    for (const CallExpr *call : guards.calls)
      result.calls.emplace_back(call, loopDepth > 0);
    for (const Expr *nest : guards.nests)
      addSite(*surroundings.nestAt(nest).first);
  }

  void noteCopy(Use use, const Note &cause) {
    const char *what = use == Use::Read ? "all results are copied to the host, as "
                                        : "all data returns to the host, as ";
    if (!cause.message.empty())
      result.copies.emplace_back(Note{cause.place, what + cause.message}, loopDepth > 0);
  }

  void addSite(const PlacedNest &nest) { result.scope.sites.emplace(nest.begin, nest.end); }

  /// Puts text before a statement or an expression whose end may lie anywhere.
  bool prefix(const Stmt *stmt, const std::string &text) {
    const Refusable<ir::Span> start =
        spanBetween(unit, stmt->getBeginLoc(), unit.sources().getLocForEndOfFile(expressions.file),
                    expressions.file);
    if (start)
      result.scope.guards.push_back({start->begin, SIZE_MAX, text, ""});
    return static_cast<bool>(start);
  }

  /// Makes the guards' calls before the statement.
  bool precede(const Stmt *stmt, const ExpressionGuards &guards) {
    commit(guards);
    return precede(stmt, guards.before());
  }

  bool precede(const Stmt *stmt, const std::string &calls) {
    if (calls.empty())
      return true;
    if (isa<Expr>(stmt))
      return prefix(stmt, calls + ", ");
    const std::optional<ir::Span> span = spanOf(stmt);
    if (span)
      result.scope.guards.push_back({span->begin, span->end, "{ " + calls + "; ", " }"});
    return span.has_value();
  }

  bool guardExpression(const Expr *expr) {
    return !expr || precede(expr, expressions.guard(expr, false));
  }

  /// Guards what is in the statement, or failing that, the statement as a whole.
  bool guard(const Stmt *stmt, const CompoundStmt *block = nullptr) {
    if (!stmt)
      return true;
    if (const PlacedNest *nest = surroundings.nestAt(stmt).first;
        nest && nest->kind != PlacedNest::Kind::Kept)
      return addSite(*nest), true;
    const Guarded before = result;
    if (guardParts(stmt, block))
      return true;
    result = before;
    // Its variables, or a label in it, would be out of the guard's reach.
    const bool isEntered = anyNode(stmt, llvm::IsaPred<LabelStmt>) || hasForeignCase(stmt);
    if (!isa<DeclStmt>(stmt) && !isEntered && precede(stmt, guardAsWhole(stmt)))
      return true;
    failure = failure ? failure : unit.placeOf(stmt->getBeginLoc());
    return false;
  }

  ExpressionGuards guardAsWhole(const Stmt *stmt) const {
    return returnsOwner(stmt) ? ExpressionGuards::settling(
                                    {unit.placeOf(stmt->getBeginLoc()), "it returns a variable"})
                              : expressions.guardAsWhole(stmt);
  }

  /// The guard of that variable's end must then not discard what the GPU holds of it.
  bool returnsOwner(const Stmt *stmt) const {
    return anyNode(stmt, [&](const Stmt *node) {
      return isa<ReturnStmt>(node) && lifetimes.returnedOwner(cast<ReturnStmt>(node));
    });
  }

  bool guardParts(const Stmt *stmt, const CompoundStmt *block) {
    if (isa<NullStmt, BreakStmt, ContinueStmt, GotoStmt>(stmt))
      return true;
    if (const auto *inner = dyn_cast<CompoundStmt>(stmt))
      return guardBlock(inner);
    if (const auto *label = dyn_cast<LabelStmt>(stmt))
      return guard(label->getSubStmt(), block);
    if (const auto *label = dyn_cast<SwitchCase>(stmt))
      return guard(label->getSubStmt(), block);
    if (const auto *declarations = dyn_cast<DeclStmt>(stmt))
      return block && guardDeclarations(declarations, block);
    if (const auto *leaving = dyn_cast<ReturnStmt>(stmt))
      return guardReturn(leaving);
    if (const auto *expr = dyn_cast<Expr>(stmt))
      return guardSerialNest(stmt) || guardExpression(expr);
    if (const auto *attempt = dyn_cast<CXXTryStmt>(stmt))
      return guardTry(attempt);
    if (const auto *attributed = dyn_cast<AttributedStmt>(stmt))
      return isLoop(attributed->getSubStmt()) ? guardSerialNest(stmt)
                                              : guard(attributed->getSubStmt());
    if (const auto *branch = dyn_cast<IfStmt>(stmt))
      return !branch->isConsteval() && guard(branch->getThen()) && guard(branch->getElse()) &&
             (branch->isConstexpr() ||
              guardTest(branch->getCond(), branch->getConditionVariable())) &&
             guardStart(stmt, branch->getInit());
    if (const auto *choice = dyn_cast<SwitchStmt>(stmt))
      return guard(choice->getBody()) &&
             guardTest(choice->getCond(), choice->getConditionVariable()) &&
             guardStart(stmt, choice->getInit());
    return isLoop(stmt) &&
           (guardPath(stmt) || guardSerialNest(stmt) || (isWorthEntering(stmt) && guardLoop(stmt)));
  }

  /// Guards each access of such a loop, unless one of them would fetch more than it names.
  bool guardPath(const Stmt *loop) {
    if (guardAsWhole(loop).isEmpty() || !surroundings.followsPath(loop))
      return false;
    const Guarded before = result;
    const Place failureBefore = failure;
    if (guardLoop(loop) && result.copies.size() == before.copies.size())
      return true;
    result = before;
    failure = failureBefore;
    return false;
  }

  bool guardBlock(const CompoundStmt *block) {
    const Stmt *endOfNest = nullptr;
    for (const Stmt *stmt : block->body()) {
      if (endOfNest) {
        endOfNest = stmt == endOfNest ? nullptr : endOfNest;
        continue;
      }
      holdsNothing = holdsNothing && !surroundings.mayMoveData(stmt);
      const auto [nest, last] = surroundings.nestAt(stmt);
      endOfNest = nest && last != stmt ? last : nullptr;
      const auto *declarations = dyn_cast<DeclStmt>(stmt);
      if (holdsNothing ? declarations && !guardLifetimes(declarations, block) : !guard(stmt, block))
        return false;
    }
    return true;
  }

  bool guardTry(const CXXTryStmt *attempt) {
    return guardBlock(attempt->getTryBlock()) &&
           llvm::all_of(llvm::seq(attempt->getNumHandlers()), [&](unsigned index) {
             // The end of a handler destroys the exception, whose class may be any.
             const auto *handler =
                 cast<CompoundStmt>(attempt->getHandler(index)->getHandlerBlock());
             const VarDecl *caught = attempt->getHandler(index)->getExceptionDecl();
             return (!caught || !caught->getType()->isRecordType()) &&
                    precedeInside(handler, " parcc_settle();");
           });
  }

  bool precedeInside(const CompoundStmt *block, const std::string &text) {
    const SourceLocation brace = block->getLBracLoc();
    const bool isOwn = brace.isFileID() && unit.sources().getFileID(brace) == expressions.file;
    if (const std::size_t at = isOwn ? unit.sources().getFileOffset(brace) : 0; isOwn)
      result.scope.guards.push_back({at, at + 1, "", text});
    return isOwn;
  }

  /// A loop or an algorithm that stays serial, if one guard can cover just what it touches.
  bool guardSerialNest(const Stmt *stmt) {
    const ExpressionGuards whole = guardAsWhole(stmt);
    if (whole.isEmpty())
      return true;
    if (surroundings.mayMoveData(stmt) || returnsOwner(stmt) ||
        anyNode(stmt, [&](auto *node) { return analysis.nests.contains(node); }))
      return false;
    const ir::Site *site = surroundings.footprintOf(stmt);
    if (!site)
      return false;
    result.scope.sites.emplace(site->begin, site->end);
    result.copies.emplace_back(Note{unit.placeOf(stmt->getBeginLoc()),
                                    "what this loop touches is copied, as it runs on the host"},
                               loopDepth > 0);
    return true;
  }

  /// A guard for each access would slow down a loop that only computes.
  bool isWorthEntering(const Stmt *loop) {
    if (surroundings.nestAt(loop).first)
      return surroundings.mayMoveData(loop) && hasPlainHeader(loop);
    return (surroundings.mayMoveData(loop) || anyNode(loop, [&](const Stmt *node) {
              const auto *call = dyn_cast<CallExpr>(node);
              return analysis.nests.contains(node) ||
                     (call && call->getDirectCallee() && isSlow(call->getDirectCallee()) &&
                      !unit.isUsers(call->getDirectCallee()->getLocation()));
            }));
  }

  /// A kept loop counts its trips before any guard, so stale values must do no harm there.
  bool hasPlainHeader(const Stmt *loop) const {
    const auto *counted = dyn_cast<ForStmt>(loop);
    const auto isPlain = [&](const Stmt *part) {
      const Touches touches = findTouches(analysis, function, part);
      return !touches.unbounded && llvm::all_of(touches.objects, [&](const Touch &touch) {
        const Root root = rootOf(unit, function, touch);
        return touch.use == Use::Read && root.kind != Root::Kind::Unknown && !root.isInBuffer;
      });
    };
    return counted ? isPlain(counted->getInit()) && isPlain(counted->getCond())
                   : isPlain(cast<CXXForRangeStmt>(loop)->getRangeInit());
  }

  bool guardLoop(const Stmt *loop) {
    if (const PlacedNest *kept = surroundings.nestAt(loop).first)
      addSite(*kept);
    const llvm::SaveAndRestore depth(loopDepth, loopDepth + 1);
    if (const auto *counted = dyn_cast<ForStmt>(loop))
      return guard(counted->getBody()) && guardExpression(counted->getInc()) &&
             guardTest(counted->getCond(), counted->getConditionVariable()) &&
             guardStart(loop, counted->getInit());
    if (const auto *tested = dyn_cast<WhileStmt>(loop))
      return guard(tested->getBody()) &&
             guardTest(tested->getCond(), tested->getConditionVariable());
    if (const auto *tested = dyn_cast<DoStmt>(loop))
      return guard(tested->getBody()) && guardExpression(tested->getCond());
    return guardRangeLoop(cast<CXXForRangeStmt>(loop));
  }

  bool guardTest(const Expr *test, const VarDecl *variable) {
    if (!variable)
      return guardExpression(test);
    return variable->getType()->isScalarType() &&
           expressions.guard(variable->getInit(), false).isEmpty();
  }

  /// The first clause of a `for`, an `if` or a `switch`.
  bool guardStart(const Stmt *stmt, const Stmt *start) {
    const auto *declarations = dyn_cast_or_null<DeclStmt>(start);
    if (!declarations)
      return !start || isa<NullStmt>(start) || guardExpression(cast<Expr>(start));
    return !lifetimes.anyNeedsGuard(declarations) && precede(stmt, guardInitializers(declarations));
  }

  /// Whether a function runs, for which no text stands, to make the variable from the element.
  bool convertsElement(const VarDecl *element) const {
    const auto *tuple = dyn_cast<DecompositionDecl>(element);
    if (tuple && llvm::any_of(tuple->bindings(), [&](const BindingDecl *binding) {
          const VarDecl *holder = binding->getHoldingVar();
          return holder && !expressions.guardAsWhole(holder->getInit()).isEmpty();
        }))
      return true;
    return anyNode(element->getInit(), [](const Stmt *node) {
      const auto *made = dyn_cast<CXXConstructExpr>(node);
      return (made && !made->getConstructor()->isTrivial()) || isa<CXXMemberCallExpr>(node);
    });
  }

  bool guardRangeLoop(const CXXForRangeStmt *loop) {
    const Expr *range = withoutImplicit(loop->getRangeInit());
    const VarDecl *element = loop->getLoopVariable();
    const StringRef name = standardNameOf(range->getType());
    const bool copies = !element->getType()->isReferenceType() ||
                        anyNode(element->getInit(), llvm::IsaPred<MaterializeTemporaryExpr>);
    if (loop->getInit() || !lifetimes.guardOf(element).empty() || convertsElement(element) ||
        !lifetimes.guardOf(cast<VarDecl>(loop->getRangeStmt()->getSingleDecl())).empty() ||
        (copies &&
         !element->getType().getNonReferenceType().isTriviallyCopyableType(unit.context)) ||
        !guard(loop->getBody()))
      return false;
    // A short list of numbers, as in `for (int size : {10, 20})`.
    if (!range->isGLValue() && name == "initializer_list")
      return precede(loop, expressions.guard(loop->getRangeInit(), true));
    const std::optional<std::string> layout =
        copies ? layoutOf(unit, range->getType(), analysis.fields) : "";
    if (!range->isLValue() || !layout ||
        (name != "vector" && name != "array" && !range->getType()->isConstantArrayType()) ||
        (copies && !fetchAfterEachStep(loop, *layout)))
      return false;
    const Touch header{range, Use::Read, *layout};
    return precede(
        loop, expressions.guard(loop->getRangeInit(), false, nullptr,
                                name == "vector" || copies ? ArrayRef(header) : ArrayRef<Touch>()));
  }

  /// The loop's own copy of each element has no text, and the body may have changed the range.
  bool fetchAfterEachStep(const CXXForRangeStmt *loop, const std::string &layout) {
    const auto *body = dyn_cast<CompoundStmt>(loop->getBody());
    const auto *range = dyn_cast<DeclRefExpr>(withoutImplicit(loop->getRangeInit()));
    if (range && !range->getDecl()->getType()->isReferenceType() &&
        range->getType().isConstant(unit.context))
      return true;
    const bool isQuiet = !anyNode(loop->getBody(), [&](const Stmt *node) {
      const auto *call = dyn_cast<CallExpr>(node);
      const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
      return analysis.nests.contains(node) ||
             (callee && (isUsersCode(unit, callee) || copiesOnDevice(callee)));
    });
    return isQuiet || (body && range && range->getBeginLoc().isFileID() &&
                       identifierOf(range->getDecl()) != identifierOf(loop->getLoopVariable()) &&
                       precedeInside(body, " PARCC_FETCH_AT_END(" + unit.textOf(range) + ", \"" +
                                               layout + "\")"));
  }

  ExpressionGuards guardInitializers(const DeclStmt *declarations) {
    const auto whole = [&] { return expressions.guardAsWhole(declarations); };
    ExpressionGuards all;
    for (const Decl *decl : declarations->decls()) {
      const auto *var = dyn_cast<VarDecl>(decl);
      // A length is evaluated in a type, and the parts of a binding have no text.
      if (!var || var->getType()->isVariablyModifiedType() || isa<DecompositionDecl>(var))
        return whole();
      if (isInitializedOnce(unit, var))
        return ExpressionGuards::settling(
            {unit.placeOf(var->getLocation()), "it may synchronize with other threads"});
      const bool isConstant = var->isUsableInConstantExpressions(unit.context) ||
                              (var->isStaticLocal() && (!unit.context.getLangOpts().CPlusPlus ||
                                                        var->hasConstantInitialization()));
      if (isConstant || !var->hasInit())
        continue;
      const ExpressionGuards own = expressions.guard(
          var->getInit(), var->hasLocalStorage(),
          decidesType(var->getType()) ? withoutImplicit(operandOf(var->getInit())) : nullptr);
      if (declarations->isSingleDecl())
        return own;
      // The calls come before all of the variables, and the guards of their ends after all.
      if (own.ofAll ||
          ((!own.calls.empty() || !own.nests.empty()) && lifetimes.anyNeedsGuard(declarations)))
        return whole();
      llvm::append_range(all.inPlace, own.inPlace);
      llvm::append_range(all.calls, own.calls);
      llvm::append_range(all.nests, own.nests);
      all.marks.insert(own.marks.begin(), own.marks.end());
    }
    return all.isSound() ? all : whole();
  }

  bool guardDeclarations(const DeclStmt *declarations, const CompoundStmt *block) {
    // An attribute before a declaration is no part of its range.
    const bool hasAttribute = llvm::any_of(declarations->decls(), [&](const Decl *decl) {
      return decl->hasAttrs() && llvm::any_of(decl->attrs(), [&](const Attr *attribute) {
               return unit.isBefore(attribute->getLocation(), declarations->getBeginLoc());
             });
    });
    if (const Refusable<ir::Span> span = spanOfTokens(unit, declarations, expressions.file);
        span && !hasAttribute &&
        llvm::any_of(declarations->decls(),
                     [&](auto *decl) { return isInitializedOnce(unit, decl); }) &&
        !anyNode(declarations, [&](const Stmt *node) { return analysis.nests.contains(node); })) {
      const std::string number = '(' + std::to_string(++serial) + ") ";
      result.scope.guards.push_back(
          {span->begin, span->end, "PARCC_BEFORE_STATIC" + number, " PARCC_AFTER_STATIC" + number});
      return true;
    }
    const ExpressionGuards guards = guardInitializers(declarations);
    commit(guards);
    return (guards.before().empty() ||
            (!hasAttribute && prefix(declarations, "PARCC_FIRST(" + std::to_string(++serial) +
                                                       ", (" + guards.before() + ")) "))) &&
           guardLifetimes(declarations, block);
  }

  bool guardLifetimes(const DeclStmt *declarations, const CompoundStmt *block) {
    std::string text;
    for (const Decl *decl : declarations->decls())
      if (const auto *var = dyn_cast<VarDecl>(decl)) {
        text += lifetimes.guardsAfter(var);
        if (lifetimes.settlesAtEnd(var) && !holdsNothing)
          noteCopy(Use::Write,
                   {unit.placeOf(var->getLocation()),
                    "what the end of '" + var->getNameAsString() + "' touches is not known"});
      }
    if (text.empty())
      return true;
    const Refusable<ir::Span> span = spanOfTokens(unit, declarations, expressions.file);
    if (span && !lifetimes.isJumpedOver(declarations, block))
      return result.scope.guards.push_back({span->begin, span->end, "", text}), true;
    failure = unit.placeOf(declarations->getBeginLoc());
    return false;
  }

  bool guardReturn(const ReturnStmt *leaving) {
    if (!leaving->getRetValue())
      return true;
    const DeclRefExpr *name = lifetimes.returnedOwner(leaving);
    // A variable that is returned by its name alone is moved.
    const Expr *operand = withoutImplicit(operandOf(leaving->getRetValue()));
    const bool isBare = decidesType(function->getDeclaredReturnType()) ||
                        (isa<DeclRefExpr>(operand) && operand->getType()->isRecordType());
    const ExpressionGuards guards =
        expressions.guard(leaving->getRetValue(), true, isBare ? operand : nullptr);
    if (!name)
      return precede(leaving, guards);
    const auto *var = cast<VarDecl>(name->getDecl());
    if (!guards.isEmpty() || lifetimes.settlesAtEnd(var) || isLarge(unit, var->getType()))
      return precede(leaving, guardAsWhole(leaving));
    return precede(leaving, "PARCC_RETURNS(" + var->getName().str() + ')');
  }
};

} // namespace

bool Guarded::absorb(const Guarded &other) {
  const auto partsOf = [](const ir::Guard &guard) {
    return std::tie(guard.begin, guard.end, guard.before, guard.after, guard.replaces);
  };
  if (scope.sites != other.scope.sites ||
      !std::ranges::equal(scope.guards, other.scope.guards, {}, partsOf, partsOf))
    return false;
  using ir::Premises;
  for (const auto list : {&Premises::atStart, &Premises::atEnd, &Premises::facts})
    for (const std::string &premise : other.scope.premises.*list)
      if (!llvm::is_contained(scope.premises.*list, premise))
        (scope.premises.*list).push_back(premise);
  llvm::append_range(calls, other.calls);
  return true;
}

Refusable<Guarded> addGuards(Analysis &analysis, Surroundings &surroundings,
                             const FunctionDecl *function) {
  return StatementGuarder(analysis, surroundings, function).run();
}

} // namespace parcc::frontend::scopes
