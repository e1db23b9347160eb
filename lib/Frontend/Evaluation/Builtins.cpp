// What the C library and the compiler provide without a body, and what containers promise.
#include "Evaluator.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// Of `double`; each also has an `f` and an `l` form.
constexpr std::array silentMath = {"ceil", "copysign", "fabs", "floor",     "fmax", "fmin",
                                   "rint", "round",    "cbrt", "nearbyint", "trunc"};
constexpr std::array mathThatSetsErrno = {
    "acos",  "acosh",     "asin",      "asinh", "atan",  "atan2",  "atanh",   "cos",
    "cosh",  "erf",       "erfc",      "exp",   "exp2",  "exp10",  "expm1",   "fdim",
    "fma",   "fmod",      "hypot",     "ilogb", "ldexp", "llrint", "llround", "log",
    "log10", "log1p",     "log2",      "logb",  "lrint", "lround", "pow",     "scalbn",
    "sin",   "nextafter", "remainder", "sinh",  "sqrt",  "tan",    "tanh",    "tgamma"};

template <class Names> bool isMathIn(const Names &names, StringRef name) {
  return llvm::is_contained(names, name) || ((name.ends_with("f") || name.ends_with("l")) &&
                                             llvm::is_contained(names, name.drop_back()));
}

std::string mathName(StringRef stem, ir::Type type) {
  return stem.str() + (type == ir::Type::F32 ? "f" : type == ir::Type::F64 ? "" : "l");
}

/// What a pointer pointed to before it became a `void *`.
QualType pointeeOf(const Expr *pointer) {
  const QualType type = pointer->IgnoreParenCasts()->getType();
  if (const ArrayType *array = type->getAsArrayTypeUnsafe())
    return array->getElementType();
  return type->getPointeeType();
}

/// Whether the statement that holds `expr` only compares it with zero.
bool isOnlyTested(const Expr *expr, const Stmt *body, bool hasSign) {
  const auto isIt = [&](const Expr *operand) {
    return operand && operand->IgnoreParenImpCasts() == expr;
  };
  return anyNode(body, [&](const Stmt *node) {
    if (const auto *cast = dyn_cast<CastExpr>(node))
      return cast->getType()->isBooleanType() && isIt(cast->getSubExpr());
    if (const auto *unary = dyn_cast<UnaryOperator>(node))
      return unary->getOpcode() == UO_LNot && isIt(unary->getSubExpr());
    if (const auto *branch = dyn_cast<IfStmt>(node))
      return isIt(branch->getCond());
    if (const auto *choice = dyn_cast<ConditionalOperator>(node))
      return isIt(choice->getCond());
    const auto *binary = dyn_cast<BinaryOperator>(node);
    if (binary && binary->isLogicalOp())
      return isIt(binary->getLHS()) || isIt(binary->getRHS());
    const auto *zero = binary && (hasSign ? binary->isComparisonOp() : binary->isEqualityOp())
                           ? dyn_cast<IntegerLiteral>(binary->getRHS()->IgnoreParenImpCasts())
                           : nullptr;
    return zero && zero->getValue().isZero() && isIt(binary->getLHS());
  });
}

bool names(const Expr *expr, const ValueDecl *decl) {
  const auto *name = dyn_cast<DeclRefExpr>(expr->IgnoreUnlessSpelledInSource());
  return name && name->getDecl() == decl;
}

/// Whether it applies the operator, built in or overloaded, to just these variables.
bool isOperation(const Stmt *stmt, OverloadedOperatorKind kind,
                 ArrayRef<const ValueDecl *> variables) {
  std::vector<const Expr *> operands;
  if (const auto *call = dyn_cast<CXXOperatorCallExpr>(stmt); call && call->getOperator() == kind)
    operands.assign(call->arg_begin(), call->arg_end());
  else if (const auto *binary = dyn_cast<BinaryOperator>(stmt);
           binary && BinaryOperator::getOverloadedOperator(binary->getOpcode()) == kind)
    operands = {binary->getLHS(), binary->getRHS()};
  else if (const auto *unary = dyn_cast<UnaryOperator>(stmt);
           unary && UnaryOperator::getOverloadedOperator(unary->getOpcode()) == kind)
    operands = {unary->getSubExpr()};
  return std::ranges::equal(operands, variables, names);
}

