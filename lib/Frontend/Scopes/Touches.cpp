#include "Touches.h"
#include "../Premises.h"
#include "llvm/Support/Regex.h"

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

/// Whether `printf` may store through an argument.
bool mayCountCharacters(const CallExpr *call) {
  static const llvm::Regex conversion("(^|[^%])(%%)*%[-+ #0-9.*$hlzjt]*n");
  const unsigned fixed = call->getDirectCallee()->getNumParams();
  const auto *format =
      fixed == 0 ? nullptr
                 : dyn_cast<StringLiteral>(call->getArg(fixed - 1)->IgnoreParenImpCasts());
  return !format || !format->isOrdinary() || conversion.match(format->getString());
}

/// A stream of any other class may have a buffer of the user's.
bool isPlainStream(const Expr *stream) {
  stream = stream->IgnoreParenImpCasts();
  if (const auto *output = dyn_cast<CXXOperatorCallExpr>(stream))
    return output->getOperator() == OO_LessLess && isStandard(output->getCalleeDecl());
  const auto *name = dyn_cast<DeclRefExpr>(stream);
  return (name && isStandard(name->getDecl())) ||
         llvm::is_contained({"basic_ofstream", "basic_ostringstream"},
                            standardNameOf(stream->getType()));
}

/// A call, with the object of a member function apart from the other arguments.
struct Call {
  const Expr *expr;
  const FunctionDecl *callee;
  const Expr *object; ///< null for a constructor too, whose object is new
  ArrayRef<const Expr *> arguments;

  QualType typeOfParameter(std::size_t index) const {
    return index < callee->getNumParams() ? callee->getParamDecl(index)->getType()
                                          : arguments[index]->getType();
  }
};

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

class Walker {
public:
  Walker(Analysis &analysis, const FunctionDecl *function, const Guarding *guarding)
      : analysis(analysis), unit(analysis.unit), function(function), guarding(guarding) {}

  Touches touches;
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
  Analysis &analysis;
  const Unit &unit;
  const FunctionDecl *function;
  const Guarding *guarding;
  const Stmt *user = nullptr;
  llvm::DenseSet<const Expr *> materialized;

  void refuse(const Stmt *node, Use use, const std::string &why) {
    touches.unbounded.add(use, {unit.placeOf(node->getBeginLoc()), why});
  }

  void refuseCall(const Call &call, Use use) {
    if (call.callee->isNoReturn())
      return refuse(call.expr, use, "");
    refuse(call.expr, use,
           "what '" + call.callee->getNameAsString() +
               (use == Use::Read ? "' reads" : "' touches") + " is not known");
  }

  void touch(const Expr *object, Use use, bool withBuffers = false) {
    const QualType type = object->isPRValue() && object->getType()->isPointerType()
                              ? object->getType()->getPointeeType()
                              : object->getType();
    const std::optional<std::string> layout =
        withBuffers ? layoutOf(unit, type, analysis.fields) : "";
    if (layout)
      touches.objects.push_back({object, use, *layout, user});
    else
      refuse(object, use == Use::Read ? use : Use::Write,
             "the memory that '" + unit.textOf(object) + "' leads to is not known");
  }

  void visitDeclaration(const Stmt *node, const Decl *decl) {
    const auto *var = dyn_cast<VarDecl>(decl);
    if (const auto *alias = dyn_cast<TypedefNameDecl>(decl); alias || var)
      visitLengths(node, var ? var->getType() : alias->getUnderlyingType());
    if (var && var->hasLocalStorage() &&
        (var->hasAttr<CleanupAttr>() || analysis.hasOpaqueDestructor(var->getType())))
      refuse(node, Use::Write,
             "what the end of '" + var->getNameAsString() + "' touches is not known");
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
    } else if (const auto *literal = dyn_cast<CompoundLiteralExpr>(node)) {
      if (isLarge(unit, literal->getType()))
        refuse(node, Use::Write, "it makes a large object without a name");
    } else if (!isInert(node) || (guarding && isa<StmtExpr>(node) &&
                                  anyNode(node, llvm::IsaPred<DeclStmt, ReturnStmt>))) {
      refuse(node, Use::Write,
             isa<CXXDeleteExpr>(node)  ? "the size of what it deletes is not known"
             : isa<CXXThrowExpr>(node) ? ""
                                       : "what it touches is not known");
    }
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
      return visitLibraryCall(call);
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

