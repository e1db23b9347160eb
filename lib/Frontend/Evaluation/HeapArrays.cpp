// Memory from the heap that is freed in the block that takes it is a local array. Whatever else
// would call the allocator refuses, and normalization refuses if the memory is handed on.
#include "Evaluator.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// The element type of a `std::vector` of plain data that is laid out as three pointers, or null.
QualType plainVectorElement(const Unit &unit, QualType type) {
  const auto *vector =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (!isStandardClass(vector, "vector") || unit.replacesAllocator ||
      unit.bytesOf(type) != 3 * ir::sizeOf(ir::Type::Ptr))
    return {};
  const QualType element = vector->getTemplateArgs()[0].getAsType();
  const QualType allocator = vector->getTemplateArgs()[1].getAsType();
  return isStandardClass(allocator->getAsCXXRecordDecl(), "allocator") &&
                 !element->isBooleanType() && element.isTriviallyCopyConstructibleType(unit.context)
             ? element
             : QualType();
}

const CallExpr *asLibraryCall(const Expr *expr, StringRef name) {
  const auto *call = dyn_cast<CallExpr>(expr);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return identifierOf(callee) == name && callee->isExternC() && !callee->hasBody() ? call : nullptr;
}

/// Whether it needs no construction, and has no `operator new[]` or `delete[]` of its own.
bool isPlainData(const ASTContext &context, QualType type) {
  const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return type.isTrivialType(context) &&
         llvm::none_of(std::array{OO_Array_New, OO_Array_Delete}, [&](OverloadedOperatorKind op) {
           return record && record->hasMemberName(context.DeclarationNames.getCXXOperatorName(op));
         });
}

/// `new T[n]` or `new T[n]()`, for plain data.
const CXXNewExpr *asPlainNew(const Expr *expr) {
  const auto *made = dyn_cast<CXXNewExpr>(expr);
  if (!made || !made->getArraySize() || made->getNumPlacementArgs() > 0 ||
      !isPlainData(made->getOperatorNew()->getASTContext(), made->getAllocatedType()))
    return nullptr;
  const auto *list = dyn_cast_or_null<InitListExpr>(made->getInitializer());
  return !made->hasInitializer() || (list && list->getNumInits() == 0) ||
                 isa<ImplicitValueInitExpr, CXXConstructExpr>(made->getInitializer())
             ? made
             : nullptr;
}

const ValueDecl *variableIn(const Expr *expr) {
  const auto *name = dyn_cast<DeclRefExpr>(expr->IgnoreParenCasts());
  return name ? name->getDecl() : nullptr;
}

/// The variable that the statement frees, or null.
const ValueDecl *releasedBy(const Stmt *stmt) {
  const auto *expr = dyn_cast<Expr>(stmt);
  if (const CallExpr *call = expr ? asLibraryCall(expr, "free") : nullptr)
    return variableIn(call->getArg(0));
  const auto *deletion = dyn_cast<CXXDeleteExpr>(stmt);
  return deletion && deletion->isArrayForm() ? variableIn(deletion->getArgument()) : nullptr;
}

/// The variables that the statement sets, with their new values.
std::vector<std::pair<const ValueDecl *, const Expr *>> settingsIn(const Stmt *stmt) {
  std::vector<std::pair<const ValueDecl *, const Expr *>> settings;
  if (const auto *binary = dyn_cast<BinaryOperator>(stmt);
      binary && binary->getOpcode() == BO_Assign && variableIn(binary->getLHS()))
    settings.emplace_back(variableIn(binary->getLHS()), binary->getRHS());
  if (const auto *declaration = dyn_cast<DeclStmt>(stmt))
    for (const Decl *decl : declaration->decls())
      if (const auto *var = dyn_cast<VarDecl>(decl); var && var->hasInit())
        settings.emplace_back(var, var->getInit());
  return settings;
}

/// Whether control may enter or leave the statement other than at its ends.
bool jumpsAcross(const Stmt *stmt, bool inLoop = false, bool inSwitch = false) {
  if (!stmt || isa<LambdaExpr>(stmt))
    return false;
  if (isa<ReturnStmt, GotoStmt, LabelStmt>(stmt) || (isa<ContinueStmt>(stmt) && !inLoop) ||
      (isa<BreakStmt>(stmt) && !inLoop && !inSwitch) || (isa<SwitchCase>(stmt) && !inSwitch))
    return true;
  return llvm::any_of(stmt->children(), [&](const Stmt *child) {
    return jumpsAcross(child, inLoop || isLoop(stmt), inSwitch || isa<SwitchStmt>(stmt));
  });
}

} // namespace

void HeapArrays::findWorkArrays(const CompoundStmt *block) {
  if (unit.replacesAllocator)
    return;
  for (const auto *stmt = block->body_begin(); stmt != block->body_end(); ++stmt)
    for (const auto &[var, initializer] : settingsIn(*stmt)) {
      const Expr *taken = initializer->IgnoreParenCasts();
      if (!asPlainNew(taken) && !asLibraryCall(taken, "malloc") && !asLibraryCall(taken, "calloc"))
        continue;
      const auto *local = dyn_cast<VarDecl>(var);
      if (!local || !local->hasLocalStorage() || !var->getType()->isPointerType() ||
          unit.usageIn(frame().function).escapes(var))
        continue;
      Usage between;
      for (const Stmt *later : llvm::make_range(stmt + 1, block->body_end())) {
        between.add(later);
        if (between.isAssigned(var) || jumpsAcross(later))
          break;
        if (releasedBy(later) == var) {
          workArrays[taken] = var;
          releases.insert(later);
          break;
        }
      }
    }
}

