#include "../Premises.h"
#include "Evaluator.h"
#include "OtherFiles.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace parcc::frontend {
namespace {

constexpr std::size_t deepestInlining = 64;

bool isScalar(QualType type) { return type->isScalarType() && !type->isAnyComplexType(); }

const CallExpr *asCallOf(const Expr *expr, const FunctionDecl *function) {
  const auto *call = dyn_cast<CallExpr>(expr->IgnoreParens());
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->getCanonicalDecl() == function->getCanonicalDecl() ? call : nullptr;
}

bool endsInCallOf(const Expr *expr, const FunctionDecl *function) {
  if (const auto *choice = dyn_cast<ConditionalOperator>(expr->IgnoreParens()))
    return endsInCallOf(choice->getTrueExpr(), function) ||
           endsInCallOf(choice->getFalseExpr(), function);
  return asCallOf(expr, function);
}

/// Whether the function returns calls of itself that can start its body again instead.
bool isTailRecursive(const FunctionDecl *function, const Usage &usage) {
  const auto isPlain = [&](const ParmVarDecl *parameter) {
    return isScalar(parameter->getType()) && !usage.escapes(parameter) &&
           !parameter->getType()->isVariablyModifiedType();
  };
  if (function->isCXXInstanceMember() || !isScalar(function->getReturnType()) ||
      !llvm::all_of(function->parameters(), isPlain))
    return false;
  bool recurs = false, hasStorage = false;
  forEachNode(function->getBody(), [&](const Stmt *node) {
    const auto *result = dyn_cast<ReturnStmt>(node);
    recurs |= result && result->getRetValue() && endsInCallOf(result->getRetValue(), function);
    // These must outlast the call.
    hasStorage |= isa<CompoundLiteralExpr, MaterializeTemporaryExpr, CXXBindTemporaryExpr>(node);
    if (const auto *declaration = dyn_cast<DeclStmt>(node))
      for (const Decl *decl : declaration->decls())
        if (const auto *var = dyn_cast<VarDecl>(decl); var && var->hasLocalStorage())
          hasStorage |= usage.escapes(var) || !isScalar(var->getType());
  });
  return recurs && !hasStorage;
}

std::string quoted(const FunctionDecl *function) {
  return "'" + function->getQualifiedNameAsString() + "'";
}

/// What is wrong with a function that has no body.
const char *describeOpaque(const Unit &unit, const FunctionDecl *function) {
  if (unit.isUsers(function->getLocation()))
    return ", whose effects are unknown";
  const std::string name = function->getQualifiedNameAsString();
  const auto holds = [&](StringRef part) { return StringRef(name).contains(part); };
  const auto isAmong = [&](std::initializer_list<StringRef> parts) {
    return llvm::any_of(parts, holds);
  };
  if (isAmong({"ostream", "putc", "puts", "fwrite"}) || name == "printf" || name == "fprintf")
    return ", whose output must keep its order";
  if (isAmong({"istream", "getc", "fgets", "fread"}) || name == "scanf" || name == "fscanf")
    return ", which reads its input in order";
  if (name == "rand" || name == "random" || holds("rand48"))
    return ", whose every result depends on the call before";
  if (isAmong({"_Rb_tree_", "_List_node_base"}))
    return ", which follows the links of a map, a set or a list";
  return ", whose effects are unknown";
}

} // namespace