bool returns(const Stmt *stmt, const ValueDecl *decl) {
  if (const auto *block = dyn_cast<CompoundStmt>(stmt))
    return block->size() == 1 && returns(block->body_front(), decl);
  const auto *result = dyn_cast<ReturnStmt>(stmt);
  return result && result->getRetValue() && names(result->getRetValue(), decl);
}

} // namespace

ir::Expr countOf(const ir::Expr &bytes, std::int64_t size) {
  if (size == 1)
    return bytes;
  if (const std::optional<std::int64_t> known = bytes.asInteger())
    return *known % size == 0 ? ir::constant(bytes.type(), *known / size) : ir::Expr();
  if (bytes.is(ir::Op::Mul))
    for (const int side : {0, 1})
      if (const ir::Expr count = countOf(bytes[side], size))
        return count * bytes[1 - side];
  return {};
}

std::optional<ir::SizeField> sizeFieldOf(const Unit &unit, const FieldDecl *field) {
  struct Layout {
    const char *record, *pointer;
    std::int64_t distance;
    bool counts;
    std::int64_t spare;
  };
  // A view is not among them: a pointer that is taken from it may reach all of the viewed array.
  static constexpr Layout layouts[] = {{"_Vector_impl_data", "_M_start", 8, false, 0},
                                       {"vector", "__begin_", 8, false, 0},
                                       {"_Alloc_hider", "_M_p", 8, true, 1},
                                       {"valarray", "_M_data", -8, true, 0},
                                       {"valarray", "__begin_", 8, false, 0}};
  const RecordDecl *record = field->getParent();
  const std::int64_t bytes = unit.bytesOf(unit.context.getCanonicalTagType(record));
  for (const Layout &layout : layouts) {
    if (identifierOf(field) != layout.pointer || !isStandardClass(record, layout.record) ||
        !field->getType()->isPointerType())
      continue;
    // A copy-on-write string keeps its size elsewhere.
    const auto *outer = dyn_cast<CXXRecordDecl>(record->getParent());
    if ((outer && layout.spare ? unit.bytesOf(unit.context.getCanonicalTagType(outer)) : bytes) <
        16)
      return std::nullopt;
    const std::int64_t element = unit.bytesOf(field->getType()->getPointeeType());
    return ir::SizeField{layout.distance, layout.counts ? element : 0, layout.spare * element};
  }
  return std::nullopt;
}

/// libstdc++ unrolls the loop behind `find`, `any_of` and their like by hand, with a `switch` for
/// the rest. One copy of its test and its step, repeated for each element, does the same.
bool Builtins::runAsPlainSearch(const FunctionDecl *function) {
  if (identifierOf(function) != "__find_if" || !isStandard(function) ||
      function->getNumParams() < 2)
    return false;
  const ParmVarDecl *first = function->getParamDecl(0), *last = function->getParamDecl(1);
  const Stmt *length = nullptr, *step = nullptr;
  const IfStmt *test = nullptr;
  forEachNode(function->getBody(), [&](const Stmt *node) {
    if (!length && isOperation(node, OO_Minus, {last, first}))
      length = node;
    if (!step && isOperation(node, OO_PlusPlus, {first}))
      step = node;
    if (const auto *choice = dyn_cast<IfStmt>(node);
        !test && choice && !choice->getElse() && returns(choice->getThen(), first))
      test = choice;
  });
  if (!length || !step || !test)
    return false;
  flow.repeat(scalars.value(cast<Expr>(length)), [&](const ir::Expr &) {
    executor.statement(test);
    executor.statement(step);
  });
  executor.statement(test->getThen());
  return true;
}

