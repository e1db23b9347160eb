#include "Evaluator.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace parcc::frontend {
namespace {

const Stmt *labelledBy(const Stmt *stmt) {
  if (const auto *label = dyn_cast<LabelStmt>(stmt))
    return label->getSubStmt();
  const auto *choice = dyn_cast<SwitchCase>(stmt);
  return choice ? choice->getSubStmt() : nullptr;
}

/// The parts of any kind of loop, each of which may be null.
struct LoopParts {
  std::vector<const Stmt *> setUp;
  const VarDecl *tested = nullptr;
  const Expr *condition = nullptr;
  const VarDecl *element = nullptr;
  const Stmt *body = nullptr;
  const Expr *step = nullptr;
};

LoopParts partsOf(const Stmt *stmt) {
  if (const auto *loop = dyn_cast<ForStmt>(stmt))
    return {{loop->getInit()}, loop->getConditionVariable(),
            loop->getCond(),   nullptr,
            loop->getBody(),   loop->getInc()};
  if (const auto *loop = dyn_cast<WhileStmt>(stmt))
    return {{}, loop->getConditionVariable(), loop->getCond(), nullptr, loop->getBody()};
  if (const auto *loop = dyn_cast<DoStmt>(stmt))
    return {{}, nullptr, loop->getCond(), nullptr, loop->getBody()};
  const auto *loop = cast<CXXForRangeStmt>(stmt);
  return {{loop->getInit(), loop->getRangeStmt(), loop->getBeginStmt(), loop->getEndStmt()},
          nullptr,
          loop->getCond(),
          loop->getLoopVariable(),
          loop->getBody(),
          loop->getInc()};
}

/// The throw, or the call that never returns, with which a statement ends; or null.
const Stmt *failureEnding(const Stmt *stmt) {
  if (const auto *block = dyn_cast<CompoundStmt>(stmt))
    return block->body_empty() ? nullptr : failureEnding(block->body_back());
  if (const auto *attributed = dyn_cast<AttributedStmt>(stmt))
    return failureEnding(attributed->getSubStmt());
  const auto *expr = dyn_cast<Expr>(stmt);
  if (!expr)
    return nullptr;
  expr = expr->IgnoreImplicit()->IgnoreParenCasts();
  if (const auto *pair = dyn_cast<BinaryOperator>(expr); pair && pair->isCommaOp())
    return failureEnding(pair->getLHS()) ? expr : failureEnding(pair->getRHS());
  const auto *call = dyn_cast<CallExpr>(expr);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  const bool neverReturns =
      callee && callee->isNoReturn() && identifierOf(callee) != "__builtin_unreachable";
  return neverReturns || isa<CXXThrowExpr>(expr) ? expr : nullptr;
}

std::string describeSuccess(const Stmt *failure) {
  const auto *call = dyn_cast<CallExpr>(failure);
  const StringRef name = call ? identifierOf(call->getDirectCallee()) : "";
  if (name.contains("assert"))
    return "the assertion holds";
  if (name.contains("out_of_range"))
    return "the index is in range";
  return name.empty() || name.contains("throw") ? "nothing is thrown"
                                                : "'" + name.str() + "' is not called";
}

bool hasConstantValue(const VarDecl *var) {
  return (var->getType().isConstant(var->getASTContext()) || var->getType()->isReferenceType()) &&
         var->hasInit() && !var->getInit()->isValueDependent() && var->evaluateValue();
}

/// Whether the name is the compiler's or a library's, and so means nothing to the user.
bool isInternal(const Unit &unit, const VarDecl *var) {
  return var->isImplicit() || !unit.isUsers(var->getLocation());
}

} // namespace

/// Whatever leads up to a failure is left to the original loop, which runs in that case.
bool Statements::failsIfReached(const Stmt *stmt) {
  const Stmt *failure = failureEnding(stmt);
  if (!failure ||
      anyNode(stmt,
              llvm::IsaPred<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt, LabelStmt, SwitchCase>))
    return false;
  emit(ir::Require{ir::boolean(false), placeOf(failure), describeSuccess(failure)});
  return true;
}

ir::Expr Statements::condition(const Expr *expr) {
  ir::Expr result;
  flow.withLifetimes([&] {
    result =
        expr->getType()->isAnyComplexType() ? (unsupported(expr), ir::Expr()) : scalars.value(expr);
  });
  return truthOf(result);
}

