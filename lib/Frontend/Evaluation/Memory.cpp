#include "../Premises.h"
#include "Evaluator.h"
#include "clang/Basic/TargetInfo.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// A part of an object is reached as the object is.
Location partAt(const Location &whole, QualType type, const ir::Expr &address) {
  Location part{whole.type.isVolatileQualified() ? type.withVolatile() : type, address};
  part.access = whole.access;
  part.access.referentBytes = 0;
  part.access.sizeField.reset();
  part.access.recordBytes = 0;
  part.access.isEndPointer = false;
  part.access.anyType |= mayAliasAnything(whole.type);
  return part;
}

/// For the fields of a standard container other than its data pointer, which alone has its name.
void describeContainerField(const Unit &unit, const FieldDecl *field, ir::AccessInfo &access) {
  for (const FieldDecl *data : field->getParent()->fields()) {
    const std::optional<ir::SizeField> size = sizeFieldOf(unit, data);
    if (!size)
      continue;
    access.name += field->getType()->isPointerType() ? "#end" : "#size";
    if (size->elementBytes == 0 && field->getFieldIndex() == data->getFieldIndex() + 1)
      access.isEndPointer = true;
  }
}

/// The bytes of a record that hold a bit-field.
struct BitRange {
  std::int64_t firstByte, bytes, shift, width;
};

BitRange bitsOf(const FieldDecl *field) {
  const auto start = static_cast<std::int64_t>(field->getASTContext().getFieldOffset(field));
  const std::int64_t width = field->getBitWidthValue();
  return {start / 8, (start % 8 + width + 7) / 8, start % 8, width};
}

} // namespace

bool mayAliasAnything(QualType type) {
  for (const auto *alias = type->getAs<TypedefType>(); alias;
       alias = alias->desugar()->getAs<TypedefType>())
    if (alias->getDecl()->hasAttr<MayAliasAttr>())
      return true;
  const TagDecl *tag = type->getAsTagDecl();
  return tag && tag->hasAttr<MayAliasAttr>();
}

bool isUnderaligned(const Unit &unit, QualType type) {
  return !type->isIncompleteType() && !type->isFunctionType() &&
         unit.context.getTypeAlign(type) < unit.context.getTypeAlign(type.getCanonicalType());
}

Location Memory::standIn(const ValueDecl *decl) {
  const Location copy = allocate(decl->getType().getNonReferenceType(), decl->getName().str());
  copies.insert(copy.address.var());
  return copy;
}

/// Unlike `addressOf`, which serves a reference, it prefers a constant's own address to a copy's.
ir::Expr Memory::ownAddressOf(const Location &location) {
  const auto *var = dyn_cast_or_null<VarDecl>(location.constant);
  return var && var->hasGlobalStorage() && inputs.canName(var) ? inputs.addressOf(var)
                                                               : addressOf(location);
}

Location Memory::allocate(QualType type, const std::string &name) {
  const ir::Var pointer = ir::makeVar(name, ir::Type::Ptr);
  const ir::Allocate allocation{pointer, sizeOf(type), placeOf(nullptr)};
  if (allocation.bytes.asInteger())
    emitter.reserve(allocation);
  else
    emit(allocation);
  ownObjects.insert(pointer);
  Location location{type, pointer};
  location.access.name = namesOfAddresses[pointer] = name;
  return location;
}

Location Memory::at(const ir::Expr &address, QualType type) {
  Location location{type, address};
  if (const auto named = namesOfAddresses.find(address); named != namesOfAddresses.end())
    location.access.name = named->second;
  else if (address.is(ir::Op::Read))
    location.access.name = address.var()->name;
  return location;
}

ir::Expr Memory::addressOf(const Location &location) {
  if (location.value) {
    const Location copy = location.constant ? standIn(location.constant) : allocate(location.type);
    write(copy, location.value);
    return copy.address;
  }
  invariant(location.address && !location.bitField, "this lvalue has no address");
  if (!location.access.name.empty())
    namesOfAddresses[location.address] = location.access.name;
  return location.address;
}

