#include "../Disputes.h"
#include "Evaluator.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace parcc::frontend {
namespace {

constexpr std::int64_t mostTableBytes = 2048;

bool isEmptyClass(QualType type) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record && record->hasDefinition() && record->isEmpty();
}

/// The variable's definition, if it can never change and its initializer is a constant.
const VarDecl *asConstant(const ValueDecl *decl) {
  const auto *var = dyn_cast<VarDecl>(decl);
  if (!var || isa<ParmVarDecl>(var) || var->isWeak() || !var->getAnyInitializer(var))
    return nullptr;
  const QualType type = var->getType();
  const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!type.isConstant(var->getASTContext()) || type.isVolatileQualified() ||
      (record && record->hasMutableFields()) || var->getInit()->isValueDependent())
    return nullptr;
  return var->evaluateValue() ? var : nullptr;
}

/// Widens `range` to hold every integer in a constant. Fails if there is anything else in it.
bool widenRange(const APValue &known, std::pair<std::int64_t, std::int64_t> &range) {
  if (known.isInt() && known.getInt().isRepresentableByInt64()) {
    const std::int64_t value = known.getInt().getExtValue();
    range = {std::min(range.first, value), std::max(range.second, value)};
    return true;
  }
  if (!known.isArray())
    return false;
  for (unsigned index = 0; index < known.getArrayInitializedElts(); ++index)
    if (!widenRange(known.getArrayInitializedElt(index), range))
      return false;
  return !known.hasArrayFiller() || widenRange(known.getArrayFiller(), range);
}

/// The range of the values in `table[i]` or `table[i][j]`, for a constant table of integers.
std::optional<std::pair<std::int64_t, std::int64_t>> valuesOf(const Expr *element) {
  while (const auto *subscript = dyn_cast<ArraySubscriptExpr>(element))
    element = subscript->getBase()->IgnoreParenImpCasts();
  const auto *name = dyn_cast<DeclRefExpr>(element);
  const VarDecl *table = name ? asConstant(name->getDecl()) : nullptr;
  std::pair<std::int64_t, std::int64_t> range(INT64_MAX, INT64_MIN);
  if (table && widenRange(*table->evaluateValue(), range) && range.first <= range.second)
    return range;
  return std::nullopt;
}

bool mayBeInitializedOnFirstUse(const VarDecl *var) {
  if (var->getTLSKind() != VarDecl::TLS_Dynamic)
    return false;
  const VarDecl *definition = var->getDefinition();
  return var->needsDestruction(var->getASTContext()) ||
         (definition ? definition->hasInit() && !definition->hasConstantInitialization()
                     : !var->hasAttr<ConstInitAttr>());
}

std::string whyOutOfReach(const ValueDecl *decl) {
  const std::string name = "'" + decl->getNameAsString() + "'";
  const auto *var = dyn_cast<VarDecl>(decl);
  const auto *owner = dyn_cast<FunctionDecl>(decl->getDeclContext());
  if (!var || !var->isStaticLocal() || !owner)
    return "a callee uses " + name + ", which is private, hidden or not yet declared at the loop";
  return "all iterations share " + name + ", a static variable that only '" +
         owner->getNameAsString() + "' can reach";
}

} // namespace

const ir::AccessInfo &Lvalues::spellingOf(const Expr *expr) {
  const auto [entry, isNew] = spellings.try_emplace(expr);
  if (isNew)
    entry->second = {unit.placeOf(expr->getBeginLoc()), unit.textOf(expr)};
  return entry->second;
}

Location Lvalues::locate(const Expr *expr) {
  Location location = locateUnspelled(unwrap(expr));
  const auto *name = dyn_cast<DeclRefExpr>(expr->IgnoreParenImpCasts());
  if (stack.isWritten(expr->getExprLoc()) && !(name && name->getDecl()->isImplicit())) {
    const ir::AccessInfo &written = spellingOf(expr);
    location.access.place = written.place;
    location.access.spelling = written.spelling;
  }
  if (expr->getType().isVolatileQualified())
    location.type.addVolatile();
  return location;
}