  const Summary &rely(const Call &call, const FunctionDecl *definition) {
    analysis.reliances[function].insert(definition);
    const Summary &summary = analysis.summaryOf(definition);
    if (summary.unbounded)
      refuseCall(call, summary.unbounded.writes ? Use::Write : Use::Read);
    return summary;
  }

  void visitLibraryCall(const Call &call) {
    const LibraryCall &known = analysis.library.describe(call.callee);
    const auto *method = dyn_cast<CXXMethodDecl>(call.callee);
    const Use ofObject = method && method->isConst() ? Use::Read : Use::Write;
    // A trivial copy leaves the pointers in an object alone.
    switch (call.callee->isTrivial() ? Behaviour::Steps : known.behaviour) {
    case Behaviour::Unknown:
      return refuseCall(call, Use::Write);
    case Behaviour::Nothing:
      return;
    case Behaviour::Inspects:
      return touchHandles(call, Use::Read, Use::Read);
    case Behaviour::Steps:
      return touchHandles(call, ofObject, Use::Read);
    case Behaviour::Swaps:
      return visitSwap(call);
    case Behaviour::Substituted:
      return visitSubstituted(call);
    case Behaviour::Streams:
      return visitOutput(call);
    case Behaviour::Formats:
    case Behaviour::Arguments:
      break;
    }
    for (const FunctionDecl *callback : known.callbacks)
      visitCallback(call, callback);
    if (known.callbacks.empty() && visitMove(call))
      return;
    if (!method && known.callbacks.empty() && identifierOf(call.callee) == "swap" &&
        movesOnlyHandles(call.arguments.front()->getType()))
      return visitSwap(call);
    const bool onlyReadsRest =
        known.behaviour == Behaviour::Formats && !mayCountCharacters(cast<CallExpr>(call.expr));
    if (call.object)
      touchOwner(call, call.object, ofObject);
    for (const auto &[index, argument] : llvm::enumerate(call.arguments))
      visitArgument(call, argument, call.typeOfParameter(index),
                    onlyReadsRest && index >= call.callee->getNumParams());
  }

  /// The library may read and write through a pointer that the callback gives it.
  void visitCallback(const Call &call, const FunctionDecl *callback) {
    const auto *method = dyn_cast<CXXMethodDecl>(callback);
    const QualType result = callback->getReturnType();
    if (!callback->getDefinition() || callback->isWeak() ||
        !(result->isVoidType() || result->isArithmeticType() ||
          (method && (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator()))))
      return refuseCall(call, Use::Write);
    rely(call, callback->getDefinition());
  }

  void touchHandles(const Call &call, Use ofObject, Use ofOthers, bool withBuffers = false) {
    if (call.object)
      touch(call.object, ofObject, withBuffers);
    for (const auto &[index, argument] : llvm::enumerate(call.arguments))
      if (call.typeOfParameter(index)->isReferenceType())
        touch(argument, ofOthers, withBuffers);
  }

  /// Whether each object that may get a buffer has a guard where its life ends, or is a caller's.
  bool isWatched(const Call &call) const {
    const auto hasGuard = [&](const Expr *object) {
      if (!object || !object->isGLValue() || object->getType()->isScalarType())
        return true;
      const Root root = rootOf(unit, function, object);
      return root.kind != Root::Kind::Temporary && (guarding || root.kind != Root::Kind::Variable ||
                                                    root.var->getType()->isReferenceType());
    };
    return (call.object || !isa<CXXConstructorDecl>(call.callee)) && hasGuard(call.object) &&
           llvm::all_of(call.arguments, hasGuard);
  }

  void visitSwap(const Call &call) {
    const bool isScalar = call.arguments.front()->getType()->isScalarType();
    const Use use = !isScalar && isWatched(call) ? Use::Swap : Use::Write;
    touchHandles(call, use, use, use == Use::Write);
  }

