#include "Evaluator.h"
#include "clang/AST/ExprConcepts.h"

using namespace clang;

namespace parcc::frontend {
namespace {

std::optional<ir::Op> operatorOf(BinaryOperatorKind op) {
  static const std::map<BinaryOperatorKind, ir::Op> operators = {
      {BO_Add, ir::Op::Add},    {BO_Sub, ir::Op::Sub},      {BO_Mul, ir::Op::Mul},
      {BO_Div, ir::Op::Div},    {BO_Rem, ir::Op::Rem},      {BO_Shl, ir::Op::Shl},
      {BO_Shr, ir::Op::Shr},    {BO_And, ir::Op::BitAnd},   {BO_Or, ir::Op::BitOr},
      {BO_Xor, ir::Op::BitXor}, {BO_LT, ir::Op::Less},      {BO_LE, ir::Op::LessEqual},
      {BO_GT, ir::Op::Less},    {BO_GE, ir::Op::LessEqual}, {BO_EQ, ir::Op::Equal},
      {BO_NE, ir::Op::NotEqual}};
  const auto found = operators.find(op);
  return found == operators.end() ? std::nullopt : std::optional(found->second);
}

ir::Expr convert(ir::Type type, const ir::Expr &value) {
  return type == ir::Type::Bool ? truthOf(value) : ir::cast(type, value);
}

/// Signed arithmetic as `-fwrapv` defines it.
ir::Expr wrapping(ir::Op op, const ir::Expr &left, const ir::Expr &right) {
  const ir::Type type = ir::integerType(ir::sizeOf(left.type()), false);
  return ir::cast(left.type(), ir::binary(op, ir::cast(type, left), ir::cast(type, right)));
}

} // namespace

ir::Expr truthOf(const ir::Expr &value) {
  if (value.type() == ir::Type::Bool)
    return value;
  if (value.is(ir::Op::Cast) && value[0].type() == ir::Type::Bool)
    return value[0];
  return value.is(ir::Op::Symbol) ? ir::boolean(true)
                                  : ir::unequal(value, ir::constant(value.type(), 0));
}

const Expr *unwrap(const Expr *expr) {
  expr = expr->IgnoreParens();
  const Expr *inner = nullptr;
  if (const auto *cleanups = dyn_cast<ExprWithCleanups>(expr))
    inner = cleanups->getSubExpr();
  else if (const auto *known = dyn_cast<ConstantExpr>(expr);
           known && !known->getType()->isScalarType())
    inner = known->getSubExpr();
  else if (const auto *temporary = dyn_cast<CXXBindTemporaryExpr>(expr))
    inner = temporary->getSubExpr();
  else if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(expr))
    inner = argument->getExpr();
  else if (const auto *member = dyn_cast<CXXDefaultInitExpr>(expr))
    inner = member->getExpr();
  else if (const auto *parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(expr))
    inner = parameter->getReplacement();
  else if (const auto *rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expr))
    inner = rewritten->getSemanticForm();
  else if (const auto *list = dyn_cast<InitListExpr>(expr);
           list && list->isSemanticForm() && list->isTransparent())
    inner = list->getInit(0);
  return inner ? unwrap(inner) : expr;
}

ir::Expr Scalars::constantOf(const APValue &known, QualType type) const {
  if (!unit.scalarTypeOf(type) || type->isReferenceType())
    return {};
  if (known.isInt())
    return ir::constant(typeOf(type), known.getInt().extOrTrunc(64).getSExtValue());
  if (known.isLValue() && known.isNullPointer())
    return ir::constant(ir::Type::Ptr, 0);
  if (!known.isFloat())
    return {};
  // A constant of the IR holds only the usual NaN, with no payload.
  if (const llvm::APFloat &real = known.getFloat();
      real.isNaN() &&
      !real.bitwiseIsEqual(llvm::APFloat::getQNaN(real.getSemantics(), real.isNegative()))) {
    if (typeOf(type) == ir::Type::LongDouble)
      refuse(Reason::Construct, nullptr, "a 'long double' NaN with a payload is not supported");
    const ir::Type bits = ir::integerType(unit.bytesOf(type), false);
    return ir::bitcast(typeOf(type), ir::constant(bits, real.bitcastToAPInt().getSExtValue()));
  }
  SmallString<64> digits;
  known.getFloat().toString(digits, 40);
  const long double real = std::strtold(digits.c_str(), nullptr);
  return ir::realConstant(typeOf(type),
                          std::copysign(real, known.getFloat().isNegative() ? -1.0L : 1.0L));
}

