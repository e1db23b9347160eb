#include "../Premises.h"
#include "Recorder.h"
#include "clang/Basic/TargetInfo.h"

using namespace clang;

namespace parcc::frontend::scopes {
namespace {

/// These touch nothing themselves.
bool isInert(const Stmt *node) {
  return isa<CompoundStmt, NullStmt, IfStmt, ForStmt, WhileStmt, DoStmt, CXXForRangeStmt,
             SwitchStmt, SwitchCase, BreakStmt, ContinueStmt, GotoStmt, LabelStmt, ReturnStmt,
             AttributedStmt, IntegerLiteral, FloatingLiteral, ImaginaryLiteral, CharacterLiteral,
             StringLiteral, CXXBoolLiteralExpr, CXXNullPtrLiteralExpr, GNUNullExpr, PredefinedExpr,
             SourceLocExpr, DeclRefExpr, MemberExpr, ArraySubscriptExpr, ParenExpr,
             ConditionalOperator, CXXThisExpr, ImplicitValueInitExpr, CXXScalarValueInitExpr,
             ExprWithCleanups, CXXStdInitializerListExpr, CXXRewrittenBinaryOperator,
             SubstNonTypeTemplateParmExpr, OffsetOfExpr, LambdaExpr, StmtExpr, CastExpr,
             UnaryOperator, BinaryOperator>(node);
}

Call dissect(const CallExpr *call) {
  const ArrayRef<const Expr *> arguments(call->getArgs(), call->getNumArgs());
  const auto *method = dyn_cast<CXXMethodDecl>(call->getDirectCallee());
  if (const auto *member = dyn_cast<CXXMemberCallExpr>(call))
    return {call, method, member->getImplicitObjectArgument(), arguments};
  if (method && isa<CXXOperatorCallExpr>(call) && !method->isExplicitObjectMemberFunction())
    return {call, method, arguments.front(), arguments.drop_front()};
  return {call, call->getDirectCallee(), nullptr, arguments};
}

bool isVirtual(const CallExpr *call) {
  const auto *method = dyn_cast<CXXMethodDecl>(call->getDirectCallee());
  return method && method->isVirtual();
}

class Walker : public Recorder {
public:
  using Recorder::Recorder;

  bool hasHiddenOwner = false; ///< a temporary that has no text here

  /// The lengths of variable-length arrays are evaluated within the type.
  void visitLengths(const Stmt *node, QualType type) {
    while (!type.isNull() && type->isVariablyModifiedType()) {
      const ArrayType *array = unit.context.getAsArrayType(type);
      if (const auto *variable = dyn_cast_or_null<VariableArrayType>(array))
        visitElsewhere(node, variable->getSizeExpr());
      type = array ? array->getElementType() : type->getPointeeType();
    }
  }

  void visit(const Stmt *node) {
    if (!node || isUnevaluated(node))
      return;
    if (analysis.nests.contains(node)) {
      if (guarding && isa<Expr>(node))
        return touches.moves.push_back(cast<Expr>(node));
      return refuse(node, Use::Write, "it has a nest that is in no data scope");
    }
    if (const auto *expr = dyn_cast<Expr>(node);
        expr && (expr->getType()->isAtomicType() ||
                 (expr->isGLValue() && expr->getType().isVolatileQualified())))
      return refuse(node, Use::Write, "it may synchronize with other threads");
    user = node;
    if (const auto *declarations = dyn_cast<DeclStmt>(node))
      llvm::for_each(declarations->decls(),
                     [&](const Decl *decl) { visitDeclaration(node, decl); });
    else if (const auto *call = dyn_cast<CallExpr>(node))
      visitCall(call);
    else if (const auto *made = dyn_cast<CXXConstructExpr>(node))
      visitCallee({made, made->getConstructor(), nullptr, {made->getArgs(), made->getNumArgs()}});
    else
      visitOther(node);
    if (const auto *conversion = dyn_cast<ExplicitCastExpr>(node))
      visitLengths(node, conversion->getTypeAsWritten());
    // A capture by copy is only a name, around which nothing can stand.
    if (const auto *lambda = dyn_cast<LambdaExpr>(node))
      for (const Expr *capture : lambda->capture_inits())
        visitElsewhere(node, capture);
    else
      for (const Stmt *child : node->children())
        visit(child);
  }

private:
  llvm::DenseSet<const Expr *> materialized;

