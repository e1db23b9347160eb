#include "Evaluator.h"
#include "llvm/Support/SaveAndRestore.h"
#include <numeric>

using namespace clang;

namespace parcc::frontend {
namespace {

/// The type as which the first `size` bytes of an object are moved.
QualType chunksOf(const ASTContext &context, QualType type, std::int64_t size) {
  const std::int64_t bytes =
      std::gcd(std::min<std::int64_t>(context.getTypeAlignInChars(type).getQuantity(), 8), size);
  const llvm::APInt count(64, size / bytes);
  return context.getConstantArrayType(context.getIntTypeForBitwidth(8 * bytes, false), count,
                                      nullptr, ArraySizeModifier::Normal, 0);
}

/// The size of a union without the padding that a neighbour may lie in.
std::int64_t dataBytesOf(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  const auto *members = dyn_cast<CXXRecordDecl>(record);
  if (members && members->isEmpty())
    return 0;
  return record->getASTContext().getASTRecordLayout(record).getDataSize().getQuantity();
}

/// Whether loads and stores of its scalars move every bit of it.
bool isDense(const ASTContext &context, QualType type) {
  if (const ArrayType *array = context.getAsArrayType(type))
    return isDense(context, array->getElementType());
  if (const auto *complex = type->getAs<ComplexType>())
    return isDense(context, complex->getElementType());
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record)
    return !type->isBooleanType() && !type->isSpecificBuiltinType(BuiltinType::LongDouble);
  if (record->isUnion())
    return dataBytesOf(type) == context.getTypeSizeInChars(type).getQuantity();
  std::vector<QualType> parts;
  if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
    for (const CXXBaseSpecifier &base : derived->bases())
      if (!base.getType()->getAsCXXRecordDecl()->isEmpty())
        parts.push_back(base.getType());
  for (const FieldDecl *field : record->fields()) {
    if (field->isBitField())
      return false;
    parts.push_back(field->getType());
  }
  std::uint64_t bits = 0;
  for (const QualType part : parts)
    bits += isDense(context, part) ? context.getTypeSize(part) : 0;
  return bits == context.getTypeSize(type);
}

} // namespace

/// A type of the same size as which `memcpy` and `memset` reach every byte, padding too.
QualType Objects::withAllBytes(QualType type) const {
  return isDense(unit.context, type) ? type : chunksOf(unit.context, type, unit.bytesOf(type));
}

/// Visits the corresponding scalars of two objects of the first one's type.
void Objects::forEachScalar(const Location &first, const Location &second,
                            llvm::function_ref<void(const Location &, const Location &)> visit) {
  const auto both = [&](auto part) { forEachScalar(part(first), part(second), visit); };
  if (const ArrayType *array = unit.context.getAsArrayType(first.type)) {
    if (!isa<IncompleteArrayType>(array))
      flow.repeat(memory.lengthOf(array), [&](const ir::Expr &index) {
        both([&](const Location &whole) { return memory.elementOf(whole, index); });
      });
  } else if (first.type->isAnyComplexType()) {
    for (const int index : {0, 1})
      both([&](const Location &whole) { return complexes.partOf(whole, index); });
  } else if (first.type->isUnionType()) {
    both([&](Location whole) {
      whole.type = chunksOf(unit.context, first.type, dataBytesOf(first.type));
      whole.access.anyType = true;
      return whole;
    });
  } else if (const RecordDecl *record = first.type->getAsRecordDecl()) {
    if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
      for (const CXXBaseSpecifier &base : derived->bases())
        both([&](const Location &whole) {
          return memory.baseOf(whole, base.getType()->getAsCXXRecordDecl());
        });
    for (const FieldDecl *field : record->fields())
      if (!field->isUnnamedBitField())
        both([&](const Location &whole) { return memory.fieldOf(whole, field); });
  } else {
    visit(first, second);
  }
}

void Objects::copy(const Location &target, const Location &source) {
  Location from = source;
  from.type = source.type.isVolatileQualified() ? target.type.withVolatile() : target.type;
  forEachScalar(target, from, [&](const Location &to, const Location &part) {
    memory.write(to, memory.read(part));
  });
}

void Objects::clear(const Location &target) {
  forEachScalar(target, target, [&](const Location &part, const Location &) {
    memory.write(part, ir::constant(typeOf(part.type), 0));
  });
}