/// Null unless Clang can compute the value.
ir::Expr Scalars::fold(const Expr *expr) const {
  Expr::EvalResult result;
  if (expr->isValueDependent() || !expr->EvaluateAsRValue(result, unit.context) ||
      result.HasSideEffects)
    return {};
  return constantOf(result.Val, expr->getType());
}

void Scalars::discard(const Expr *expr) {
  expr = unwrap(expr);
  const QualType type = expr->getType();
  if (isa<DeclRefExpr>(expr) && !type.isVolatileQualified())
    return;
  if (const auto *choice = dyn_cast<ConditionalOperator>(expr))
    flow.branch(
        truthOf(value(choice->getCond())), [&] { discard(choice->getTrueExpr()); },
        [&] { discard(choice->getFalseExpr()); });
  else if (executor.failsIfReached(expr))
    return;
  else if (const auto *binary = dyn_cast<BinaryOperator>(expr); binary && binary->isAssignmentOp())
    assign(binary);
  else if (binary && binary->isCommaOp())
    discard(binary->getLHS()), discard(binary->getRHS());
  else if (expr->isGLValue() && type.isVolatileQualified())
    memory.read(lvalues.locate(expr));
  else if (expr->isGLValue() || type->isRecordType() || type->isArrayType() ||
           type->isAnyComplexType())
    lvalues.locate(expr);
  else
    value(expr);
}

/// Reads without asking for an address, which a variable of the IR does not have.
ir::Expr Scalars::valueOfLvalue(const Expr *expr) {
  const auto *cast = dyn_cast<CastExpr>(expr);
  if (cast && cast->getCastKind() == CK_NoOp && !expr->getType().isVolatileQualified())
    return value(cast->getSubExpr());
  if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(expr))
    return value(temporary->getSubExpr());
  return memory.read(lvalues.locate(expr));
}

/// Null if the type is `void`.
ir::Expr Scalars::value(const Expr *written) {
  const Expr *expr = unwrap(written);
  if (const ValueDecl *owner = heap.ownerOf(expr))
    return heap.takeFromHeap(owner, expr);
  if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expr)) {
    if (const auto *elvis = dyn_cast<BinaryConditionalOperator>(expr)) {
      const Expr *common = elvis->getCommon();
      const Location shared = common->isGLValue()
                                  ? lvalues.locate(common)
                                  : Location{.type = common->getType(), .value = value(common)};
      lvalues.bind(elvis->getOpaqueValue(), shared);
    }
    const auto arm = [&](const Expr *operand) {
      if (!executor.failsIfReached(operand))
        return value(operand);
      return expr->getType()->isVoidType() ? ir::Expr() : ir::constant(typeOf(expr->getType()), 0);
    };
    return flow.choose(
        truthOf(value(choice->getCond())), [&] { return arm(choice->getTrueExpr()); },
        [&] { return arm(choice->getFalseExpr()); });
  }
  if (const auto *binary = dyn_cast<BinaryOperator>(expr))
    return valueOfBinary(binary);
  if (expr->isGLValue() || isa<MemberExpr, OpaqueValueExpr, CompoundLiteralExpr>(expr)) {
    const auto *member = dyn_cast<MemberExpr>(expr);
    if (!member || !isa<EnumConstantDecl>(member->getMemberDecl()))
      return valueOfLvalue(expr);
  }
  if (const auto *cast = dyn_cast<CastExpr>(expr))
    return valueOfCast(cast);
  if (const auto *unary = dyn_cast<UnaryOperator>(expr))
    return valueOfUnary(unary);
  if (const auto *callExpr = dyn_cast<CallExpr>(expr))
    return inliner.call(callExpr);
  if (isa<CXXThisExpr>(expr))
    return lvalues.self();
  if (const auto *block = dyn_cast<StmtExpr>(expr))
    return statementExpression(block);
  if (isa<ArrayInitIndexExpr>(expr))
    return ir::cast(typeOf(expr->getType()), stack.arrayInitIndex);
  if (const auto *list = dyn_cast<InitListExpr>(expr); list && list->getNumInits() == 1)
    return value(list->getInit(0));
  if (isa<InitListExpr, ImplicitValueInitExpr, CXXScalarValueInitExpr>(expr))
    return expr->getType()->isVoidType() ? ir::Expr() : ir::constant(typeOf(expr->getType()), 0);
  if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(expr);
      size && size->getKind() == UETT_SizeOf && size->getTypeOfArgument()->isVariableArrayType()) {
    if (size->isArgumentType())
      memory.bindArrayLengths(size->getArgumentType());
    else
      lvalues.locate(size->getArgumentExpr());
    return ir::cast(typeOf(expr->getType()), memory.sizeOf(size->getTypeOfArgument()));
  }
  if (const auto *placed = dyn_cast<CXXNewExpr>(expr);
      placed && !placed->isArray() &&
      placed->getOperatorNew()->isReservedGlobalPlacementOperator()) {
    Location object = memory.at(value(placed->getPlacementArg(0)), placed->getAllocatedType());
    // The storage may have held an object of another type until now.
    object.access.anyType = !isStandard(frame().function);
    if (placed->hasInitializer())
      objects.initialize(object, placed->getInitializer());
    return object.address;
  }
  if (executor.failsIfReached(expr))
    return {};
  return knownValue(expr);
}