  /// Returns whether the call only hands buffers over, which may then stay on the GPU.
  bool visitMove(const Call &call) {
    const auto *constructor = dyn_cast<CXXConstructorDecl>(call.callee);
    const auto *method = dyn_cast<CXXMethodDecl>(call.callee);
    const auto *made = dyn_cast<CXXConstructExpr>(call.expr);
    if (!guarding || !method || call.arguments.empty() ||
        !movesOnlyHandles(call.arguments.front()->getType()))
      return false;
    if (made && made->isElidable())
      return withoutImplicit(made) == guarding->sink;
    if (constructor ? !constructor->isMoveConstructor() || call.expr != guarding->sink
                    : !method->isMoveAssignmentOperator() || !isa<CXXOperatorCallExpr>(call.expr) ||
                          rootOf(unit, function, call.object).kind == Root::Kind::Temporary)
      return false;
    // From C++17 on the source comes first, so nothing reads what the target held.
    if (call.object)
      touch(call.object,
            unit.context.getLangOpts().CPlusPlus17 &&
                    rootOf(unit, function, call.arguments.front()).kind == Root::Kind::Temporary
                ? Use::Free
                : Use::Write,
            true);
    touch(call.arguments.front(), Use::Write);
    return true;
  }

  /// A member that can only be copied is read. A short string is copied to the other's buffer.
  bool movesOnlyHandles(QualType type) const {
    const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    const auto moves = [&](QualType part) { return movesOnlyHandles(part); };
    if (!record || record->isTriviallyCopyable())
      return true;
    return layoutOf(unit, type, analysis.fields) &&
           (isStandardClass(record, "vector") ||
            (record->hasMoveConstructor() && record->hasMoveAssignment() &&
             llvm::all_of(record->fields(), [&](auto *field) { return moves(field->getType()); }) &&
             llvm::all_of(record->bases(), [&](auto &base) { return moves(base.getType()); })));
  }

  /// The library may write through any pointer of its own, however constant the object is.
  void touchOwner(const Call &call, const Expr *object, Use use) {
    const QualType type = object->getType()->isPointerType() ? object->getType()->getPointeeType()
                                                             : object->getType();
    if (standardNameOf(type) == "basic_string_view")
      refuseCall(call, Use::Read);
    else if (!layoutOf(unit, type, analysis.fields))
      return refuseCall(call, Use::Write);
    if (object->isGLValue() || object->getType()->isPointerType())
      touch(object, use, standardNameOf(type) != "basic_string_view");
  }