void Objects::initialize(const Location &target, const Expr *written) {
  const Expr *expr = unwrap(written);
  const QualType type = target.type;
  if (isa<NoInitExpr>(expr))
    return;
  if (type->isReferenceType())
    return memory.write(target, memory.addressOf(lvalues.locate(written)));
  if (type->isScalarType() && !type->isAnyComplexType())
    return memory.write(target, scalars.value(written));
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(expr))
    return clear(target);
  if (const auto *callExpr = dyn_cast<CallExpr>(expr);
      callExpr && !expr->isGLValue() && !isComplexOfParts(expr))
    return void(inliner.call(callExpr, &target));
  if (const auto *choice = dyn_cast<ConditionalOperator>(expr); choice && !expr->isGLValue()) {
    const auto arm = [&](const Expr *operand) {
      if (!executor.failsIfReached(operand))
        initialize(target, operand);
    };
    return flow.branch(
        truthOf(scalars.value(choice->getCond())), [&] { arm(choice->getTrueExpr()); },
        [&] { arm(choice->getFalseExpr()); });
  }
  if (type->isAnyComplexType()) {
    const Complex parts = complexes.complexValue(expr);
    memory.write(complexes.partOf(target, 0), parts.real);
    return memory.write(complexes.partOf(target, 1), parts.imaginary);
  }
  if (const auto *text = dyn_cast<StringLiteral>(expr)) {
    clear(target);
    const std::int64_t room = *memory.lengthOf(unit.context.getAsArrayType(type)).asInteger();
    for (std::int64_t index = 0; index < std::min<std::int64_t>(room, text->getLength()); ++index)
      memory.write(memory.elementOf(target, ir::i64(index)), ir::i64(text->getCodeUnit(index)));
    return;
  }
  if (const auto *literal = dyn_cast<CompoundLiteralExpr>(expr))
    return initialize(target, literal->getInitializer());
  if (expr->isGLValue() || isa<MemberExpr, OpaqueValueExpr>(expr))
    return copy(target, lvalues.locate(expr));
  if (const auto *construction = dyn_cast<CXXConstructExpr>(expr))
    return construct(target, construction);
  if (const auto *list = dyn_cast<InitListExpr>(expr))
    return initializeFromList(target, list, list->inits(), list->getArrayFiller(),
                              list->getInitializedFieldInUnion());
  if (const auto *list = dyn_cast<CXXParenListInitExpr>(expr))
    return initializeFromList(target, list, list->getInitExprs(), list->getArrayFiller(),
                              list->getInitializedFieldInUnion());
  if (const auto *list = dyn_cast<CXXStdInitializerListExpr>(expr))
    return initializeList(target, list);
  if (const auto *lambda = dyn_cast<LambdaExpr>(expr)) {
    const CXXRecordDecl *closure = lambda->getLambdaClass();
    if (stack.frames.size() == 1 ||
        !frame().function->getDeclaredReturnType()->getContainedAutoType())
      memory.noteOwnClosure(closure);
    const std::vector<const FieldDecl *> fields(closure->field_begin(), closure->field_end());
    return ordering.inAnyOrder(
        lambda, "the captures of a lambda", fields.size(), [&](std::size_t index) {
          const Expr *capture = lambda->capture_init_begin()[index];
          capture ? initialize(memory.fieldOf(target, fields[index]), capture)
                  : unsupported(lambda);
        });
  }
  if (const auto *elements = dyn_cast<ArrayInitLoopExpr>(expr)) {
    const Location source = lvalues.locate(elements->getCommonExpr()->getSourceExpr());
    lvalues.bind(elements->getCommonExpr(), source);
    return flow.repeat(ir::i64(elements->getArraySize().getSExtValue()),
                       [&](const ir::Expr &index) {
                         const llvm::SaveAndRestore position(stack.arrayInitIndex, index);
                         initialize(memory.elementOf(target, index), elements->getSubExpr());
                       });
  }
  if (const auto *inherited = dyn_cast<CXXInheritedCtorInitExpr>(expr)) {
    std::vector<Location> arguments;
    for (const ParmVarDecl *parameter : frame().function->parameters()) {
      const Location own = frame().variables.lookup(parameter);
      const bool isScalar = unit.scalarTypeOf(own.type) && !parameter->getType()->isReferenceType();
      arguments.push_back(isScalar ? Location{.type = own.type, .value = memory.read(own)} : own);
    }
    return void(
        inliner.inlineCall(inherited->getConstructor(), expr, memory.addressOf(target), arguments));
  }
  if (const auto *cast = dyn_cast<CastExpr>(expr)) {
    const CastKind kind = cast->getCastKind();
    if (kind == CK_LValueToRValue || kind == CK_NoOp || kind == CK_ConstructorConversion ||
        kind == CK_UserDefinedConversion)
      return initialize(target, cast->getSubExpr());
  }
  if (const auto *binary = dyn_cast<BinaryOperator>(expr)) {
    if (binary->isCommaOp())
      return scalars.discard(binary->getLHS()), initialize(target, binary->getRHS());
    if (binary->isAssignmentOp())
      return copy(target, scalars.assign(binary));
    if (binary->getOpcode() == BO_Cmp)
      return compareThreeWays(target, binary);
  }
  unsupported(expr);
}