ir::Expr
HeapArrays::allocateArray(StringRef name, QualType element, const ir::Expr &count,
                          llvm::function_ref<void(const Location &, const ir::Expr &)> fill) {
  const ir::Var data = ir::makeVar(name.str(), ir::Type::Ptr);
  const ir::Expr length = emitter.snapshot(ir::cast(ir::Type::I64, count));
  emit(ir::Require{ir::atMost(ir::i64(0), length), placeOf(nullptr),
                   "the size of " + quotedName(data->name) + " is valid"});
  emit(ir::Allocate{data, length * memory.sizeOf(element), placeOf(nullptr)});
  if (fill)
    flow.repeat(length, [&](const ir::Expr &index) {
      Location slot = memory.at(memory.advance(data, index, element), element);
      slot.access.name = data->name;
      fill(slot, index);
    });
  return data;
}

/// For a call of `malloc` or `calloc`, or a plain `new`.
ir::Expr HeapArrays::takeFromHeap(const ValueDecl *var, const Expr *taken) {
  QualType element;
  ir::Expr count;
  bool isCleared = false;
  if (const auto *made = dyn_cast<CXXNewExpr>(taken)) {
    element = made->getAllocatedType();
    count = scalars.value(*made->getArraySize());
    isCleared = made->getInitializationStyle() != CXXNewInitializationStyle::None;
  } else {
    ir::Expr bytes = ir::constant(ir::Type::U64, 1);
    for (const ir::Expr &factor : ordering.argumentValues(cast<CallExpr>(taken)))
      bytes = bytes * ir::cast(ir::Type::U64, factor);
    element = var->getType()->getPointeeType().getUnqualifiedType();
    if (unit.bytesOf(element) == 0 || !countOf(bytes, unit.bytesOf(element)))
      element = unit.context.UnsignedCharTy;
    count = countOf(bytes, unit.bytesOf(element));
    isCleared = asLibraryCall(taken, "calloc");
    element = isCleared ? objects.withAllBytes(element) : element;
  }
  if (!isCleared)
    return allocateArray(var->getName(), element, count, nullptr);
  return allocateArray(var->getName(), element, count,
                       [&](const Location &slot, const ir::Expr &) { objects.clear(slot); });
}

/// One of the pointers that a vector or a `unique_ptr` consists of.
Location HeapArrays::pointerIn(const Location &owner, std::int64_t index) {
  Location field = owner;
  field.type = unit.context.VoidPtrTy;
  field.address = ir::offset(owner.address, ir::i64(index * ir::sizeOf(ir::Type::Ptr)), 1);
  return field;
}

bool HeapArrays::declareWorkPointer(const VarDecl *var) {
  const auto *owner =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(var->getType()->getAsCXXRecordDecl());
  if (!isStandardClass(owner, "unique_ptr") || !var->hasInit() || var->isNRVOVariable() ||
      !isStandardClass(owner->getTemplateArgs()[1].getAsType()->getAsCXXRecordDecl(),
                       "default_delete"))
    return false;
  const ArrayType *array = unit.context.getAsArrayType(owner->getTemplateArgs()[0].getAsType());
  if (!array || !isPlainData(unit.context, array->getElementType()) || unit.replacesAllocator)
    return false;
  const Expr *initializer = var->getInit()->IgnoreImplicit();
  const auto *made = dyn_cast<CXXConstructExpr>(initializer);
  const auto *call = dyn_cast<CallExpr>(initializer);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  ir::Expr data;
  if (made && made->getNumArgs() == 1 && asPlainNew(made->getArg(0)))
    data = takeFromHeap(var, made->getArg(0));
  else if (identifierOf(callee) == "make_unique" && isStandard(callee))
    data = allocateArray(var->getName(), array->getElementType(), scalars.value(call->getArg(0)),
                         [&](const Location &slot, const ir::Expr &) { objects.clear(slot); });
  else
    return false;
  const Location object = memory.allocate(var->getType(), var->getName().str());
  memory.write(pointerIn(object, 0), data);
  frame().variables[var] = object;
  return true;
}

ir::Expr HeapArrays::countBetween(const ir::Expr &first, const ir::Expr &last, QualType element) {
  return ir::binary(ir::Op::FloorDiv, ir::binary(ir::Op::Distance, last, first),
                    memory.sizeOf(element));
}

/// The data of a vector, and its size.
std::pair<ir::Expr, ir::Expr> HeapArrays::elementsOf(const Location &vector, QualType element) {
  Location data = pointerIn(vector, 0);
  data.access.sizeField = ir::SizeField{ir::sizeOf(ir::Type::Ptr), 0};
  const ir::Expr first = memory.read(data);
  return {first, countBetween(first, memory.read(pointerIn(vector, 1)), element)};
}