Location Memory::fieldOf(const Location &record, const FieldDecl *field) {
  const RecordDecl *parent = field->getParent();
  evaluation.fields.insert(field);
  if (const auto *closure = dyn_cast<CXXRecordDecl>(parent);
      closure && closure->isLambda() && !ownClosures.contains(closure)) {
    if (!hasSettledCaptures(closure))
      refuse(Reason::Construct, nullptr,
             "compilers differ in how they lay out the lambda on line " +
                 std::to_string(unit.placeOf(closure->getLocation()).line) +
                 "; list its captures, or define it within the loop");
    evaluation.mostCaptures = std::max(evaluation.mostCaptures, closure->capture_size());
  }
  // In C, GCC computes with such a field in a type of its width, and Clang in the declared type.
  if (field->isBitField() && !unit.context.getLangOpts().CPlusPlus &&
      field->getBitWidthValue() > 32 && field->getBitWidthValue() < 64)
    refuse(Reason::Construct, nullptr,
           "compilers differ in arithmetic on the wide bit-field '" + field->getName().str() + "'");
  const auto bits = static_cast<std::int64_t>(unit.context.getFieldOffset(field));
  Location part = partAt(record, field->getType(),
                         field->isBitField() ? record.address
                                             : ir::offset(record.address, ir::i64(bits / 8), 1));
  part.bitField = field->isBitField() ? field : nullptr;
  part.access.anyType |= parent->isUnion() || parent->hasAttr<MayAliasAttr>();
  part.access.unaligned |= isUnderaligned(unit, record.type);
  const CharUnits needed = unit.context.getTypeAlignInChars(
      unit.context.getBaseElementType(field->getType()).getCanonicalType());
  part.access.unaligned |=
      !field->isBitField() && (bits / 8 % needed.getQuantity() != 0 ||
                               unit.context.getASTRecordLayout(parent).getAlignment() < needed);
  if (unit.isUsers(field->getLocation()) && field->getIdentifier())
    part.access.name =
        (record.access.name.empty() || record.access.name == "self" ? ""
                                                                    : record.access.name + '.') +
        field->getName().str();
  else if (!(part.access.sizeField = sizeFieldOf(unit, field)))
    describeContainerField(unit, field, part.access);
  if (unit.scalarTypeOf(field->getType()) && !field->isBitField() && !parent->isUnion() &&
      !parent->hasFlexibleArrayMember()) {
    part.access.recordOffset = bits / 8;
    part.access.recordBytes = unit.context.getASTRecordLayout(parent).getDataSize().getQuantity();
  }
  if (field->getType()->isReferenceType())
    part.access.referentBytes = unit.bytesOf(field->getType().getNonReferenceType());
  return part;
}

Location Memory::baseOf(const Location &record, const CXXRecordDecl *base) {
  const CXXRecordDecl *derived = record.type->getAsCXXRecordDecl();
  if (derived->getNumVBases() > 0)
    refuse(Reason::Construct, nullptr, "virtual base classes are not supported");
  const CharUnits offset = unit.context.getASTRecordLayout(derived).getBaseClassOffset(base);
  return partAt(record, unit.context.getCanonicalTagType(base),
                ir::offset(record.address, ir::i64(offset.getQuantity()), 1));
}

Location Memory::elementOf(const Location &array, const ir::Expr &index) {
  const QualType element = unit.context.getAsArrayType(array.type)->getElementType();
  return partAt(array, element, advance(array.address, index, element));
}

Location Memory::referentOf(const Location &reference) {
  if (!reference.type->isReferenceType())
    return reference;
  Location referent = at(read(reference), reference.type.getNonReferenceType());
  referent.access.name = reference.access.name;
  return referent;
}

ir::Expr Memory::lengthOf(const ArrayType *array) {
  if (const auto *fixed = dyn_cast<ConstantArrayType>(array))
    return ir::i64(fixed->getSExtSize());
  const auto *variable = dyn_cast<VariableArrayType>(array);
  const Expr *size = variable ? variable->getSizeExpr() : nullptr;
  if (!size)
    refuse(Reason::Construct, nullptr, "an array has no known length");
  if (const ir::Expr bound = frame().arrayLengths.lookup(size))
    return bound;
  // The type was declared before the region. Its length can be computed again if nothing changed.
  const Usage &usage = unit.usageIn(statementRange.start.function);
  const bool mayDiffer = anyNode(size, [&](const Stmt *node) {
    if (const auto *name = dyn_cast<DeclRefExpr>(node)) {
      const auto *var = dyn_cast<VarDecl>(name->getDecl());
      return var && !(var->hasLocalStorage() && var->getType()->isIntegerType() &&
                      usage.neverChanges(var) && inputs.canName(var));
    }
    return !isa<IntegerLiteral, BinaryOperator, ParenExpr, CastExpr>(node);
  });
  if (!mayDiffer && stack.frames.size() == 1)
    return ir::cast(ir::Type::I64, scalars.value(size));
  if (const ir::Expr measured = inputs.lengthOf(size))
    return measured;
  refuse(Reason::Construct, size, "this length of an array cannot be recovered at the loop");
}