  void visitDeclaration(const Stmt *node, const Decl *decl) {
    const auto *var = dyn_cast<VarDecl>(decl);
    if (const auto *alias = dyn_cast<TypedefNameDecl>(decl); alias || var)
      visitLengths(node, var ? var->getType() : alias->getUnderlyingType());
    if (var && var->hasLocalStorage() &&
        (var->hasAttr<CleanupAttr>() || analysis.hasOpaqueDestructor(var->getType())))
      refuse(node, Use::Write,
             "what the end of '" + var->getNameAsString() + "' touches is not known");
    // A number leads other threads to no memory.
    if (isInitializedOnce(unit, decl) && !var->getType()->isArithmeticType())
      refuse(node, Use::Write, "it may synchronize with other threads");
    if (const auto *tuple = dyn_cast<DecompositionDecl>(decl))
      for (const BindingDecl *binding : tuple->bindings())
        if (const VarDecl *holder = binding->getHoldingVar())
          visit(holder->getInit());
  }

  /// Its text stands elsewhere, where no guard can go.
  void visitElsewhere(const Stmt *node, const Expr *code) {
    if (!code || code->isEvaluatable(unit.context))
      return;
    hasHiddenOwner |= anyNode(code, [&](const Stmt *part) {
      const auto *made = dyn_cast<MaterializeTemporaryExpr>(part);
      return made && mayOwnData(made->getType());
    });
    const Touches found = findTouches(analysis, function, code);
    const bool isRead =
        !found.unbounded.writes &&
        llvm::all_of(found.objects, [](const Touch &each) { return each.use == Use::Read; });
    if (found.unbounded || !found.objects.empty() || !found.substituted.empty())
      refuse(node, isRead && found.substituted.empty() ? Use::Read : Use::Write,
             "no guard can stand in a default value, a capture or a type");
  }

  void visitOther(const Stmt *node) {
    const auto *conversion = dyn_cast<CastExpr>(node);
    const auto *unary = dyn_cast<UnaryOperator>(node);
    const auto *binary = dyn_cast<BinaryOperator>(node);
    if (conversion && llvm::is_contained({CK_LValueToRValue, CK_LValueToRValueBitCast},
                                         conversion->getCastKind()))
      touch(conversion->getSubExpr(), Use::Read);
    else if (unary && unary->isIncrementDecrementOp())
      touch(unary->getSubExpr(), Use::Write);
    else if (binary && binary->isAssignmentOp())
      touch(binary->getLHS(), Use::Write);
    else if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(node))
      visitElsewhere(node, argument->getExpr());
    else if (const auto *initializer = dyn_cast<CXXDefaultInitExpr>(node))
      visitElsewhere(node, initializer->getExpr());
    else if (const auto *list = dyn_cast<InitListExpr>(node))
      visitElsewhere(node, list->getArrayFiller());
    else if (const auto *made = dyn_cast<MaterializeTemporaryExpr>(node))
      visitTemporary(made);
    else if (const auto *bound = dyn_cast<CXXBindTemporaryExpr>(node)) {
      if (analysis.hasOpaqueDestructor(bound->getType()))
        refuse(node, Use::Write, "what the end of a temporary touches is not known");
    } else if (const auto *made = dyn_cast<CXXNewExpr>(node)) {
      if (!isAllocator(made->getOperatorNew()))
        refuse(node, Use::Write, "it makes an object in memory of its own choice");
    } else if (const auto *deletion = dyn_cast<CXXDeleteExpr>(node)) {
      if (guarding && onlyFrees(deletion))
        touches.deletions.push_back(deletion);
      else
        refuse(node, Use::Write, "the size of what it deletes is not known");
    } else if (const auto *literal = dyn_cast<CompoundLiteralExpr>(node)) {
      if (isLarge(unit, literal->getType()))
        refuse(node, Use::Write, "it makes a large object without a name");
    } else if (!isInert(node) || (guarding && isa<StmtExpr>(node) &&
                                  anyNode(node, llvm::IsaPred<DeclStmt, ReturnStmt>))) {
      refuse(node, Use::Write, isa<CXXThrowExpr>(node) ? "" : "what it touches is not known");
    }
  }

  /// Whether the pointer is the start of a block of the usual allocator, and no destructor runs.
  bool onlyFrees(const CXXDeleteExpr *deletion) const {
    const QualType type = deletion->getDestroyedType();
    const FunctionDecl *release = deletion->getOperatorDelete();
    return !type.isNull() && !type->isIncompleteType() && !type.isDestructedType() && release &&
           release->isReplaceableGlobalAllocationFunction() &&
           unit.context.getTypeAlign(type) <= unit.context.getTargetInfo().getNewAlign() &&
           deletion->getArgument()->IgnoreUnlessSpelledInSource()->getType()->isPointerType();
  }

  bool mayOwnData(QualType type) const {
    return isLarge(unit, type) ||
           (type.isDestructedType() && layoutOf(unit, type, analysis.fields) != "");
  }

  void visitTemporary(const MaterializeTemporaryExpr *made) {
    const Expr *value = withoutImplicit(made);
    materialized.insert(value);
    if (guarding && !made->getExtendingDecl() && value != guarding->sink &&
        mayOwnData(made->getType()))
      touches.temporaries.push_back(made);
  }