Location Lvalues::locateUnspelled(const Expr *expr) {
  const QualType type = expr->getType();
  if (const auto *opaque = dyn_cast<OpaqueValueExpr>(expr))
    return opaqueValues.contains(opaque) ? opaqueValues[opaque] : locate(opaque->getSourceExpr());
  if (const auto *member = dyn_cast<MemberExpr>(expr))
    return locateMember(member);
  if (const auto *name = dyn_cast<DeclRefExpr>(expr); name && name->isGLValue())
    return locateVariable(name->getDecl(), expr);
  if (!expr->isGLValue() || isa<MaterializeTemporaryExpr, CompoundLiteralExpr>(expr))
    return materialize(expr);
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(expr)) {
    Location element = locatePointee(subscript->getBase(), subscript->getIdx(), type);
    if (type->isIntegerType())
      element.access.values = valuesOf(subscript);
    return element;
  }
  if (const auto *cast = dyn_cast<CastExpr>(expr))
    return locateCast(cast);
  if (const auto *callExpr = dyn_cast<CallExpr>(expr))
    return memory.at(inliner.call(callExpr), type);
  if (const auto *unary = dyn_cast<UnaryOperator>(expr)) {
    const UnaryOperatorKind op = unary->getOpcode();
    if (op == UO_Deref)
      return locatePointee(unary->getSubExpr(), nullptr, type);
    if (unary->isIncrementDecrementOp())
      return scalars.increment(unary);
    if ((op == UO_Real || op == UO_Imag) && unary->getSubExpr()->getType()->isAnyComplexType())
      return complexes.partOf(locate(unary->getSubExpr()), op == UO_Imag);
  }
  if (const auto *binary = dyn_cast<BinaryOperator>(expr)) {
    if (binary->isAssignmentOp())
      return scalars.assign(binary);
    if (binary->isCommaOp())
      return scalars.discard(binary->getLHS()), locate(binary->getRHS());
  }
  if (const auto *choice = dyn_cast<ConditionalOperator>(expr);
      choice && !choice->refersToBitField()) {
    const auto arm = [&](const Expr *operand) {
      return executor.failsIfReached(operand) ? ir::constant(ir::Type::Ptr, 0)
                                              : memory.addressOf(locate(operand));
    };
    return memory.at(flow.choose(
                         truthOf(scalars.value(choice->getCond())),
                         [&] { return arm(choice->getTrueExpr()); },
                         [&] { return arm(choice->getFalseExpr()); }),
                     type);
  }
  if (stack.frames.size() == 1 && isPlainFunctionName(expr))
    return memory.at(inputs.table("#name", "__func__", unit.bytesOf(type)), type);
  if (const auto *text = dyn_cast<StringLiteral>(expr); text && text->getCharByteWidth() == 1)
    return memory.at(inputs.stringLiteral(text), type);
  if (const auto *list = dyn_cast<InitListExpr>(expr); list && list->getNumInits() == 1)
    return locate(list->getInit(0));
  unsupported(expr);
}

Location Lvalues::locatePointee(const Expr *pointer, const Expr *index, QualType type) {
  if (!pointer->getType()->isPointerType())
    unsupported(pointer);
  // An element of an array in a union or a packed record is reached as the array is.
  const auto *decay = dyn_cast<ImplicitCastExpr>(pointer->IgnoreParens());
  Location base;
  const auto locateBase = [&] {
    if (!decay || decay->getCastKind() != CK_ArrayToPointerDecay) {
      base = memory.at(scalars.value(pointer), type);
      return;
    }
    base = locate(decay->getSubExpr());
    if (unit.bytesOf(base.type) > unit.bytesOf(type))
      inputs.noteMemberArray(base.address);
    else if (decay->getSubExpr()->isFlexibleArrayMemberLike(
                 unit.context, LangOptions::StrictFlexArraysLevelKind::OneZeroOrIncomplete))
      inputs.noteReachBeyond(base.address, INT64_MAX);
  };
  ir::Expr position;
  if (index)
    ordering.inAnyOrder(index, locateBase, [&] { position = scalars.value(index); });
  else
    locateBase();
  Location element{type, index ? memory.advance(base.address, position, type) : base.address};
  element.access.name = base.access.name;
  element.access.anyType = base.access.anyType || mayAliasAnything(base.type);
  element.access.unaligned = base.access.unaligned || isUnderaligned(unit, base.type);
  return element;
}