const FunctionDecl *Inliner::definitionOf(const FunctionDecl *callee, const Expr *site) {
  const StringRef name = identifierOf(callee);
  if (isAllocator(callee) || name.starts_with("__builtin_operator_"))
    refuse(Reason::SideEffect, site, "it allocates or frees memory");
  if (name == "__errno_location")
    refuse(Reason::SideEffect, site, "it uses errno");
  if (name.starts_with("__sync_") || name.starts_with("__atomic_"))
    refuse(Reason::SideEffect, site, "it uses an atomic operation");
  const FunctionDecl *definition = nullptr;
  if (!callee->getBody(definition) || definition->isWeak()) {
    refuse(Reason::Call, site, "it calls " + quoted(callee) + describeOpaque(unit, callee));
  }
  if (allowsInterposition(unit) && isInterposable(definition))
    refuse(Reason::Call, site,
           "it calls " + quoted(callee) +
               ", which a program may replace in a shared library; make "
               "it static or hidden, or add -fno-semantic-interposition");
  // The body that Clang has for these is not the one that runs.
  const auto *method = dyn_cast<CXXMethodDecl>(definition);
  if ((definition->isMultiVersion() && !definition->isTargetClonesMultiVersion()) ||
      (method && method->isLambdaStaticInvoker()))
    refuse(Reason::Call, site, "it calls a function through a pointer");
  if (method && method->isDefaulted() && method->getParent()->isUnion() &&
      method->getNumParams() > 0)
    refuse(Reason::Construct, site, "it calls " + quoted(callee) + ", which copies a union");
  if (method && method->isExplicitObjectMemberFunction() && method->getParent()->isLambda() &&
      method->getParent()->capture_size() > 0)
    refuse(Reason::Construct, site,
           "it calls a lambda that has both captures and a 'this' parameter");
  if (definition->isVariadic())
    refuse(Reason::Call, site, "it calls " + quoted(callee) + ", which is variadic");
  if (llvm::any_of(llvm::drop_begin(stack.frames),
                   [&](const Frame &f) { return f.function == definition; }) &&
      (unit.isUsers(definition->getLocation()) || stack.frames.size() > deepestInlining / 2))
    refuse(Reason::Call, site, quoted(callee) + " is recursive");
  if (stack.frames.size() > deepestInlining)
    refuse(Reason::Limit, site,
           "its calls are nested more than " + std::to_string(deepestInlining) + " deep");
  return definition;
}

const FunctionDecl *Inliner::calleeOf(const CallExpr *expr) {
  if (const FunctionDecl *direct = expr->getDirectCallee())
    return direct;
  const Expr *callee = expr->getCallee();
  const ir::Expr pointer = callee->getType()->isPointerType() ? scalars.value(callee) : ir::Expr();
  if (!pointer || !pointer.is(ir::Op::Symbol))
    refuse(Reason::Call, expr, "it calls a function through a pointer");
  return lvalues.functionAt(pointer);
}

/// A scalar comes back as a value; a reference or an object as memory.
Location Inliner::evaluateArgument(const ParmVarDecl *parameter, const Expr *argument) {
  const QualType type = parameter->getType();
  if (type->isReferenceType()) {
    const Location referent = lvalues.locate(argument);
    return {.type = type.getNonReferenceType(),
            .address = memory.addressOf(referent),
            .access = referent.access};
  }
  if (isScalar(type))
    return {.type = type, .value = ir::cast(typeOf(type), scalars.value(argument))};
  const Location object = memory.allocate(
      type, unit.isUsers(parameter->getLocation()) ? parameter->getName().str() : "");
  objects.initialize(object, argument);
  flow.keepAlive(object);
  return object;
}

/// `object` evaluates what a member function is called on.
std::vector<Location> Inliner::evaluateArguments(const FunctionDecl *callee,
                                                 ArrayRef<const Expr *> arguments, Action object,
                                                 bool isInOrder) {
  if (arguments.size() != callee->getNumParams())
    refuse(Reason::Call, nullptr, "the arguments of " + quoted(callee) + " do not match it");
  std::vector<Location> results;
  const auto operand = [&](std::size_t index) {
    if (index == 0)
      object();
    else
      results.push_back(evaluateArgument(callee->getParamDecl(index - 1), arguments[index - 1]));
  };
  if (isInOrder || arguments.empty())
    llvm::for_each(llvm::seq(arguments.size() + 1), operand);
  else
    ordering.inAnyOrder(arguments.back(), "the arguments of " + quoted(callee),
                        arguments.size() + 1, operand);
  return results;
}