void Statements::statement(const Stmt *stmt) {
  if (!stmt || !emitter.isReachable() || isa<NullStmt>(stmt) || heap.isRelease(stmt))
    return;
  const llvm::SaveAndRestore place(stack.current,
                                   stack.isWritten(stmt->getBeginLoc()) ? stmt : stack.current);
  if (unit.pragmas.before(stmt->getBeginLoc(), PragmaKind::Threaded))
    refuse(Reason::Disabled, stmt, "a statement in it is under an OpenMP pragma");
  if (failsIfReached(stmt))
    return;

  if (const auto *expr = dyn_cast<Expr>(stmt)) {
    flow.withLifetimes([&] { scalars.discard(expr); });
  } else if (const auto *block = dyn_cast<CompoundStmt>(stmt)) {
    heap.findWorkArrays(block);
    flow.withLifetimes([&] { sequence({block->body_begin(), block->body_end()}); });
  } else if (const auto *declaration = dyn_cast<DeclStmt>(stmt)) {
    for (const Decl *decl : declaration->decls())
      declare(decl);
  } else if (isLoop(stmt)) {
    flow.withLifetimes([&] { loop(stmt); });
  } else if (const auto *branch = dyn_cast<IfStmt>(stmt)) {
    flow.withLifetimes([&] { ifStatement(branch); });
  } else if (const auto *choice = dyn_cast<SwitchStmt>(stmt)) {
    flow.withLifetimes([&] { switchStatement(choice); });
  } else if (const auto *result = dyn_cast<ReturnStmt>(stmt)) {
    inliner.returnStatement(result);
  } else if (isa<LoopControlStmt>(stmt) && cast<LoopControlStmt>(stmt)->hasLabelTarget()) {
    refuse(Reason::ControlFlow, stmt, "a 'break' or 'continue' with a label is not supported");
  } else if (isa<BreakStmt>(stmt)) {
    jump(frame().onBreak, stmt, "break");
  } else if (isa<ContinueStmt>(stmt)) {
    jump(frame().onContinue, stmt, "continue");
  } else if (const auto *go = dyn_cast<GotoStmt>(stmt)) {
    const JumpTarget target = frame().labels.lookup(go->getLabel()->getStmt());
    if (target.label && target.liveObjects != flow.liveCount())
      refuse(Reason::ControlFlow, stmt, "a 'goto' passes an object with a destructor");
    const auto holdsLabel = [&](const Stmt *part) {
      return anyNode(part, [&](const Stmt *node) { return node == go->getLabel()->getStmt(); });
    };
    if (!target.label &&
        (stack.frames.size() > 1 || llvm::any_of(statementRange.statements, holdsLabel)))
      refuse(Reason::ControlFlow, stmt, "a 'goto' jumps backwards or into a block");
    jump(target, stmt, "goto");
  } else if (const auto *attributed = dyn_cast<AttributedStmt>(stmt)) {
    statement(attributed->getSubStmt());
  } else if (const auto *attempt = dyn_cast<CXXTryStmt>(stmt)) {
    statement(attempt->getTryBlock()); // nothing that is evaluated can throw
  } else if (const auto *label = dyn_cast<LabelStmt>(stmt)) {
    statement(label->getSubStmt());
  } else {
    unsupported(stmt);
  }
}

void Statements::jump(const JumpTarget &target, const Stmt *stmt, const char *keyword) {
  if (!target.label)
    refuse(Reason::ControlFlow, stmt, std::string("a '") + keyword + "' leaves the loop");
  flow.destroyDownTo(target.liveObjects);
  emit(ir::Exit{target.label});
}

/// The statements before a label stand in a scope, which a jump to the label leaves.
void Statements::sequence(ArrayRef<const Stmt *> statements, const ir::Expr &selector,
                          const SwitchStmt *owner) {
  std::size_t last = statements.size();
  while (last > 0 && !labelledBy(statements[last - 1]))
    --last;
  if (last == 0) {
    if (owner)
      dispatch(owner, selector);
    for (const Stmt *stmt : statements)
      statement(stmt);
    return;
  }
  const JumpTarget target{ir::makeLabel("label"), flow.liveCount()};
  const Stmt *stmt = statements[last - 1];
  std::vector<const Stmt *> labels;
  for (; labelledBy(stmt); stmt = labelledBy(stmt)) {
    if (isa<SwitchCase>(stmt) && !owner)
      refuse(Reason::ControlFlow, stmt, "a 'case' jumps into a block");
    labels.push_back(stmt);
    frame().labels[stmt] = target;
  }
  emitter.scope(target.label, [&] { sequence(statements.take_front(last - 1), selector, owner); });
  for (const Stmt *label : labels)
    frame().labels.erase(label);
  statement(stmt);
  sequence(statements.drop_front(last));
}