void Memory::bindArrayLengths(QualType type) {
  // The lengths in a type that is named or deduced were bound where they are written.
  while (type->isVariablyModifiedType() && !isa<TypedefType, DeducedType, DecltypeType>(type)) {
    if (const auto *named = dyn_cast<TypeOfExprType>(type)) {
      scalars.discard(named->getUnderlyingExpr());
      return;
    }
    if (const auto *array = dyn_cast<ArrayType>(type)) {
      const auto *variable = dyn_cast<VariableArrayType>(array);
      if (variable && variable->getSizeExpr()) {
        const ir::Expr length = ir::cast(ir::Type::I64, scalars.value(variable->getSizeExpr()));
        frame().arrayLengths[variable->getSizeExpr()] = length;
      }
      type = array->getElementType();
    } else if (isa<PointerType, ReferenceType>(type)) {
      type = type->getPointeeType();
    } else if (const auto *function = dyn_cast<FunctionType>(type)) {
      type = function->getReturnType();
    } else if (const QualType plainer = type.getSingleStepDesugaredType(unit.context);
               plainer != type) {
      type = plainer;
    } else {
      return;
    }
  }
}

ir::Expr Memory::sizeOf(QualType type) {
  if (type->isVoidType())
    return ir::i64(1);
  if (type->isIncompleteType() || type->isConstantSizeType())
    return ir::i64(unit.bytesOf(type));
  const ArrayType *array = unit.context.getAsArrayType(type);
  return lengthOf(array) * sizeOf(array->getElementType());
}

ir::Expr Memory::advance(const ir::Expr &pointer, const ir::Expr &index, QualType element) {
  ir::Expr scaled = ir::cast(ir::Type::I64, index);
  while (!element->isVoidType() && !element->isIncompleteType() && !element->isConstantSizeType()) {
    const ArrayType *row = unit.context.getAsArrayType(element);
    scaled = scaled * lengthOf(row);
    element = row->getElementType();
  }
  const std::int64_t size = *sizeOf(element).asInteger();
  if (!element->isScalarType() && scaled.asInteger() != 0)
    inputs.noteReachBeyond(pointer, size);
  return ir::offset(pointer, scaled, size);
}

/// A pointer to a first member may become one to its whole record, and bytes lead anywhere.
void Memory::noteReinterpretation(const ir::Expr &pointer, QualType pointee) {
  const bool isByte = pointee->isCharType() || pointee->isStdByteType();
  inputs.noteReachBeyond(pointer, isByte ? INT64_MAX : unit.bytesOf(pointee) - 1);
}

std::int64_t Memory::baseOffsetOf(const CastExpr *cast) {
  const bool isDown = cast->getCastKind() == CK_BaseToDerived;
  const QualType type = isDown ? cast->getType() : cast->getSubExpr()->getType();
  const CXXRecordDecl *record =
      type->isPointerType() ? type->getPointeeCXXRecordDecl() : type->getAsCXXRecordDecl();
  std::int64_t offset = 0;
  for (const CXXBaseSpecifier *step : cast->path()) {
    if (step->isVirtual())
      refuse(Reason::Construct, cast, "virtual base classes are not supported");
    const CXXRecordDecl *base = step->getType()->getAsCXXRecordDecl();
    offset += unit.context.getASTRecordLayout(record).getBaseClassOffset(base).getQuantity();
    record = base;
  }
  if (isDown)
    inputs.noteDowncast();
  return isDown ? -offset : offset;
}

ir::AccessRef Memory::accessTo(const Location &location) {
  ir::AccessInfo access = location.access;
  if (!access.place) {
    access.place = placeOf(nullptr);
    const auto *expr = dyn_cast<Expr>(stack.current);
    // What is assigned through a proxy, as `v[i]` of a `vector<bool>`, is spelled as the proxy.
    if (const auto *call = dyn_cast<CXXOperatorCallExpr>(stack.current);
        call && call->isAssignmentOp() && call->getArg(0)->IgnoreImplicit()->isPRValue())
      expr = call->getArg(0);
    access.spelling = expr ? lvalues.spellingOf(expr).spelling : access.name;
  }
  if (location.type.isVolatileQualified())
    refuse(Reason::SideEffect, nullptr, "'" + access.spelling + "' is volatile");
  access.unaligned |= isUnderaligned(unit, location.type);
  access.anyType |= location.type->isCharType() || location.type->isStdByteType() ||
                    location.bitField || mayAliasAnything(location.type);
  return std::make_shared<const ir::AccessInfo>(std::move(access));
}