  void visitArgument(const Call &call, const Expr *argument, QualType parameter, bool onlyReads) {
    const QualType type = parameter.getNonReferenceType();
    const Use use = onlyReads || !parameter->isReferenceType() || type.isConstQualified()
                        ? Use::Read
                        : Use::Write;
    if (standardNameOf(type) == "initializer_list")
      return;
    if (!type->isPointerType() && !wrapsPointer(type))
      return touchOwner(call, argument, use);
    if (argument->isGLValue())
      touch(argument, use);
    const QualType pointer = type->isPointerType()
                                 ? type
                                 : cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())
                                       ->getTemplateArgs()[0]
                                       .getAsType();
    const QualType element = pointer->getPointeeType();
    if (element.isNull() || element->isFunctionType() || element->isPointerType() ||
        (element->isRecordType() && identifierOf(element->getAsRecordDecl()) != "_IO_FILE" &&
         !layoutOf(unit, element, analysis.fields)))
      return refuseCall(call, Use::Write);
    if (identifierOf(element->getAsRecordDecl()) != "_IO_FILE")
      touchPointee(call, argument,
                   onlyReads || element.isConstQualified() ? Use::Read : Use::Write);
  }

  /// Touches all of the object that a pointer or an iterator leads into, if the text names that.
  void touchPointee(const Call &call, const Expr *pointer, Use use) {
    if (pointer->isNullPointerConstant(unit.context, Expr::NPC_NeverValueDependent))
      return;
    pointer = withoutImplicit(pointer->IgnoreParenCasts());
    const auto *unary = dyn_cast<UnaryOperator>(pointer);
    const auto *sum = dyn_cast<BinaryOperator>(pointer);
    const auto *choice = dyn_cast<ConditionalOperator>(pointer);
    const auto *step = dyn_cast<CXXOperatorCallExpr>(pointer);
    const auto *member = dyn_cast<CXXMemberCallExpr>(pointer);
    const Expr *object = unary && unary->getOpcode() == UO_AddrOf ? unary->getSubExpr()
                         : pointer->getType()->isArrayType()      ? pointer
                                                                  : nullptr;
    const Root root = object ? rootOf(unit, function, object) : Root();
    const bool isWhole = object && isa<DeclRefExpr>(object->IgnoreParens()) && root.var &&
                         cast<DeclRefExpr>(object->IgnoreParens())->getDecl() == root.var &&
                         !root.var->getType()->isReferenceType() &&
                         !object->getType()->isIncompleteType();
    if (root.kind == Root::Kind::Constant)
      return;
    if (isWhole)
      touch(object, use, true);
    else if (choice)
      touchPointee(call, choice->getTrueExpr(), use),
          touchPointee(call, choice->getFalseExpr(), use);
    else if (sum && sum->isAdditiveOp() && sum->getLHS()->getType()->isPointerType())
      touchPointee(call, sum->getLHS(), use);
    else if (step && step->getNumArgs() == 2 && wrapsPointer(step->getArg(0)->getType()) &&
             llvm::is_contained({OO_Plus, OO_Minus}, step->getOperator()))
      touchPointee(call, step->getArg(0), use);
    else if (member && member->getMethodDecl() &&
             llvm::is_contained({"vector", "basic_string", "array"},
                                standardNameOf(member->getObjectType())) &&
             llvm::is_contained({"begin", "end", "cbegin", "cend", "data", "c_str"},
                                identifierOf(member->getMethodDecl())))
      touch(member->getImplicitObjectArgument(), use, true);
    else
      refuseCall(call, use);
  }

  void visitOutput(const Call &call) {
    const Expr *stream = call.object ? call.object : call.arguments.front();
    if (!isPlainStream(stream))
      return refuseCall(call, Use::Write);
    for (const auto &[index, argument] : llvm::enumerate(call.arguments)) {
      const auto *name = dyn_cast<DeclRefExpr>(argument->IgnoreParenImpCasts());
      const bool isManipulator =
          name && isa<FunctionDecl>(name->getDecl()) && isStandard(name->getDecl());
      if (argument != stream && !isManipulator)
        visitArgument(call, argument, call.typeOfParameter(index), true);
    }
  }

  void visitSubstituted(const Call &call) {
    touches.substituted.push_back(cast<CallExpr>(call.expr));
    if (guarding && copiesOnDevice(call.callee))
      touches.moves.push_back(call.expr);
    if (identifierOf(call.callee) != "qsort")
      return;
    const auto *name = dyn_cast<DeclRefExpr>(call.arguments.back()->IgnoreParenCasts());
    if (const auto *compare = name ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr)
      visitCallback(call, compare);
    else
      refuseCall(call, Use::Write);
  }
};

/// Whether no part of the object can be on the GPU, in any function.
bool isAlwaysOnHost(const Unit &unit, const Touch &touch, const Root &root) {
  if (root.isInBuffer || !touch.layout.empty())
    return false;
  return root.kind == Root::Kind::Constant ||
         (root.kind == Root::Kind::Temporary && !isLarge(unit, touch.object->getType())) ||
         (root.kind == Root::Kind::Variable && !root.var->getType()->isReferenceType() &&
          !root.var->getTLSKind() && !isLarge(unit, root.var->getType()));
}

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
    return isAlwaysOnHost(analysis.unit, touch, root) ||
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

const FunctionDecl *definitionOf(const Unit &unit, const CallExpr *call) {
  const FunctionDecl *callee = call->getDirectCallee();
  const FunctionDecl *definition = callee && !isVirtual(call) ? callee->getDefinition() : nullptr;
  const LangOptions &language = unit.context.getLangOpts();
  const bool mayInterpose = language.SemanticInterposition || language.HalfNoSemanticInterposition;
  return definition && definition->getBody() && !definition->isWeak() &&
                 !(mayInterpose && isInterposable(definition))
             ? definition
             : nullptr;
}

} // namespace parcc::frontend::scopes