/// The result of `<=>` is a class with one integer in it.
void Objects::compareThreeWays(const Location &target, const BinaryOperator *comparison) {
  ir::Expr left, right;
  ordering.inAnyOrder(
      comparison, [&] { left = scalars.value(comparison->getLHS()); },
      [&] { right = scalars.value(comparison->getRHS()); });
  const ComparisonCategoryInfo &category = unit.context.CompCategories.getInfoForType(target.type);
  const Location field = memory.fieldOf(target, *target.type->getAsRecordDecl()->field_begin());
  const auto code = [&](const ComparisonCategoryInfo::ValueInfo *result) {
    return ir::constant(typeOf(field.type), result->getIntValue().getExtValue());
  };
  ir::Expr rest = code(category.getGreater());
  if (category.isPartial())
    rest = ir::select(ir::less(right, left), rest, code(category.getUnordered()));
  memory.write(field, ir::select(ir::less(left, right), code(category.getLess()),
                                 ir::select(ir::equal(left, right),
                                            code(category.getEqualOrEquiv()), rest)));
}

void Objects::initializeFromList(const Location &target, const Expr *list, ArrayRef<Expr *> values,
                                 const Expr *filler, const FieldDecl *unionMember) {
  // Only C++ orders the elements of a list.
  const auto forEachPart = [&](std::size_t count, llvm::function_ref<void(std::size_t)> part) {
    if (unit.context.getLangOpts().CPlusPlus11 || !list->HasSideEffects(unit.context))
      llvm::for_each(llvm::seq(count), part);
    else
      ordering.inAnyOrder(list, "the elements of a list", count, part);
  };
  if (const ArrayType *array = unit.context.getAsArrayType(target.type)) {
    if (const auto *braces = dyn_cast<InitListExpr>(list); braces && braces->isStringLiteralInit())
      return initialize(target, values.front());
    const ir::Expr given = ir::i64(static_cast<std::int64_t>(values.size()));
    forEachPart(values.size(), [&](std::size_t index) {
      initialize(memory.elementOf(target, ir::i64(static_cast<std::int64_t>(index))),
                 values[index]);
    });
    return flow.repeat(memory.lengthOf(array) - given, [&](const ir::Expr &index) {
      const Location element = memory.elementOf(target, index + given);
      filler ? initialize(element, filler) : clear(element);
    });
  }
  const RecordDecl *record = target.type->getAsRecordDecl();
  if (!record)
    unsupported(list);
  const auto takeNext = [&](const Location &part) {
    if (values.empty())
      return clear(part);
    const Expr *next = values.consume_front();
    const llvm::SaveAndRestore object(stack.initializedObject, isa<CXXDefaultInitExpr>(next)
                                                                   ? target.address
                                                                   : stack.initializedObject);
    initialize(part, next);
  };
  if (record->isUnion()) {
    clear(target);
    if (unionMember)
      takeNext(memory.fieldOf(target, unionMember));
    return;
  }
  std::vector<Location> parts;
  if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
    for (const CXXBaseSpecifier &base : derived->bases())
      parts.push_back(memory.baseOf(target, base.getType()->getAsCXXRecordDecl()));
  for (const FieldDecl *field : record->fields())
    if (!field->isUnnamedBitField())
      parts.push_back(memory.fieldOf(target, field));
  forEachPart(parts.size(), [&](std::size_t index) { takeNext(parts[index]); });
}