/// For the kinds of expression to which every compiler gives the same constant value.
ir::Expr Scalars::knownValue(const Expr *expr) {
  if (!isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, CXXBoolLiteralExpr,
           CXXNullPtrLiteralExpr, GNUNullExpr, DeclRefExpr, MemberExpr, ConstantExpr,
           UnaryExprOrTypeTraitExpr, OffsetOfExpr, SizeOfPackExpr, TypeTraitExpr,
           ArrayTypeTraitExpr, CXXNoexceptExpr, ConceptSpecializationExpr, RequiresExpr>(expr))
    unsupported(expr);
  typeOf(expr->getType());
  if (const SourceLocation place = expr->getBeginLoc();
      isa<IntegerLiteral>(expr) && place.isMacroID() && stack.isWritten(place))
    refuseIfCompilersDiffer(place);
  const ir::Expr known = fold(expr);
  return known ? known : (unsupported(expr), ir::Expr());
}

/// For a literal that `__LINE__` gave.
void Scalars::refuseIfCompilersDiffer(SourceLocation literal) const {
  const SourceManager &sources = unit.sources();
  if (!sources.isWrittenInScratchSpace(sources.getSpellingLoc(literal)))
    return;
  const StringRef macro =
      Lexer::getImmediateMacroName(literal, sources, unit.context.getLangOpts());
  const CharSourceRange use = sources.getExpansionRange(literal);
  const bool spansLines =
      sources.getSpellingLineNumber(use.getBegin()) != sources.getSpellingLineNumber(use.getEnd());
  if (macro == "__LINE__" && spansLines)
    refuse(Reason::Construct, nullptr, "the value of '__LINE__' is up to the compiler");
}

ir::Expr Scalars::statementExpression(const StmtExpr *expr) {
  const CompoundStmt *block = expr->getSubStmt();
  if (expr->getType()->isVoidType())
    return executor.statement(block), ir::Expr();
  const auto *last = dyn_cast<Expr>(block->body_back());
  if (!last)
    unsupported(expr);
  ir::Expr result;
  flow.withLifetimes([&] {
    executor.sequence({block->body_begin(), block->body_end() - 1});
    result = value(last);
  });
  return result;
}