Location Lvalues::locateMember(const MemberExpr *member) {
  const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
  if (!field) {
    scalars.discard(member->getBase());
    return locateVariable(member->getMemberDecl(), member);
  }
  if (member->isNonOdrUse() == NOUR_Constant)
    if (const ir::Expr known = scalars.fold(member))
      return Location{.type = member->getType(), .value = known};
  const Expr *base = member->getBase();
  const Location record = member->isArrow()
                              ? locatePointee(base, nullptr, base->getType()->getPointeeType())
                              : locate(base);
  return memory.referentOf(memory.fieldOf(record, field));
}

Location Lvalues::locateCast(const CastExpr *cast) {
  switch (cast->getCastKind()) {
  case CK_NoOp:
  case CK_UserDefinedConversion:
  case CK_ConstructorConversion:
    return locate(cast->getSubExpr());
  case CK_LValueBitCast:
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: {
    Location location = locate(cast->getSubExpr());
    const bool reinterprets = cast->getCastKind() == CK_LValueBitCast;
    location.address = ir::offset(memory.addressOf(location),
                                  ir::i64(reinterprets ? 0 : memory.baseOffsetOf(cast)), 1);
    if (reinterprets)
      memory.noteReinterpretation(location.address, cast->getType());
    location.value = {};
    location.type = cast->getType();
    location.access.anyType |= reinterprets;
    location.access.values.reset();
    return location;
  }
  default:
    unsupported(cast);
  }
}

Location Lvalues::materialize(const Expr *expr) {
  const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(expr);
  const auto *literal = dyn_cast<CompoundLiteralExpr>(expr);
  if (((literal && literal->isFileScope()) ||
       (temporary && temporary->getStorageDuration() != SD_FullExpression &&
        temporary->getStorageDuration() != SD_Automatic)) &&
      !expr->getType().isConstant(unit.context))
    refuse(Reason::Site, expr, "a callee uses a static object that has no name at the loop");
  if (literal)
    memory.bindArrayLengths(literal->getType());
  const Location object = memory.allocate(expr->getType().getUnqualifiedType());
  objects.initialize(object, temporary ? temporary->getSubExpr()
                             : literal ? literal->getInitializer()
                                       : expr);
  if (temporary && temporary->getExtendingDecl() && object.type.isDestructedType())
    flow.extendLifetime(object);
  else
    flow.keepAlive(object);
  return object;
}

/// A variable, or `this` for null, as the lambda that is being inlined has captured it.
std::optional<Location> Lvalues::locateCapture(const ValueDecl *decl) {
  if (!frame().self || !isLambdaCallOperator(frame().function))
    return std::nullopt;
  const CXXRecordDecl *closure = cast<CXXMethodDecl>(frame().function)->getParent();
  llvm::DenseMap<const ValueDecl *, FieldDecl *> fields;
  FieldDecl *selfField = nullptr;
  closure->getCaptureFields(fields, selfField);
  const FieldDecl *field = decl ? fields.lookup(decl) : selfField;
  if (!field)
    return std::nullopt;
  Location capture =
      memory.fieldOf(memory.at(frame().self, unit.context.getCanonicalTagType(closure)), field);
  capture.access.name = decl ? decl->getName().str() : "self";
  if (!decl && field->getType()->isPointerType())
    capture.access.referentBytes = unit.bytesOf(field->getType()->getPointeeType());
  return memory.referentOf(capture);
}

ir::Expr Lvalues::self() {
  if (stack.initializedObject)
    return stack.initializedObject;
  if (const std::optional<Location> capture = locateCapture(nullptr))
    return capture->type->isPointerType() ? memory.read(*capture) : capture->address;
  return stack.frames.size() == 1 ? inputs.self() : frame().self;
}