/// Where the elements of a new vector are copied from, and how many they are. Null if they are not.
std::pair<ir::Expr, ir::Expr> HeapArrays::copiedRange(const CXXConstructExpr *made,
                                                      QualType element) {
  if (made->getConstructor()->isCopyConstructor())
    return elementsOf(lvalues.locate(made->getArg(0)), element);
  if (const auto *list = dyn_cast<CXXStdInitializerListExpr>(unwrap(made->getArg(0)))) {
    const Location array = lvalues.locate(list->getSubExpr());
    return {array.address, memory.lengthOf(unit.context.getAsArrayType(array.type))};
  }
  // Pointers, or the iterators that only wrap one.
  QualType iterator = made->getArg(0)->getType();
  if (wrapsPointer(iterator))
    iterator = cast<ClassTemplateSpecializationDecl>(iterator->getAsCXXRecordDecl())
                   ->getTemplateArgs()[0]
                   .getAsType();
  if (!iterator->isPointerType() ||
      !unit.context.hasSameUnqualifiedType(iterator->getPointeeType(), element))
    return {};
  std::array<ir::Expr, 2> ends;
  ordering.inAnyOrder(made, "the arguments of a constructor", ends.size(), [&](std::size_t index) {
    ends[index] = memory.read(pointerIn(lvalues.locate(made->getArg(index)), 0));
  });
  return {ends[0], countBetween(ends[0], ends[1], element)};
}

bool HeapArrays::isWorkVector(QualType type) const {
  return !plainVectorElement(unit, type).isNull();
}

/// `a = b` for a local vector, which keeps its memory if the sizes agree.
bool HeapArrays::assignWorkVector(const Location &target, const Location &source) {
  const QualType element = plainVectorElement(unit, target.type);
  if (element.isNull() || !element.isTriviallyCopyableType(unit.context) ||
      !memory.isOwn(target.address.var()))
    return false;
  const auto [to, room] = elementsOf(target, element);
  const auto [from, count] = elementsOf(source, element);
  emit(ir::Require{ir::equal(room, count), placeOf(nullptr), "the two vectors have one size"});
  flow.repeat(room, [&, to = to, from = from](const ir::Expr &index) {
    objects.copy(memory.at(memory.advance(to, index, element), element),
                 memory.at(memory.advance(from, index, element), element));
  });
  return true;
}

bool HeapArrays::constructWorkVector(const Location &vector, const CXXConstructExpr *made) {
  const QualType element = plainVectorElement(unit, vector.type);
  if (element.isNull() || made->getNumArgs() == 0)
    return false;
  const auto [source, copied] = copiedRange(made, element);
  if (!source && !made->getConstructor()->getParamDecl(0)->getType()->isIntegerType())
    return false;
  ir::Expr count;
  std::optional<Location> model;
  const bool hasModel = !source && made->getNumArgs() > 1 &&
                        unit.context.hasSameUnqualifiedType(made->getArg(1)->getType(), element);
  ordering.inAnyOrder(made, "the arguments of a constructor", 1 + hasModel, [&](std::size_t index) {
    if (index == 0)
      count = emitter.snapshot(source ? copied
                                      : ir::cast(ir::Type::I64, scalars.value(made->getArg(0))));
    else
      objects.copy(model.emplace(memory.allocate(element)), lvalues.locate(made->getArg(1)));
  });

  const CXXRecordDecl *record = element->getAsCXXRecordDecl();
  const CXXConstructorDecl *defaultConstructor = nullptr;
  if (!source && !model && record && !record->hasTrivialDefaultConstructor()) {
    const auto found = llvm::find_if(record->ctors(), [](const CXXConstructorDecl *candidate) {
      return candidate->isDefaultConstructor();
    });
    if (found == record->ctor_end())
      refuse(Reason::Construct, made, "the vector's elements have no plain default constructor");
    defaultConstructor = *found;
  }
  const auto fill = [&](const Location &slot, const ir::Expr &index) {
    if (source || model)
      return objects.copy(slot, model ? *model
                                      : memory.at(memory.advance(source, index, element), element));
    objects.clear(slot);
    if (!defaultConstructor)
      return;
    std::vector<const Expr *> defaults;
    for (const ParmVarDecl *parameter : defaultConstructor->parameters())
      defaults.push_back(parameter->hasUninstantiatedDefaultArg() ? (unsupported(made), nullptr)
                                                                  : parameter->getDefaultArg());
    const FunctionDecl *definition = inliner.definitionOf(defaultConstructor, made);
    inliner.inlineCall(definition, made, slot.address,
                       inliner.evaluateArguments(definition, defaults));
  };
  const ir::Expr data = allocateArray(vector.access.name.empty() ? "#elements" : vector.access.name,
                                      element, count, fill);
  dataOfVectors.insert(data.var());
  for (const std::int64_t index : {0, 1, 2})
    memory.write(pointerIn(vector, index), index ? memory.advance(data, count, element) : data);

  return true;
}

} // namespace parcc::frontend
