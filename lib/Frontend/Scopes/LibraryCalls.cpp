// What one call of the library touches, by its behaviour and its arguments.
#include "Recorder.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace parcc::frontend::scopes {
namespace {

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

class LibraryVisitor {
public:
  explicit LibraryVisitor(Recorder &recorder) : recorder(recorder) {}

  void visit(const Call &call) {
    const LibraryCall &known = analysis.library.describe(call.callee);
    const auto *method = dyn_cast<CXXMethodDecl>(call.callee);
    const Use ofObject = method && method->isConst() ? Use::Read : Use::Write;
    // A trivial copy leaves the pointers in an object alone.
    switch (call.callee->isTrivial() ? Behaviour::Steps : known.behaviour) {
    case Behaviour::Unknown:
      return recorder.refuseCall(call, Use::Write);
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
    case Behaviour::Opens:
      return visitArguments(call, false);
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
    visitArguments(call, onlyReadsRest);
  }

private:
  Recorder &recorder;
  Analysis &analysis = recorder.analysis;
  const Unit &unit = recorder.unit;
  const FunctionDecl *const function = recorder.function;
  const Guarding *const guarding = recorder.guarding;

  /// The library may read and write through a pointer that the callback gives it.
  void visitCallback(const Call &call, const FunctionDecl *callback) {
    const auto *method = dyn_cast<CXXMethodDecl>(callback);
    const QualType result = callback->getReturnType();
    if (!callback->getDefinition() || callback->isWeak() ||
        !(result->isVoidType() || result->isArithmeticType() ||
          (method && (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator()))))
      return recorder.refuseCall(call, Use::Write);
    recorder.rely(call, callback->getDefinition());
  }

  void touchHandles(const Call &call, Use ofObject, Use ofOthers, bool withBuffers = false) {
    if (call.object)
      recorder.touch(call.object, ofObject, withBuffers);
    for (const auto &[index, argument] : llvm::enumerate(call.arguments))
      if (call.typeOfParameter(index)->isReferenceType())
        recorder.touch(argument, ofOthers, withBuffers);
  }

  void visitSwap(const Call &call) {
    const bool isScalar = call.arguments.front()->getType()->isScalarType();
    const Use use = !isScalar && recorder.isWatched(call) ? Use::Swap : Use::Write;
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
      recorder.touch(call.object,
                     unit.context.getLangOpts().CPlusPlus17 &&
                             rootOf(unit, function, call.arguments.front()).kind ==
                                 Root::Kind::Temporary
                         ? Use::Free
                         : Use::Write,
                     true);
    recorder.touch(call.arguments.front(), Use::Write);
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
      recorder.refuseCall(call, Use::Read);
    else if (!layoutOf(unit, type, analysis.fields))
      return recorder.refuseCall(call, Use::Write);
    if (object->isGLValue() || object->getType()->isPointerType())
      recorder.touch(object, use, standardNameOf(type) != "basic_string_view");
  }

  void visitArguments(const Call &call, bool onlyReadsRest) {
    for (const auto &[index, argument] : llvm::enumerate(call.arguments))
      visitArgument(call, argument, call.typeOfParameter(index),
                    onlyReadsRest && index >= call.callee->getNumParams());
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
      recorder.touch(argument, use);
    const QualType pointer = type->isPointerType()
                                 ? type
                                 : cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())
                                       ->getTemplateArgs()[0]
                                       .getAsType();
    const QualType element = pointer->getPointeeType();
    if (element.isNull() || element->isFunctionType() || element->isPointerType() ||
        (element->isRecordType() && identifierOf(element->getAsRecordDecl()) != "_IO_FILE" &&
         !layoutOf(unit, element, analysis.fields)))
      return recorder.refuseCall(call, Use::Write);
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
      recorder.touch(object, use, true);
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
      recorder.touch(member->getImplicitObjectArgument(), use, true);
    else
      recorder.refuseCall(call, use);
  }

  void visitOutput(const Call &call) {
    const Expr *stream = call.object ? call.object : call.arguments.front();
    if (!isPlainStream(stream))
      return recorder.refuseCall(call, Use::Write);
    for (const auto &[index, argument] : llvm::enumerate(call.arguments)) {
      const auto *name = dyn_cast<DeclRefExpr>(argument->IgnoreParenImpCasts());
      const bool isManipulator =
          name && isa<FunctionDecl>(name->getDecl()) && isStandard(name->getDecl());
      if (argument != stream && !isManipulator)
        visitArgument(call, argument, call.typeOfParameter(index), true);
    }
  }

  void visitSubstituted(const Call &call) {
    recorder.touches.substituted.push_back(cast<CallExpr>(call.expr));
    if (guarding && copiesOnDevice(call.callee))
      recorder.touches.moves.push_back(call.expr);
    if (identifierOf(call.callee) != "qsort")
      return;
    const auto *name = dyn_cast<DeclRefExpr>(call.arguments.back()->IgnoreParenCasts());
    if (const auto *compare = name ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr)
      visitCallback(call, compare);
    else
      recorder.refuseCall(call, Use::Write);
  }
};

} // namespace

void recordLibraryCall(Recorder &recorder, const Call &call) {
  LibraryVisitor(recorder).visit(call);
}

} // namespace parcc::frontend::scopes