/// The value of a scalar, or the address of a reference's referent. Objects are built in `target`.
ir::Expr Inliner::call(const CallExpr *expr, const Location *target) {
  const llvm::SaveAndRestore<const Stmt *> place(
      stack.current, stack.isWritten(expr->getExprLoc()) ? expr : stack.current);
  if (isa<CXXPseudoDestructorExpr>(expr->getCallee()->IgnoreParens()))
    return {};
  if (executor.failsIfReached(expr))
    return expr->getType()->isVoidType() || target
               ? ir::Expr()
               : ir::constant(expr->isGLValue() ? ir::Type::Ptr : typeOf(expr->getType()), 0);
  const FunctionDecl *callee = calleeOf(expr);
  if (const std::optional<ir::Expr> result = builtins.libraryCall(expr, callee))
    return *result;
  if (callee->isConstexpr() && expr->getNumArgs() == 0 && !callee->isCXXInstanceMember() &&
      !unit.isUsers(callee->getLocation()) && !expr->isGLValue())
    if (const ir::Expr known = scalars.fold(expr))
      return known;

  ArrayRef<const Expr *> arguments(expr->getArgs(), expr->getNumArgs());
  const auto *method = dyn_cast<CXXMethodDecl>(callee);
  const auto *operation = dyn_cast<CXXOperatorCallExpr>(expr);
  const auto *member = dyn_cast<MemberExpr>(expr->getCallee()->IgnoreParenImpCasts());
  const Expr *objectExpr = member ? member->getBase() : nullptr;
  if (operation && method && !method->isExplicitObjectMemberFunction())
    objectExpr = arguments.consume_front();
  const bool assigns = operation && operation->isAssignmentOp();
  if (method && method->isVirtual() && !(member && member->hasQualifier())) {
    const CXXMethodDecl *known = method->getDevirtualizedMethod(objectExpr, false);
    if (!known || known->getCanonicalDecl() != method->getCanonicalDecl())
      refuse(Reason::Call, expr, "it calls " + quoted(callee) + ", which is virtual");
  }
  const auto locateObject = [&]() -> Location {
    if (!objectExpr)
      return {};
    const QualType type = objectExpr->getType();
    return type->isPointerType() ? memory.at(scalars.value(objectExpr), type->getPointeeType())
                                 : lvalues.locate(objectExpr);
  };

  if (isa<CXXDestructorDecl>(callee) && !isStandard(frame().function))
    refuse(Reason::SideEffect, expr, "it calls a destructor by hand");
  if (isa<CXXDestructorDecl>(callee))
    return objects.destroy(locateObject()), ir::Expr();
  if (method && method->isTrivial() &&
      (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator())) {
    Location source, object;
    ordering.inAnyOrder(
        expr, [&] { source = lvalues.locate(arguments.front()); },
        [&] { object = locateObject(); });
    objects.copy(object, source);
    return object.address;
  }
  // As in `std::sort`, whose recursion a range of a few elements never reaches.
  if (isStandard(callee) && callee->getReturnType()->isVoidType() && stack.frames.size() > 1 &&
      frame().function->getCanonicalDecl() == callee->getCanonicalDecl()) {
    emit(ir::Require{ir::boolean(false), placeOf(expr), quoted(callee) + " does not call itself"});
    return {};
  }
  const std::optional<ForeignFunction> foreign = findInOtherFiles(unit, callee);
  const FunctionDecl *definition = foreign ? callee : definitionOf(callee, expr);
  Location object;
  const std::vector<Location> values =
      evaluateArguments(definition, arguments, [&] { object = locateObject(); });
  if (assigns && method && method->isCopyAssignmentOperator() &&
      heap.assignWorkVector(object, values.front()))
    return object.address;
  const ir::Expr self = object.address ? memory.addressOf(object) : ir::Expr();
  return foreign ? inlineForeignCall(*foreign, self, values, target)
                 : inlineCall(definition, expr, self, values, target);
}

ir::Expr Inliner::inlineForeignCall(const ForeignFunction &function, const ir::Expr &object,
                                    const std::vector<Location> &arguments,
                                    const Location *target) {
  // What it does with a pointer is not noted here, so it may reach beyond any member.
  std::vector<ir::Expr> passed = {object};
  for (const Location &argument : arguments)
    passed.push_back(argument.value ? argument.value : argument.address);
  for (const ir::Expr &value : passed)
    if (value && value.is(ir::Op::Symbol))
      refuse(Reason::Call, nullptr, "it calls a function through a pointer");
    else if (value && value.type() == ir::Type::Ptr)
      inputs.noteReachBeyond(value, INT64_MAX);
  const ForeignCall call = evaluateInOtherFile(unit, ordering, function, object, arguments, target);
  for (const ir::Stmt &stmt : call.storage)
    emitter.reserve(*stmt.as<ir::Allocate>());
  for (const ir::Stmt &stmt : call.code)
    emit(stmt);
  memory.notePossibleWrite();
  evaluation.foreignPremises.push_back(call.premises);
  return call.result;
}

void Inliner::bindParameters(ArrayRef<Location> arguments) {
  for (const auto &[parameter, argument] : llvm::zip(frame().function->parameters(), arguments)) {
    memory.bindArrayLengths(parameter->getOriginalType());
    if (argument.value)
      executor.bindScalar(parameter, argument.value);
    else
      frame().variables[parameter] = argument;
  }
}