  void visitCall(const CallExpr *call) {
    if (!call->getDirectCallee() || isVirtual(call))
      return refuse(call, Use::Write, "which function it calls is not known");
    const Guarding::Callee kind = guarding ? guarding->classify(call) : Guarding::Callee::Unguarded;
    if (kind == Guarding::Callee::Unguarded)
      return visitCallee(dissect(call));
    touches.guardedCalls.push_back(call);
    if (kind == Guarding::Callee::MovesData)
      touches.moves.push_back(call);
    // Its result may be on the GPU, and needs a guard where its life ends.
    if (call->isPRValue() && call->getType().isDestructedType() && call != guarding->sink &&
        !materialized.contains(call))
      refuse(call, Use::Write, "its result is handed on without a name");
  }

  void visitCallee(const Call &call) {
    if (!isUsersCode(unit, call.callee))
      return recordLibraryCall(*this, call);
    const auto *plain = dyn_cast<CallExpr>(call.expr);
    const FunctionDecl *definition =
        plain ? definitionOf(unit, plain) : call.callee->getDefinition();
    if (!definition)
      return call.callee->hasAttr<ConstAttr>() ? void() : refuseCall(call, Use::Write);
    const Summary &summary = rely(call, definition);
    // After a swap, one parameter's buffer may be reached through another.
    const auto reaches = llvm::make_second_range(summary.parameters);
    const bool maySwap =
        isWatched(call) && llvm::none_of(reaches, std::mem_fn(&Summary::Reach::hasBuffers));
    const auto touchThrough = [&](const ParmVarDecl *parameter, const Expr *argument) {
      const auto found = summary.parameters.find(parameter);
      if (found == summary.parameters.end() || !argument)
        return;
      const auto [use, hasBuffers] = found->second;
      const bool settles = use == Use::Swap && !maySwap;
      touch(argument, settles ? Use::Write : use, settles || hasBuffers);
    };
    for (const auto &[parameter, argument] : llvm::zip(definition->parameters(), call.arguments))
      touchThrough(parameter, argument);
    touchThrough(nullptr, call.object);
  }
};

} // namespace

void Unbounded::add(Use use, const Note &cause) {
  if (std::optional<Note> &first = use == Use::Read ? reads : writes; !first)
    first = cause;
}

Root rootOf(const Unit &unit, const FunctionDecl *function, const Touch &touch) {
  if (!touch.object->isPRValue() || !touch.object->getType()->isPointerType())
    return rootOf(unit, function, touch.object);
  const bool isThis = isa<CXXThisExpr>(touch.object->IgnoreParenImpCasts());
  return {isThis && !isLambdaCallOperator(function) ? Root::Kind::This : Root::Kind::Unknown};
}

Touches findTouches(Analysis &analysis, const FunctionDecl *function, const Stmt *code,
                    const Guarding *guarding) {
  Walker walker(analysis, function, guarding);
  walker.visit(code);
  Touches &touches = walker.touches;
  // Only such code can put a temporary on the GPU, or give it a buffer that is there.
  const bool isGuarded = !touches.moves.empty() || !touches.guardedCalls.empty();
  if (!isGuarded)
    touches.temporaries.clear();
  else if (walker.hasHiddenOwner)
    touches.unbounded.add(Use::Write, {analysis.unit.placeOf(code->getBeginLoc()),
                                       "a default argument makes a temporary"});
  std::erase_if(touches.objects, [&](const Touch &touch) {
    const Root root = rootOf(analysis.unit, function, touch);
    return (touch.layout.empty() && isAlwaysOnHost(analysis.unit, root, touch.object->getType())) ||
           (root.kind == Root::Kind::Temporary && !isGuarded);
  });
  return touches;
}

Unbounded findTouchesOfParameters(Analysis &analysis, const FunctionDecl *function) {
  Walker walker(analysis, function, nullptr);
  for (const ParmVarDecl *parameter : function->parameters())
    walker.visitLengths(function->getBody(), parameter->getOriginalType());
  return walker.touches.unbounded;
}

bool isInitializedOnce(const Unit &unit, const Decl *decl) {
  const auto *var = dyn_cast<VarDecl>(decl);
  return var && unit.context.getLangOpts().CPlusPlus && var->isStaticLocal() &&
         !var->getTLSKind() && var->hasInit() && !var->hasConstantInitialization() &&
         !var->getInit()->isConstantInitializer(unit.context, var->getType()->isReferenceType());
}

const FunctionDecl *definitionOf(const Unit &unit, const CallExpr *call) {
  const FunctionDecl *callee = call->getDirectCallee();
  const FunctionDecl *definition = callee && !isVirtual(call) ? callee->getDefinition() : nullptr;
  return definition && definition->getBody() && !definition->isWeak() &&
                 !(allowsInterposition(unit) && isInterposable(definition))
             ? definition
             : nullptr;
}

} // namespace parcc::frontend::scopes