ir::Expr Memory::read(const Location &location) {
  if (location.value)
    return location.value;
  if (location.var)
    return emitter.snapshot(location.var);
  if (location.bitField)
    return readBits(location);
  const ir::Expr loaded =
      emitter.snapshot(ir::load(typeOf(location.type), location.address, accessTo(location)));
  const auto findsEnd = [](const Frame &call) {
    return isStandard(call.function) &&
           llvm::is_contained({"end", "cend", "back"}, identifierOf(call.function));
  };
  return location.access.isEndPointer && llvm::any_of(stack.frames, findsEnd)
             ? asOffsetFromData(location, loaded)
             : loaded;
}

/// What is reached from the end of a vector is then in the same array as all the rest.
ir::Expr Memory::asOffsetFromData(const Location &field, const ir::Expr &end) {
  constexpr std::int64_t distance = 8;
  Location data = field;
  data.address = ir::offset(field.address, ir::i64(-distance), 1);
  data.access.isEndPointer = false;
  data.access.recordBytes = 0;
  data.access.sizeField = ir::SizeField{distance, 0};
  data.access.name = StringRef(field.access.name).rsplit("#end").first.str();
  const QualType element = field.type->getPointeeType();
  const ir::Expr begin = read(data);
  return advance(begin, heap.countBetween(begin, end, element), element);
}

void Memory::write(const Location &location, const ir::Expr &value) {
  const ir::Expr converted = ir::cast(typeOf(location.type), value);
  invariant(!location.value, "a constant is assigned");
  ++writes;
  if (location.var)
    emit(ir::Assign{location.var, converted,
                    location.access.place ? location.access.place : placeOf(nullptr)});
  else if (location.bitField)
    writeBits(location, converted);
  else
    emit(ir::Store{location.address, converted, accessTo(location)});
}

ir::Expr Memory::readBits(const Location &location) {
  const auto [firstByte, bytes, shift, width] = bitsOf(location.bitField);
  if (bytes > 8 || unit.context.getTargetInfo().isBigEndian())
    refuse(Reason::Construct, nullptr, "the layout of a bit-field is not supported");
  ir::Expr word = ir::constant(ir::Type::U64, 0);
  for (std::int64_t index = 0; index < bytes; ++index) {
    const ir::Expr byte = emitter.snapshot(
        ir::load(ir::Type::U8, ir::offset(location.address, ir::i64(firstByte + index), 1),
                 accessTo(location)));
    word = ir::binary(ir::Op::BitOr, word,
                      ir::binary(ir::Op::Shl, ir::cast(ir::Type::U64, byte), ir::i64(8 * index)));
  }
  const ir::Type type = typeOf(location.type);
  const ir::Expr atTop = ir::cast(ir::isSigned(type) ? ir::Type::I64 : ir::Type::U64,
                                  ir::binary(ir::Op::Shl, word, ir::i64(64 - shift - width)));
  return ir::cast(type, ir::binary(ir::Op::Shr, atTop, ir::i64(64 - width)));
}

void Memory::writeBits(const Location &location, const ir::Expr &value) {
  const auto [firstByte, bytes, shift, width] = bitsOf(location.bitField);
  if (bytes > 8 || unit.context.getTargetInfo().isBigEndian())
    refuse(Reason::Construct, nullptr, "the layout of a bit-field is not supported");
  const std::uint64_t mask = llvm::maskTrailingOnes<std::uint64_t>(width) << shift;
  const ir::Expr word =
      emitter.snapshot(ir::binary(ir::Op::Shl, ir::cast(ir::Type::U64, value), ir::i64(shift)));
  for (std::int64_t index = 0; index < bytes; ++index) {
    const ir::Expr address = ir::offset(location.address, ir::i64(firstByte + index), 1);
    const ir::Expr own = ir::constant(ir::Type::U8, static_cast<std::int64_t>(mask >> 8 * index));
    ir::Expr byte = ir::cast(ir::Type::U8, ir::binary(ir::Op::Shr, word, ir::i64(8 * index)));
    if (own.asInteger() != 0xff)
      byte =
          ir::binary(ir::Op::BitOr, ir::binary(ir::Op::BitAnd, byte, own),
                     ir::binary(ir::Op::BitAnd, ir::load(ir::Type::U8, address, accessTo(location)),
                                ir::unary(ir::Op::BitNot, own)));
    emit(ir::Store{address, byte, accessTo(location)});
  }
}

} // namespace parcc::frontend