ir::Expr Inliner::inlineCall(const FunctionDecl *callee, const Expr *site, const ir::Expr &object,
                             ArrayRef<Location> arguments, const Location *target) {
  const FunctionDecl *function = definitionOf(callee, site);
  evaluation.inlined.insert(function);
  const QualType type = function->getReturnType();
  Frame entered{function, site, object};
  entered.onReturn = {ir::makeLabel(identifierOf(function).str()), flow.liveCount()};
  if (isTailRecursive(function, unit.usageIn(function)))
    entered.onTailCall = {ir::makeLabel("again"), flow.liveCount()};
  if (type->isReferenceType() || isScalar(type))
    entered.result = {.type = type, .var = ir::makeVar("", typeOf(type))};
  else if (!type->isVoidType())
    entered.result = target ? *target : (unsupported(site), Location());

  const llvm::SaveAndRestore outsideInitializer(stack.initializedObject, {});
  const llvm::SaveAndRestore immediate(
      stack.mayRunAtCompileTime, stack.mayRunAtCompileTime || function->isImmediateFunction());
  stack.frames.push_back(std::move(entered));
  bindParameters(arguments);
  const ir::Block body =
      emitter.collect([&] { emitter.scope(frame().onReturn.label, [&] { runBody(); }); });
  const Frame left = std::move(frame());
  stack.frames.pop_back();

  // A value that is returned from the end of the body needs no variable to wait in.
  const ir::Var &result = left.result.var;
  const auto setsResult = [&](const ir::Stmt &stmt) { return ir::targetOf(stmt) == result; };
  const bool isDirect = result && left.returned.size() == 1 && llvm::any_of(body, setsResult);
  if (result && !isDirect)
    emit(ir::Assign{result, ir::constant(result->type, 0)});
  for (const ir::Stmt &stmt : body)
    if (!(isDirect && setsResult(stmt)))
      emitter.replay(stmt);
  return isDirect ? left.returned.front() : result ? ir::Expr(result) : ir::Expr();
}

void Inliner::runBody() {
  const FunctionDecl *function = frame().function;
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
    objects.initializeMembers(constructor);
  if (builtins.runAsPlainSearch(function))
    return;
  if (!frame().onTailCall.label)
    return executor.statement(function->getBody());
  emit(ir::Loop{emitter.collectLoopBody([&] {
                  emitter.scope(frame().onTailCall.label, [&] {
                    executor.statement(function->getBody());
                    emit(ir::Exit{frame().onReturn.label});
                  });
                }),
                ir::LoopSource{.place = placeOf(nullptr)}});
}

void Inliner::returnStatement(const ReturnStmt *stmt) {
  const VarDecl *inPlace = stmt->getNRVOCandidate();
  if (stack.frames.size() == 1 || !stmt->getRetValue() ||
      (inPlace && inPlace->isNRVOVariable() && frame().result.address))
    return executor.jump(frame().onReturn, stmt, "return");
  ordering.refuseIfOnlyGccElides(stmt);
  returnValue(stmt->getRetValue(), stmt);
}

void Inliner::returnValue(const Expr *expr, const Stmt *stmt) {
  const FunctionDecl *function = frame().function;
  if (frame().onTailCall.label && endsInCallOf(expr, function)) {
    if (const auto *choice = dyn_cast<ConditionalOperator>(expr->IgnoreParens()))
      return flow.branch(
          executor.condition(choice->getCond()), [&] { returnValue(choice->getTrueExpr(), stmt); },
          [&] { returnValue(choice->getFalseExpr(), stmt); });
    const CallExpr *again = asCallOf(expr, function);
    const std::vector<Location> arguments =
        evaluateArguments(function, {again->getArgs(), again->getNumArgs()});
    for (const auto &[parameter, argument] : llvm::zip(function->parameters(), arguments))
      memory.write(frame().variables.lookup(parameter), argument.value);
    return executor.jump(frame().onTailCall, stmt, "return");
  }
  flow.withLifetimes([&] {
    const Location result = frame().result;
    if (result.address)
      return objects.initialize(result, expr);
    if (!result.var)
      return scalars.discard(expr);
    const ir::Expr returned = result.type->isReferenceType()
                                  ? memory.addressOf(lvalues.locate(expr))
                                  : ir::cast(result.var->type, scalars.value(expr));
    frame().returned.push_back(returned);
    emit(ir::Assign{result.var, returned});
  });
  executor.jump(frame().onReturn, stmt, "return");
}

} // namespace parcc::frontend