ir::Expr Scalars::valueOfCast(const CastExpr *cast) {
  const Expr *operand = cast->getSubExpr();
  if (isa<ExplicitCastExpr>(cast))
    memory.bindArrayLengths(cast->getType());
  switch (cast->getCastKind()) {
  case CK_LValueToRValue:
  case CK_NoOp:
  case CK_UserDefinedConversion:
    return value(operand);
  case CK_ToVoid:
    return discard(operand), ir::Expr();
  case CK_ArrayToPointerDecay:
    return memory.addressOf(
        lvalues.locatePointee(cast, nullptr, cast->getType()->getPointeeType()));
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
    if (const auto *name = dyn_cast<DeclRefExpr>(operand->IgnoreParens()))
      return lvalues.locateVariable(name->getDecl(), name).address;
    if (const auto *unary = dyn_cast<UnaryOperator>(operand->IgnoreParens()))
      return value(unary->getSubExpr());
    return memory.addressOf(lvalues.locate(operand));
  case CK_NullToPointer:
    if (operand->HasSideEffects(unit.context))
      discard(operand);
    return ir::constant(ir::Type::Ptr, 0);
  case CK_BitCast: {
    const ir::Expr converted = ir::bitcast(typeOf(cast->getType()), value(operand));
    if (cast->getType()->isPointerType() && !cast->getType()->isVoidPointerType())
      memory.noteReinterpretation(converted, cast->getType()->getPointeeType());
    return converted;
  }
  case CK_LValueToRValueBitCast: {
    Location source = lvalues.locate(operand);
    if (unit.scalarTypeOf(source.type))
      return ir::bitcast(typeOf(cast->getType()), memory.read(source));
    source.type = cast->getType();
    source.access.anyType = source.access.unaligned = true;
    return memory.read(source);
  }
  case CK_IntegralCast:
  case CK_IntegralToBoolean:
  case CK_IntegralToFloating:
  case CK_FloatingCast:
  case CK_FloatingToBoolean:
  case CK_FloatingToIntegral:
  case CK_PointerToBoolean:
    return convert(typeOf(cast->getType()), value(operand));
  case CK_FloatingComplexToReal:
    return complexes.complexValue(operand).real;
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: {
    const ir::Expr pointer = value(operand);
    const ir::Expr moved = ir::offset(pointer, ir::i64(memory.baseOffsetOf(cast)), 1);
    if (cast->getCastKind() == CK_UncheckedDerivedToBase ||
        isa<CXXThisExpr>(operand->IgnoreParenImpCasts()))
      return moved;
    return ir::select(truthOf(pointer), moved, pointer);
  }
  default:
    unsupported(cast); // with pointers as integers, which would differ on a GPU
  }
}

ir::Expr Scalars::valueOfUnary(const UnaryOperator *unary) {
  const Expr *operand = unary->getSubExpr();
  if (unary->isIncrementDecrementOp()) {
    ir::Expr result;
    increment(unary, &result);
    return result;
  }
  switch (unary->getOpcode()) {
  case UO_AddrOf:
    if (unary->getType()->isMemberPointerType())
      unsupported(unary);
    if (const auto *name = dyn_cast<DeclRefExpr>(operand->IgnoreParens());
        name && isa<FunctionDecl>(name->getDecl()))
      return lvalues.locateVariable(name->getDecl(), name).address;
    return memory.ownAddressOf(lvalues.locate(operand));
  case UO_Plus:
    return value(operand);
  case UO_Minus: {
    const ir::Expr negated = value(operand);
    if (ir::isFloat(negated.type()) || !unit.context.getLangOpts().isSignedOverflowDefined())
      return ir::unary(ir::Op::Neg, negated);
    return wrapping(ir::Op::Sub, ir::constant(negated.type(), 0), negated);
  }
  case UO_Not:
    return ir::unary(ir::Op::BitNot, value(operand));
  case UO_LNot:
    return ir::cast(typeOf(unary->getType()), ir::negation(truthOf(value(operand))));
  case UO_Real:
    return complexes.complexValue(operand).real;
  case UO_Imag:
    if (operand->getType()->isAnyComplexType())
      return complexes.complexValue(operand).imaginary;
    [[fallthrough]];
  default:
    unsupported(unary);
  }
}