/// Whether a standard function with `part` in its name calls this, with no user's code in between.
bool Builtins::isCalledByAlgorithm(StringRef part) const {
  for (const Frame &caller : llvm::reverse(stack.frames))
    if (!isStandard(caller.function) || identifierOf(caller.function).contains(part))
      return isStandard(caller.function);
  return false;
}

ir::Expr Builtins::memoryCall(const CallExpr *expr, StringRef name) {
  const std::vector<ir::Expr> arguments = ordering.argumentValues(expr);
  const ir::Expr &target = arguments[0], &source = arguments[1], &bytes = arguments[2];
  const bool fills = name == "memset";
  const QualType to = pointeeOf(expr->getArg(0)), from = fills ? to : pointeeOf(expr->getArg(1));
  QualType element = unit.context.UnsignedCharTy;
  for (const QualType candidate : {from, to})
    if (!candidate.isNull() && !candidate->isCharType() && unit.bytesOf(candidate) > 0 &&
        countOf(bytes, unit.bytesOf(candidate)) && (!fills || source.asInteger() == 0))
      element = candidate.getUnqualifiedType();
  // Where a standard algorithm calls it, it stands for assignments, which may skip padding.
  if (!isStandard(frame().function))
    element = objects.withAllBytes(element);
  const std::int64_t size = unit.bytesOf(element);
  const auto slot = [&](const ir::Expr &base, QualType declared, const ir::Expr &index) {
    Location location = memory.at(ir::offset(base, index, size), element);
    location.access.name = memory.at(base, element).access.name;
    location.access.anyType = true;
    if (!declared.isNull() && bytes.asInteger().value_or(INT64_MAX) > unit.bytesOf(declared))
      inputs.noteReachBeyond(base, unit.bytesOf(declared));
    location.access.unaligned =
        declared.isNull() || unit.bytesOf(declared) == 0 ||
        unit.context.getTypeAlign(declared) < unit.context.getTypeAlign(element);
    return location;
  };

  // `std::copy` may overlap only in the way that a forward loop gets right.
  const bool goesBackwards = name == "memmove" && isCalledByAlgorithm("backward");
  if (name == "memmove" && !goesBackwards && !isCalledByAlgorithm("copy")) {
    const ir::Expr gap = ir::binary(ir::Op::Distance, target, source);
    emit(ir::Require{
        ir::either(ir::atMost(gap, ir::i64(0)), ir::atMost(ir::cast(ir::Type::I64, bytes), gap)),
        placeOf(expr), "'memmove' can copy forwards"});
  }
  const ir::Expr count = ir::cast(ir::Type::I64, countOf(bytes, size));
  flow.repeat(count, [&](const ir::Expr &step) {
    const ir::Expr index = goesBackwards ? count - ir::i64(1) - step : step;
    if (!fills)
      objects.copy(slot(target, to, index), slot(source, from, index));
    else if (source.asInteger() == 0)
      objects.clear(slot(target, to, index));
    else
      memory.write(slot(target, to, index), source);
  });
  return target;
}

void Builtins::refuseIfNumberIsUsed(const CallExpr *expr, StringRef name) {
  if (!isOnlyTested(expr, frame().function->getBody(), name == "memcmp"))
    refuse(Reason::Construct, expr,
           "compilers differ in the number that '" + name.str() + "' gives; compare it with 0");
}

