#include "Evaluator.h"

using namespace clang;

namespace parcc::frontend {
namespace {

ir::Expr isNan(const ir::Expr &x) { return ir::unequal(x, x); }

ir::Expr isInfinite(const ir::Expr &x) {
  const ir::Expr infinity = ir::realConstant(x.type(), HUGE_VALL);
  return ir::either(ir::equal(x, infinity), ir::equal(x, ir::unary(ir::Op::Neg, infinity)));
}

ir::Expr withSignOf(const ir::Expr &magnitude, const ir::Expr &x) {
  const char *suffix = x.type() == ir::Type::F32 ? "f" : x.type() == ir::Type::F64 ? "" : "l";
  return ir::call(x.type(), std::string("copysign") + suffix, {magnitude, x});
}

/// Empty unless it calls a function of the compiler or of the C library.
StringRef libraryNameOf(const Expr *expr) {
  const auto *call = dyn_cast<CallExpr>(expr);
  if (!call || !call->getBuiltinCallee() || call->getDirectCallee()->hasBody())
    return {};
  StringRef name = identifierOf(call->getDirectCallee());
  name.consume_front("__builtin_");
  return name;
}

bool conjugates(StringRef name) { return name == "conj" || name == "conjf" || name == "conjl"; }

bool isComplexMath(StringRef name) {
  static constexpr std::array names = {"cexp", "clog",  "csqrt", "csin", "ccos",
                                       "ctan", "csinh", "ccosh", "ctanh"};
  name.consume_back("f");
  return llvm::is_contained(names, name);
}

} // namespace

bool isComplexOfParts(const Expr *expr) {
  const StringRef name = libraryNameOf(expr);
  return name == "complex" || conjugates(name) || isComplexMath(name);
}

/// How these round is up to the user's compiler and library, so the generated code asks them.
Complex ComplexNumbers::complexCall(StringRef name, ArrayRef<ir::Expr> parts) {
  std::vector<ir::Expr> arguments{ir::Expr()};
  for (const ir::Expr &part : parts)
    arguments.push_back(emitter.snapshot(part));
  const auto resultPart = [&](int index) {
    arguments.front() = ir::constant(ir::Type::I32, index);
    return emitter.snapshot(
        ir::call(parts.front().type(), "parcc_complex_" + name.str(), arguments));
  };
  return {resultPart(0), resultPart(1)};
}

Location ComplexNumbers::partOf(const Location &complex, int index) {
  Location part = complex;
  part.type = complex.type->castAs<ComplexType>()->getElementType();
  part.address = ir::offset(complex.address, ir::i64(index * unit.bytesOf(part.type)), 1);
  return part;
}

/// A real operand has no imaginary part, which is not the same as one of zero.
Complex ComplexNumbers::complexValue(const Expr *expr) {
  expr = unwrap(expr);
  const auto *complexType = expr->getType()->getAs<ComplexType>();
  if (!complexType)
    return {scalars.value(expr), {}};
  const ir::Type type = typeOf(complexType->getElementType());
  if (!ir::isFloat(type))
    unsupported(expr);
  const ir::Expr zero = ir::constant(type, 0);
  if (const auto *cast = dyn_cast<CastExpr>(expr)) {
    if (!llvm::is_contained({CK_LValueToRValue, CK_NoOp, CK_UserDefinedConversion,
                             CK_FloatingRealToComplex, CK_FloatingComplexCast},
                            cast->getCastKind()))
      unsupported(cast);
    const Complex operand = complexValue(cast->getSubExpr());
    return {ir::cast(type, operand.real),
            operand.imaginary ? ir::cast(type, operand.imaginary) : zero};
  }
  if (const StringRef name = libraryNameOf(expr); conjugates(name) || isComplexMath(name)) {
    const auto [real, imaginary] = complexValue(cast<CallExpr>(expr)->getArg(0));
    if (conjugates(name))
      return {real, ir::unary(ir::Op::Neg, imaginary)};
    builtins.refuseIfErrnoIsWatched(expr, name);
    return complexCall(name, {real, imaginary});
  }
  if (isComplexOfParts(expr)) {
    const std::vector<ir::Expr> parts = ordering.argumentValues(cast<CallExpr>(expr));
    return {parts[0], parts[1]};
  }
  if (const auto *literal = dyn_cast<ImaginaryLiteral>(expr))
    return {zero, scalars.value(literal->getSubExpr())};
  if (const auto *list = dyn_cast<InitListExpr>(expr); list && list->getNumInits() == 2)
    return {scalars.value(list->getInit(0)), scalars.value(list->getInit(1))};
  if (const auto *list = dyn_cast<InitListExpr>(expr); list && list->getNumInits() == 1)
    return complexValue(list->getInit(0));
  if (isa<InitListExpr, ImplicitValueInitExpr, CXXScalarValueInitExpr>(expr))
    return {zero, zero};
  if (const auto *unary = dyn_cast<UnaryOperator>(expr);
      unary && (unary->getOpcode() == UO_Minus || unary->getOpcode() == UO_Not)) {
    const Complex operand = complexValue(unary->getSubExpr());
    return {unary->getOpcode() == UO_Not ? operand.real : ir::unary(ir::Op::Neg, operand.real),
            ir::unary(ir::Op::Neg, operand.imaginary)};
  }
  const auto *binary = dyn_cast<BinaryOperator>(expr);
  if (binary && (binary->isAdditiveOp() || binary->isMultiplicativeOp())) {
    Complex left, right;
    ordering.inAnyOrder(
        binary, [&] { left = complexValue(binary->getLHS()); },
        [&] { right = complexValue(binary->getRHS()); });
    return complexArithmetic(binary, binary->getOpcode(), left, right);
  }
  if (!expr->isGLValue() && !isa<CallExpr, MemberExpr, ConditionalOperator>(expr) &&
      !(binary && binary->isAssignmentOp()))
    unsupported(expr);
  const Location object =
      binary && binary->isAssignmentOp() ? scalars.assign(binary) : lvalues.locate(expr);
  return {memory.read(partOf(object, 0)), memory.read(partOf(object, 1))};
}

Complex ComplexNumbers::complexArithmetic(const BinaryOperator *binary, BinaryOperatorKind op,
                                          const Complex &left, const Complex &right) {
  const auto &[a, b] = left;
  const auto &[c, d] = right;
  if (a.type() != c.type())
    unsupported(binary);
  if (op == BO_Add)
    return {a + c, b && d ? b + d : b ? b : d};
  if (op == BO_Sub)
    return {a - c, b && d ? b - d : b ? b : ir::unary(ir::Op::Neg, d)};
  if (op == BO_Mul)
    return b && d ? complexProduct(left, right) : Complex{a * c, b ? b * c : a * d};
  if (!d)
    return {a / c, b / c};
  if (a.type() == ir::Type::LongDouble)
    unsupported(binary);
  return complexCall(a.type() == ir::Type::F32 ? "dividef" : "divide",
                     {a, b ? b : ir::constant(a.type(), 0), c, d});
}

/// As annex G of the C standard has it: a product with an infinite factor is infinite.
Complex ComplexNumbers::complexProduct(const Complex &left, const Complex &right) {
  const ir::Expr a = emitter.snapshot(left.real), b = emitter.snapshot(left.imaginary);
  const ir::Expr c = emitter.snapshot(right.real), d = emitter.snapshot(right.imaginary);
  const ir::Type type = a.type();
  const ir::Var real = ir::makeVar("re", type), imaginary = ir::makeVar("im", type);
  emit(ir::Assign{real, a * c - b * d});
  emit(ir::Assign{imaginary, a * d + b * c});
  const auto recover = [&] {
    const ir::Expr leftIsInfinite = emitter.snapshot(ir::either(isInfinite(a), isInfinite(b)));
    const ir::Expr rightIsInfinite = emitter.snapshot(ir::either(isInfinite(c), isInfinite(d)));
    const ir::Expr overflowed = ir::either(ir::either(isInfinite(a * c), isInfinite(b * d)),
                                           ir::either(isInfinite(a * d), isInfinite(b * c)));
    const auto boxed = [&](const ir::Expr &x, const ir::Expr &factorIsInfinite) {
      return emitter.snapshot(
          ir::select(factorIsInfinite, withSignOf(ir::cast(type, isInfinite(x)), x),
                     ir::select(isNan(x), withSignOf(ir::constant(type, 0), x), x)));
    };
    const auto recompute = [&] {
      const ir::Expr p = boxed(a, leftIsInfinite), q = boxed(b, leftIsInfinite);
      const ir::Expr r = boxed(c, rightIsInfinite), s = boxed(d, rightIsInfinite);
      const ir::Expr infinity = ir::realConstant(type, HUGE_VALL);
      emit(ir::Assign{real, infinity * (p * r - q * s)});
      emit(ir::Assign{imaginary, infinity * (p * s + q * r)});
    };
    flow.branch(ir::either(ir::either(leftIsInfinite, rightIsInfinite), overflowed), recompute,
                [] {});
  };
  const LangOptions &language = unit.context.getLangOpts();
  evaluation.multipliesComplex = true;
  if (language.FastMath)
    return {real, imaginary};
  if (!llvm::is_contained({LangOptions::CX_None, LangOptions::CX_Full}, language.getComplexRange()))
    refuse(Reason::Construct, nullptr, "a flag changes how complex numbers are multiplied");
  flow.branch(ir::both(isNan(real), isNan(imaginary)), recover, [] {});
  return {real, imaginary};
}

Location ComplexNumbers::assignComplex(const BinaryOperator *assignment) {
  Complex stored;
  Location target;
  ordering.inAnyOrder(
      assignment, [&] { stored = complexValue(assignment->getRHS()); },
      [&] { target = lvalues.locate(assignment->getLHS()); });
  if (assignment->isCompoundAssignmentOp())
    stored = complexArithmetic(
        assignment, BinaryOperator::getOpForCompoundAssignment(assignment->getOpcode()),
        {memory.read(partOf(target, 0)), memory.read(partOf(target, 1))}, stored);
  memory.write(partOf(target, 0), stored.real);
  memory.write(partOf(target, 1), stored.imaginary);
  return target;
}

} // namespace parcc::frontend