ir::Expr Scalars::arithmetic(BinaryOperatorKind op, const ir::Expr &left, QualType leftType,
                             const ir::Expr &right, QualType rightType) {
  if (BinaryOperator::isAdditiveOp(op) && leftType->isPointerType()) {
    const QualType element = leftType->getPointeeType();
    if (rightType->isPointerType())
      return heap.countBetween(right, left, element);
    const ir::Expr index = ir::cast(ir::Type::I64, right);
    return memory.advance(left, op == BO_Sub ? ir::unary(ir::Op::Neg, index) : index, element);
  }
  if (op == BO_Add && rightType->isPointerType())
    return memory.advance(right, left, rightType->getPointeeType());
  const std::optional<ir::Op> lowered = operatorOf(op);
  if (!lowered)
    refuse(Reason::Construct, nullptr,
           "the operator '" + BinaryOperator::getOpcodeStr(op).str() + "' is not supported");
  if (op == BO_GT || op == BO_GE)
    return ir::binary(*lowered, right, left);
  const bool mayWrap = (op == BO_Add || op == BO_Sub || op == BO_Mul) &&
                       unit.context.getLangOpts().isSignedOverflowDefined();
  if (ir::cannotOverflow(left.type()) && mayWrap)
    return wrapping(*lowered, left, right);
  return ir::binary(*lowered, left, right);
}

ir::Expr Scalars::valueOfBinary(const BinaryOperator *binary) {
  const Expr *left = binary->getLHS(), *right = binary->getRHS();
  if (binary->isCommaOp())
    return discard(left), value(right);
  if (binary->isAssignmentOp()) {
    ir::Expr result;
    assign(binary, &result);
    return result;
  }
  if (binary->isPtrMemOp() || binary->getOpcode() == BO_Cmp)
    unsupported(binary);
  const ir::Type type = typeOf(binary->getType());
  if (binary->isLogicalOp()) {
    const auto rest = [&] { return truthOf(value(right)); };
    const bool isOr = binary->getOpcode() == BO_LOr;
    const auto decided = [&] { return ir::boolean(isOr); };
    const ir::Expr first = truthOf(value(left));
    return ir::cast(type,
                    isOr ? flow.choose(first, decided, rest) : flow.choose(first, rest, decided));
  }
  ir::Expr first, second;
  ordering.inAnyOrder(binary, [&] { first = value(left); }, [&] { second = value(right); });
  return ir::cast(
      type, arithmetic(binary->getOpcode(), first, left->getType(), second, right->getType()));
}

Location Scalars::assign(const BinaryOperator *assignment, ir::Expr *result) {
  const Expr *left = assignment->getLHS(), *right = assignment->getRHS();
  if (left->getType()->isAnyComplexType())
    return complexes.assignComplex(assignment);
  Location target;
  const auto locateTarget = [&] { target = lvalues.locate(left); };
  if (left->getType()->isRecordType()) {
    Location source;
    ordering.inAnyOrder(assignment, [&] { source = lvalues.locate(right); }, locateTarget);
    objects.copy(target, source);
    return target;
  }
  ir::Expr stored;
  ordering.inAnyOrder(assignment, [&] { stored = value(right); }, locateTarget);
  if (const auto *update = dyn_cast<CompoundAssignOperator>(assignment)) {
    const BinaryOperatorKind op = BinaryOperator::getOpForCompoundAssignment(update->getOpcode());
    const QualType common = update->getComputationLHSType();
    if (!common->isPointerType() && !BinaryOperator::isShiftOp(op))
      stored = ir::cast(typeOf(common), stored);
    stored =
        convert(typeOf(target.type), arithmetic(op, ir::cast(typeOf(common), memory.read(target)),
                                                common, stored, right->getType()));
  }
  memory.write(target, stored);
  if (result)
    *result = target.bitField || target.var ? memory.read(target) : stored;
  return target;
}

Location Scalars::increment(const UnaryOperator *unary, ir::Expr *result) {
  const Location target = lvalues.locate(unary->getSubExpr());
  const QualType common = unit.context.isPromotableIntegerType(target.type) || target.bitField
                              ? QualType(unit.context.LongTy)
                              : target.type;
  const ir::Expr before = memory.read(target);
  const ir::Expr one = common->isPointerType() ? ir::i64(1) : ir::constant(typeOf(common), 1);
  const ir::Expr after =
      arithmetic(unary->isIncrementOp() ? BO_Add : BO_Sub, ir::cast(typeOf(common), before), common,
                 one, unit.context.LongTy);
  memory.write(target, convert(before.type(), after));
  if (result)
    *result = unary->isPostfix() ? before : memory.read(target);
  return target;
}

} // namespace parcc::frontend