ir::Expr Builtins::compareBytes(const CallExpr *expr) {
  const std::vector<ir::Expr> arguments = ordering.argumentValues(expr);
  const ir::Expr &left = arguments[0], &right = arguments[1], &count = arguments[2];
  if (!isStandard(frame().function))
    refuseIfNumberIsUsed(expr, "memcmp");
  const ir::Var difference = ir::makeVar("difference", ir::Type::I32);
  const ir::Label done = ir::makeLabel("differs");
  emit(ir::Assign{difference, ir::constant(ir::Type::I32, 0)});
  emitter.scope(done, [&] {
    flow.repeat(count, [&](const ir::Expr &index) {
      const auto byteOf = [&](const ir::Expr &base) {
        return ir::cast(ir::Type::I32, memory.read(memory.at(ir::offset(base, index, 1),
                                                             unit.context.UnsignedCharTy)));
      };
      const ir::Expr first = byteOf(left);
      emit(ir::Assign{difference, first - byteOf(right)});
      flow.branch(truthOf(difference), [&] { emit(ir::Exit{done}); }, [] {});
    });
  });
  return difference;
}

void Builtins::refuseIfErrnoIsWatched(const Expr *call, StringRef name) {
  if (unit.watchesErrno && unit.context.getLangOpts().MathErrno)
    refuse(Reason::SideEffect, call,
           "'" + name.str() + "' may set errno, which the program looks at");
}

std::optional<ir::Expr> Builtins::mathCall(const CallExpr *expr, StringRef name) {
  const bool setsErrno = isMathIn(mathThatSetsErrno, name);
  if (setsErrno || isMathIn(silentMath, name)) {
    if (setsErrno)
      refuseIfErrnoIsWatched(expr, name);
    return ir::call(typeOf(expr->getType()), name.str(), ordering.argumentValues(expr));
  }
  if (isMathIn(std::array{"modf"}, name)) {
    const std::vector<ir::Expr> arguments = ordering.argumentValues(expr);
    const ir::Expr x = emitter.snapshot(arguments[0]);
    const ir::Type type = x.type();
    const ir::Expr whole = emitter.snapshot(ir::call(type, mathName("trunc", type), {x}));
    memory.write(memory.at(arguments[1], expr->getType()), whole);
    return ir::call(type, mathName("copysign", type),
                    {ir::select(ir::equal(x, whole), ir::constant(type, 0), x - whole), x});
  }
  if (name == "abs" || name == "labs" || name == "llabs") {
    const ir::Expr x = emitter.snapshot(scalars.value(expr->getArg(0)));
    return ir::max(x, ir::unary(ir::Op::Neg, x));
  }
  if (isMathIn(std::array{"creal", "cimag", "cabs", "carg"}, name)) {
    const auto [real, imaginary] = complexes.complexValue(expr->getArg(0));
    if (name.starts_with("cabs") || name.starts_with("carg"))
      refuseIfErrnoIsWatched(expr, name);
    if (name.starts_with("cabs"))
      return ir::call(real.type(), mathName("hypot", real.type()), {real, imaginary});
    if (name.starts_with("carg"))
      return ir::call(real.type(), mathName("atan2", real.type()), {imaginary, real});
    return name.starts_with("creal") ? real : imaginary;
  }
  static constexpr std::array tests = {"isnan", "isinf", "isinf_sign", "isfinite", "signbit"};
  if (!llvm::is_contained(tests, name))
    return std::nullopt;
  const ir::Expr x = emitter.snapshot(scalars.value(expr->getArg(0)));
  const ir::Type type = x.type(), result = typeOf(expr->getType());
  if (!ir::isFloat(type))
    unsupported(expr);
  const ir::Expr size = ir::call(type, mathName("fabs", type), {x});
  const ir::Expr infinity = ir::realConstant(type, HUGE_VALL);
  if (name == "isinf_sign")
    return ir::cast(result, ir::equal(x, infinity)) -
           ir::cast(result, ir::equal(x, ir::unary(ir::Op::Neg, infinity)));
  if (name == "signbit" || identifierOf(expr->getDirectCallee()) == "isinf")
    refuseIfNumberIsUsed(expr, name);
  if (name == "signbit")
    return ir::cast(result,
                    ir::less(ir::call(type, mathName("copysign", type), {ir::constant(type, 1), x}),
                             ir::constant(type, 0)));
  return ir::cast(result, name == "isnan"   ? ir::unequal(x, x)
                          : name == "isinf" ? ir::equal(size, infinity)
                                            : ir::less(size, infinity));
}