/// A `std::initializer_list` is a pointer, and a length or another pointer.
void Objects::initializeList(const Location &target, const CXXStdInitializerListExpr *list) {
  const Location array = lvalues.locate(list->getSubExpr());
  const ir::Expr length = memory.lengthOf(unit.context.getAsArrayType(array.type));
  const auto first = target.type->getAsRecordDecl()->field_begin(), second = std::next(first);
  memory.write(memory.fieldOf(target, *first), array.address);
  memory.write(memory.fieldOf(target, *second), second->getType()->isPointerType()
                                                    ? memory.elementOf(array, length).address
                                                    : length);
}

void Objects::construct(const Location &target, const CXXConstructExpr *expr) {
  if (const ArrayType *array = unit.context.getAsArrayType(target.type))
    return flow.repeat(memory.lengthOf(array), [&](const ir::Expr &index) {
      construct(memory.elementOf(target, index), expr);
    });
  const CXXConstructorDecl *constructor = expr->getConstructor();
  evaluation.elidesCopy |= expr->isElidable() && hasObservableCopies(target.type);
  if (expr->isElidable())
    if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(expr->getArg(0)))
      return initialize(target, temporary->getSubExpr());
  if (heap.constructWorkVector(target, expr))
    return;
  if (expr->requiresZeroInitialization())
    clear(target);
  if (constructor->isTrivial() && constructor->isCopyOrMoveConstructor())
    return copy(target, lvalues.locate(expr->getArg(0)));
  if (constructor->isTrivial())
    return;
  if (constructor->getParent()->isDynamicClass())
    refuse(Reason::Construct, expr, "it constructs an object with virtual functions or bases");
  const FunctionDecl *definition = inliner.definitionOf(constructor, expr);
  const std::vector<Location> arguments = inliner.evaluateArguments(
      definition, {expr->getArgs(), expr->getNumArgs()}, [] {}, expr->isListInitialization());
  inliner.inlineCall(definition, expr, memory.addressOf(target), arguments);
}

void Objects::initializeMembers(const CXXConstructorDecl *constructor) {
  const Location object =
      memory.at(frame().self, unit.context.getCanonicalTagType(constructor->getParent()));
  for (const CXXCtorInitializer *initializer : constructor->inits()) {
    Location part = object;
    if (initializer->isBaseInitializer())
      part = memory.baseOf(object, initializer->getBaseClass()->getAsCXXRecordDecl());
    else if (initializer->isMemberInitializer())
      part = memory.fieldOf(object, initializer->getMember());
    else if (initializer->isIndirectMemberInitializer())
      for (const NamedDecl *step : initializer->getIndirectMember()->chain())
        part = memory.fieldOf(part, cast<FieldDecl>(step));
    flow.withLifetimes([&] { initialize(part, initializer->getInit()); });
  }
}

void Objects::destroy(const Location &object) {
  if (!object.type.isDestructedType() || heap.isWorkVector(object.type))
    return;
  if (const ArrayType *array = unit.context.getAsArrayType(object.type)) {
    const ir::Expr last = memory.lengthOf(array) - ir::i64(1);
    return flow.repeat(memory.lengthOf(array), [&](const ir::Expr &index) {
      destroy(memory.elementOf(object, last - index));
    });
  }
  const CXXRecordDecl *record = object.type->getAsCXXRecordDecl();
  if (record->isDynamicClass())
    refuse(Reason::Construct, nullptr, "it destroys an object with virtual functions or bases");
  if (!record->getDestructor()->isDefaulted())
    inliner.inlineCall(record->getDestructor(), nullptr, memory.addressOf(object), {});
  if (record->isUnion())
    return;
  const std::vector<const FieldDecl *> fields(record->field_begin(), record->field_end());
  for (const FieldDecl *field : llvm::reverse(fields))
    destroy(memory.fieldOf(object, field));
  for (const CXXBaseSpecifier &base : llvm::reverse(record->bases()))
    destroy(memory.baseOf(object, base.getType()->getAsCXXRecordDecl()));
}

} // namespace parcc::frontend