void Statements::dispatch(const SwitchStmt *stmt, const ir::Expr &selector) {
  std::vector<const SwitchCase *> cases;
  for (const SwitchCase *next = stmt->getSwitchCaseList(); next; next = next->getNextSwitchCase())
    cases.push_back(next);
  JumpTarget otherwise = frame().onBreak;
  for (const SwitchCase *label : llvm::reverse(cases)) {
    const JumpTarget target = frame().labels.lookup(label);
    if (!target.label)
      refuse(Reason::ControlFlow, label, "a 'case' jumps into a block");
    const auto *valued = dyn_cast<CaseStmt>(label);
    if (!valued) {
      otherwise = target;
      continue;
    }
    const auto bound = [&](const Expr *expr) {
      return ir::cast(selector.type(), scalars.value(expr));
    };
    const ir::Expr matches = valued->getRHS()
                                 ? ir::both(ir::atMost(bound(valued->getLHS()), selector),
                                            ir::atMost(selector, bound(valued->getRHS())))
                                 : ir::equal(selector, bound(valued->getLHS()));
    flow.branch(matches, [&] { emit(ir::Exit{target.label}); }, [] {});
  }
  emit(ir::Exit{otherwise.label});
}

void Statements::switchStatement(const SwitchStmt *stmt) {
  statement(stmt->getInit());
  declare(stmt->getConditionVariable());
  ir::Expr selector;
  flow.withLifetimes([&] { selector = emitter.snapshot(scalars.value(stmt->getCond())); });
  const auto *block = dyn_cast<CompoundStmt>(stmt->getBody());
  std::vector<const Stmt *> statements = {stmt->getBody()};
  if (block)
    statements.assign(block->body_begin(), block->body_end());
  const llvm::SaveAndRestore onBreak(frame().onBreak,
                                     JumpTarget{ir::makeLabel("switch"), flow.liveCount()});
  emitter.scope(frame().onBreak.label,
                [&] { flow.withLifetimes([&] { sequence(statements, selector, stmt); }); });
}

void Statements::ifStatement(const IfStmt *stmt) {
  if (stmt->isConsteval()) {
    ordering.assumeRunTime(stmt);
    return statement(stmt->isNegatedConsteval() ? stmt->getThen() : stmt->getElse());
  }
  statement(stmt->getInit());
  declare(stmt->getConditionVariable());
  if (const std::optional<const Stmt *> taken = stmt->getNondiscardedCase(unit.context))
    return statement(*taken);
  const auto arm = [&](const Stmt *body) { flow.withLifetimes([&] { statement(body); }); };
  flow.branch(
      condition(stmt->getCond()), [&] { arm(stmt->getThen()); }, [&] { arm(stmt->getElse()); });
}

void Statements::loop(const Stmt *stmt) {
  if (unit.pragmas.before(stmt->getBeginLoc(), PragmaKind::Off))
    refuse(Reason::Disabled, stmt, "'#pragma parcc off' asks to leave a loop in it alone");
  ir::LoopSource source{.place = placeOf(stmt)};
  if (const auto id = unit.loopIds.find(stmt); id != unit.loopIds.end()) {
    source.id = id->second;
    source.vouchedFor = unit.loops[id->second].vouchedFor;
    if (unit.disabledLoops.contains(stmt))
      refuse(Reason::Disabled, stmt, "a loop in it is to be left alone");
  }
  const LoopParts parts = partsOf(stmt);
  for (const Stmt *setUp : parts.setUp)
    statement(setUp);

  const llvm::SaveAndRestore onBreak(frame().onBreak,
                                     JumpTarget{ir::makeLabel("break"), flow.liveCount()});
  const auto test = [&] {
    declare(parts.tested);
    if (parts.condition && emitter.isReachable())
      flow.branch(
          ir::negation(condition(parts.condition)), [&] { jump(frame().onBreak, stmt, "break"); },
          [] {});
  };
  const auto iteration = [&] {
    if (!isa<DoStmt>(stmt))
      test();
    const llvm::SaveAndRestore onContinue(frame().onContinue,
                                          JumpTarget{ir::makeLabel("continue"), flow.liveCount()});
    emitter.scope(frame().onContinue.label, [&] {
      flow.withLifetimes([&] {
        declare(parts.element);
        statement(parts.body);
      });
    });
    statement(parts.step);
    if (isa<DoStmt>(stmt))
      test();
  };
  emitter.scope(frame().onBreak.label, [&] {
    ir::Block body = emitter.collectLoopBody([&] { flow.withLifetimes(iteration); });
    if (!body.empty() && body.back().is<ir::Exit>()) // as in `do { ... } while (0)`
      llvm::for_each(body, [&](const ir::Stmt &once) { emit(once); });
    else
      emit(ir::Loop{std::move(body), source});
  });
}