std::optional<ir::Expr> Builtins::compilerBuiltin(const CallExpr *expr, StringRef name) {
  // A library means the same whatever the optimizer knows, but the user's own code may not.
  if (name == "constant_p" && unit.isUsers(unit.sources().getSpellingLoc(expr->getBeginLoc())))
    refuse(Reason::Construct, expr, "the value of '__builtin_constant_p' is up to the compiler");
  if (name == "is_constant_evaluated")
    ordering.assumeRunTime(expr);
  if (name == "is_constant_evaluated" || name == "constant_p")
    return ir::constant(typeOf(expr->getType()), 0);
  if (name.starts_with("expect") || name == "launder" || name == "assume_aligned" ||
      name == "unpredictable")
    return ordering.argumentValues(expr).front();
  if (name == "addressof")
    return memory.ownAddressOf(lvalues.locate(expr->getArg(0)));
  if (name == "assume" || name == "unreachable")
    return ir::Expr();
  if (name == "prefetch")
    return scalars.discard(expr->getArg(0)), ir::Expr();
  for (const StringRef stem : {"popcount", "clz", "ctz", "parity", "ffs", "bswap"}) {
    if (!name.starts_with(stem) || name == "bswapg")
      continue;
    const ir::Type type = typeOf(expr->getType());
    const ir::Expr x = emitter.snapshot(scalars.value(expr->getArg(0)));
    if (!name.ends_with("g"))
      return ir::call(type, "__builtin_" + name.str(), {x});
    // The forms for any width, which only newer compilers have.
    const ir::Expr counted =
        ir::call(type, "__builtin_" + stem.str() + "ll", {ir::cast(ir::Type::U64, x)}) -
        ir::constant(type, stem == "clz" ? 64 - 8 * ir::sizeOf(x.type()) : 0);
    return expr->getNumArgs() == 1
               ? counted
               : ir::select(truthOf(x), counted, scalars.value(expr->getArg(1)));
  }
  static constexpr std::array constants = {"inf", "huge_val", "nan", "nans"};
  if (isMathIn(constants, name) || name == "strlen")
    if (const ir::Expr known = scalars.fold(expr))
      return known;
  return std::nullopt;
}

/// Nothing if the callee is not one that the library provides.
std::optional<ir::Expr> Builtins::libraryCall(const CallExpr *expr, const FunctionDecl *callee) {
  StringRef name = identifierOf(callee);
  if (callee->isInStdNamespace() && expr->getNumArgs() == 1) {
    static constexpr std::array casts = {"move",      "forward",     "move_if_noexcept", "as_const",
                                         "addressof", "__addressof", "forward_like"};
    if (llvm::is_contained(casts, name))
      return memory.addressOf(lvalues.locate(expr->getArg(0)));
  }
  if (isStandard(callee) && name.ends_with("is_constant_evaluated"))
    return ordering.assumeRunTime(expr), ir::boolean(false);
  const bool isBuiltin = name.consume_front("__builtin_");
  const FunctionDecl *definition = nullptr;
  if (const auto *label = callee->getMostRecentDecl()->getAttr<AsmLabelAttr>();
      label && unit.isUsers(label->getLocation()))
    return std::nullopt;
  if (!isBuiltin &&
      (!callee->isExternC() ||
       (callee->hasBody(definition) && unit.isUsers(definition->getLocation())) ||
       (!callee->getBuiltinID() && unit.isUsers(callee->getFirstDecl()->getLocation()))))
    return std::nullopt;
  if (name == "memcpy" || name == "memmove" || name == "memset")
    return memoryCall(expr, name);
  if (name == "memcmp")
    return compareBytes(expr);
  if (std::optional<ir::Expr> result = mathCall(expr, name))
    return result;
  return isBuiltin ? compilerBuiltin(expr, name) : characterCall(expr, name);
}

} // namespace parcc::frontend