Location Lvalues::locateVariable(const ValueDecl *decl, const Expr *at) {
  if (const auto own = frame().variables.find(decl); own != frame().variables.end())
    return own->second;
  if (const std::optional<Location> capture = locateCapture(decl))
    return *capture;
  if (const auto *binding = dyn_cast<BindingDecl>(decl);
      binding && frame().variables.contains(binding->getDecomposedDecl()))
    return locate(binding->getBinding());
  if (const auto *function = dyn_cast<FunctionDecl>(decl)) {
    if (function->isWeak())
      refuse(Reason::Call, at,
             "the weak function '" + function->getNameAsString() + "' may be missing");
    std::string name = function->getQualifiedNameAsString();
    while (functionSymbols.try_emplace(name, function).first->second != function)
      name += '\'';
    return Location{decl->getType(), ir::symbol(ir::Type::Ptr, name)};
  }
  return locateOuter(decl, at);
}

Location Lvalues::locateOuter(const ValueDecl *decl, const Expr *at) {
  const QualType type = decl->getType();
  const std::string name = "'" + decl->getNameAsString() + "'";
  const VarDecl *constant = asConstant(decl);
  if (constant)
    if (const ir::Expr known = scalars.constantOf(*constant->evaluateValue(), type))
      return Location{.type = type, .value = known, .constant = decl};
  if (isEmptyClass(type)) {
    Location tag = memory.standIn(decl);
    tag.constant = decl;
    return tag;
  }

  const auto *var = dyn_cast<VarDecl>(decl);
  if (var && mayBeInitializedOnFirstUse(var))
    refuse(Reason::SideEffect, at, "the thread-local " + name + " may be initialized on first use");
  if (const auto *binding = dyn_cast<BindingDecl>(decl);
      binding && binding->getBinding()->refersToBitField())
    refuse(Reason::Site, at, name + " names a bit-field, so its address cannot be passed");
  if (var && !var->hasLocalStorage() && var->getStorageClass() == SC_Register)
    refuse(Reason::Construct, at, name + " is a machine register");
  const auto *reference = dyn_cast<DeclRefExpr>(at);
  const bool isUncaptured = reference && reference->isNonOdrUse() && var &&
                            var->hasLocalStorage() &&
                            var->getDeclContext() != statementRange.start.function;
  const bool isInReach = stack.frames.size() == 1 || (var && var->hasGlobalStorage());
  // A constant member may lack a definition, which nothing misses as long as its uses are folded.
  const bool mayLackAddress = constant && constant->isStaticDataMember() &&
                              !constant->getDefinition() && unit.bytesOf(type) <= mostTableBytes;
  if (isInReach && !isUncaptured && !mayLackAddress && inputs.canName(decl)) {
    const Location location = inputs.locate(decl);
    if (location.address && var && var->getStorageClass() == SC_Register &&
        !unit.context.getLangOpts().CPlusPlus)
      refuse(Reason::Site, at, name + " is declared 'register', so its address cannot be passed");
    if (type->isReferenceType() || !location.address)
      return location;
    memory.noteName(location);
    return location;
  }

  const llvm::SaveAndRestore initializer(stack.mayRunAtCompileTime, true);
  if (constant && type->isPointerType() && !llvm::is_contained(openPointers, constant)) {
    openPointers.push_back(constant);
    const ir::Expr pointer = scalars.value(constant->getInit());
    openPointers.pop_back();
    return Location{.type = type, .value = pointer, .constant = decl};
  }
  const bool isShared = var && var->isStaticLocal() && !constant;
  if (!constant || type->isReferenceType() || unit.bytesOf(type) > mostTableBytes)
    refuse(isShared ? Reason::SideEffect : Reason::Site, at, whyOutOfReach(decl));
  // A small constant that the site cannot name is built again.
  if (!tables.contains(constant)) {
    // That happens before the loop, where the variables and captures of this call do not exist yet.
    const llvm::SaveAndRestore variables(frame().variables, decltype(Frame::variables)());
    const llvm::SaveAndRestore closure(frame().self, {});
    const ir::Block code = emitter.collectWithStorageIn(constantTables, [&] {
      // It has its address first, because its elements may point to one another.
      const Location table = tables[constant] = memory.standIn(decl);
      flow.withLifetimes([&] { objects.initialize(table, constant->getInit()); });
    });
    ir::append(constantTables, code);
  }
  return tables[constant];
}

} // namespace parcc::frontend