void Statements::declare(const Decl *decl) {
  if (!decl || !emitter.isReachable())
    return;
  if (const auto *alias = dyn_cast<TypedefNameDecl>(decl))
    return memory.bindArrayLengths(alias->getUnderlyingType());
  const auto *var = dyn_cast<VarDecl>(decl);
  if (!var || var->hasExternalStorage())
    return;
  if (var->isStaticLocal()) {
    if (unit.context.getLangOpts().CPlusPlus && var->hasInit() &&
        (!var->hasConstantInitialization() || var->needsDestruction(unit.context)))
      refuse(Reason::SideEffect, nullptr,
             "the static variable '" + var->getName().str() + "' is initialized on first use");
    return;
  }
  if (var->hasAttr<CleanupAttr>())
    refuse(Reason::Construct, nullptr, "the 'cleanup' attribute is not supported");

  const llvm::SaveAndRestore constant(stack.mayRunAtCompileTime,
                                      stack.mayRunAtCompileTime || hasConstantValue(var));
  flow.withExtendedLifetimes([&] { declareVariable(var); });
  if (const auto *parts = dyn_cast<DecompositionDecl>(var))
    for (const BindingDecl *binding : parts->flat_bindings())
      declare(binding->getHoldingVar());
}

void Statements::bindScalar(const VarDecl *var, const ir::Expr &value) {
  const Usage &usage = unit.usageIn(frame().function);
  const std::string name = isInternal(unit, var) ? "" : var->getName().str();
  Location location{var->getType()};
  if (usage.escapes(var) || var->getType().isVolatileQualified()) {
    location = memory.allocate(var->getType(), name);
    memory.write(location, value);
  } else if (usage.isAssigned(var) || (isa<ParmVarDecl>(var) && frame().onTailCall.label)) {
    location.var = ir::makeVar(var->getName().ltrim('_').str(), value.type());
    memory.write(location, value);
  } else {
    location.value = emitter.snapshot(value, name);
  }
  frame().variables[var] = location;
}

void Statements::declareVariable(const VarDecl *var) {
  const QualType type = var->getType();
  const Expr *initializer = var->getInit();
  memory.bindArrayLengths(type);
  if (type->isReferenceType()) {
    const Location referent = lvalues.locate(initializer);
    Location location = memory.at(memory.addressOf(referent), type.getNonReferenceType());
    location.access.unaligned = referent.access.unaligned;
    location.access.anyType = referent.access.anyType;
    frame().variables[var] = location;
  } else if (type->isScalarType() && !type->isAnyComplexType()) {
    // The initializer of a constant is evaluated at compile time, which its code can tell.
    ir::Expr first = initializer ? ir::Expr() : ir::constant(typeOf(type), 0);
    if (!first && var->isUsableInConstantExpressions(unit.context) && var->evaluateValue() &&
        anyNode(initializer, llvm::IsaPred<CallExpr>))
      first = scalars.constantOf(*var->evaluateValue(), type);
    bindScalar(var, first ? first : scalars.value(initializer));
  } else if (!heap.declareWorkPointer(var)) {
    const bool isResult = ordering.isBuiltInResult(var);
    const Location object =
        isResult ? frame().result
                 : memory.allocate(type, isInternal(unit, var) ? "" : var->getName().str());
    frame().variables[var] = object;
    if (initializer)
      objects.initialize(object, initializer);
    if (!isResult && type.isDestructedType())
      flow.extendLifetime(object);
  }
}

} // namespace parcc::frontend
