#include "parcc/IR/Expr.h"
#include "parcc/Support/Refusal.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

namespace parcc::ir {
namespace {

bool sameReal(long double a, long double b) {
  return (a == b || (std::isnan(a) && std::isnan(b))) && std::signbit(a) == std::signbit(b);
}

/// Whether every value of `from` is one of `to`.
bool holdsAllOf(Type to, Type from) {
  if (!isInteger(to) || (!isInteger(from) && from != Type::Bool))
    return false;
  return from == Type::Bool || to == from ||
         (sizeOf(to) > sizeOf(from) && (isSigned(to) || !isSigned(from)));
}

/// Nothing where the result is undefined.
std::optional<std::int64_t> foldIntegers(Op op, Type type, std::int64_t a, std::int64_t b) {
  const auto x = static_cast<std::uint64_t>(a), y = static_cast<std::uint64_t>(b);
  const bool sign = isSigned(type);
  const bool below = sign ? a < b : x < y;
  const bool divides = b != 0 && !(sign && b == -1 && a == leastOf(type));
  const bool shifts = y < static_cast<std::uint64_t>(8 * sizeOf(type));
  switch (op) {
  case Op::Add:
    return x + y;
  case Op::Sub:
    return x - y;
  case Op::Mul:
    return x * y;
  case Op::BitAnd:
    return x & y;
  case Op::BitOr:
    return x | y;
  case Op::BitXor:
    return x ^ y;
  case Op::Min:
    return below ? a : b;
  case Op::Max:
    return below ? b : a;
  case Op::Less:
    return below;
  case Op::LessEqual:
    return below || a == b;
  case Op::Equal:
    return a == b;
  case Op::NotEqual:
    return a != b;
  default:
    break;
  }
  if (op == Op::Div && divides)
    return sign ? a / b : static_cast<std::int64_t>(x / y);
  if (op == Op::Rem && divides)
    return sign ? a % b : static_cast<std::int64_t>(x % y);
  if (op == Op::FloorDiv && b > 0)
    return llvm::divideFloorSigned(a, b);
  if (op == Op::Shl && shifts)
    return x << y;
  if (op == Op::Shr && shifts)
    return sign ? a >> b : static_cast<std::int64_t>(x >> y);
  return std::nullopt;
}

/// Null unless an identity of integers or truth values applies.
Expr applyIdentity(Op op, const Expr &left, const Expr &right) {
  const std::optional<std::int64_t> a = left.asInteger(), b = right.asInteger();
  const Type type = left.type();
  switch (op) {
  case Op::Add:
  case Op::BitOr:
  case Op::BitXor:
    return b == 0 ? left : a == 0 ? right : Expr();
  case Op::Sub:
    return b == 0 ? left : left == right ? constant(type, 0) : Expr();
  case Op::Mul:
    return b == 1 || a == 0 ? left : a == 1 || b == 0 ? right : Expr();
  case Op::Div:
  case Op::FloorDiv:
    return b == 1 ? left : Expr();
  case Op::Rem:
    return b == 1 ? constant(type, 0) : Expr();
  case Op::Shl:
  case Op::Shr:
    return b == 0 ? left : Expr();
  case Op::Min:
  case Op::Max:
    return left == right ? left : Expr();
  case Op::And:
    return b == 1 || a == 0 || left == right ? left : a == 1 || b == 0 ? right : Expr();
  case Op::Or:
    return b == 0 || a == 1 || left == right ? left : a == 0 || b == 1 ? right : Expr();
  case Op::Less:
  case Op::NotEqual:
    return left == right ? boolean(false) : Expr();
  case Op::LessEqual:
  case Op::Equal:
    return left == right ? boolean(true) : Expr();
  case Op::Distance:
    return left == right ? i64(0) : Expr();
  default:
    return {};
  }
}

} // namespace

Var makeVar(std::string name, Type type, std::optional<Type> pointee) {
  return std::make_shared<const Variable>(Variable{std::move(name), type, pointee});
}

Expr::Expr(Node made) {
  made.hash = llvm::hash_combine(made.op, made.type, made.integer, made.var.get(), made.name);
  for (const Expr &operand : made.operands)
    made.hash = llvm::hash_combine(made.hash, operand.hash());
  node = std::make_shared<const Node>(std::move(made));
}

Expr::Expr(const Var &var) : Expr(Node{.op = Op::Read, .type = var->type, .var = var}) {}

bool Expr::operator==(const Expr &other) const {
  if (node == other.node || !node || !other.node)
    return node == other.node;
  const Node &a = *node, &b = *other.node;
  return a.hash == b.hash && a.op == b.op && a.type == b.type && a.integer == b.integer &&
         a.var == b.var && sameReal(a.real, b.real) && a.name == b.name && a.operands == b.operands;
}

std::optional<std::int64_t> Expr::asInteger() const {
  if (is(Op::Constant) && !isFloat(type()))
    return node->integer;
  return std::nullopt;
}

Expr Expr::with(std::vector<Expr> operands) const {
  if (std::ranges::equal(operands, node->operands, {}, &Expr::node, &Expr::node))
    return *this;
  switch (op()) {
  case Op::Load:
    return load(type(), operands[0], access());
  case Op::Cast:
    return cast(type(), operands[0]);
  case Op::Bitcast:
    return bitcast(type(), operands[0]);
  case Op::Neg:
  case Op::Not:
  case Op::BitNot:
    return unary(op(), operands[0]);
  case Op::Select:
    return select(operands[0], operands[1], operands[2]);
  case Op::Offset:
    return offset(operands[0], operands[1], scale());
  case Op::Call:
    return call(type(), name(), std::move(operands));
  default:
    return binary(op(), operands[0], operands[1]);
  }
}

Expr constant(Type type, std::int64_t value) {
  if (isFloat(type))
    return realConstant(type, static_cast<long double>(value));
  return Expr({.op = Op::Constant, .type = type, .integer = wrapTo(type, value)});
}

Expr realConstant(Type type, long double value) {
  if (type == Type::F32)
    value = static_cast<float>(value);
  else if (type == Type::F64)
    value = static_cast<double>(value);
  return Expr({.op = Op::Constant, .type = type, .real = value});
}

Expr load(Type type, Expr address, AccessRef access) {
  invariant(address.type() == Type::Ptr, "a load needs a pointer");
  return Expr({.op = Op::Load,
               .type = type,
               .operands = {std::move(address)},
               .access = std::move(access)});
}

Expr cast(Type type, Expr value) {
  if (value.type() == type)
    return value;
  if (const std::optional<std::int64_t> known = value.asInteger()) {
    if (type == Type::Bool)
      return boolean(*known != 0);
    if (isFloat(type) && !isSigned(value.type()))
      return realConstant(type, static_cast<long double>(static_cast<std::uint64_t>(*known)));
    return constant(type, *known);
  }
  if (value.is(Op::Constant) && isFloat(type))
    return realConstant(type, value.real());
  if (value.is(Op::Cast)) {
    const Type first = value[0].type(), middle = value.type();
    const bool onlyLowBits =
        isInteger(first) && isInteger(middle) && isInteger(type) && sizeOf(type) <= sizeOf(middle);
    if (onlyLowBits || holdsAllOf(middle, first))
      return cast(type, value[0]);
  }
  return Expr({.op = Op::Cast, .type = type, .operands = {std::move(value)}});
}

Expr bitcast(Type type, Expr value) {
  invariant(sizeOf(type) == sizeOf(value.type()), "a bitcast keeps the size");
  if (value.type() == type || (isInteger(type) && isInteger(value.type())))
    return cast(type, std::move(value));
  if (value.is(Op::Bitcast))
    return bitcast(type, value[0]);
  return Expr({.op = Op::Bitcast, .type = type, .operands = {std::move(value)}});
}

Expr unary(Op op, Expr operand) {
  const Type type = operand.type();
  invariant((op == Op::Not) == (type == Type::Bool), "'not' is the operator of truth values");
  if (const std::optional<std::int64_t> known = operand.asInteger()) {
    const auto bits = static_cast<std::uint64_t>(*known);
    return constant(type, static_cast<std::int64_t>(op == Op::Neg ? -bits : ~bits));
  }
  if (operand.is(Op::Constant))
    return realConstant(type, -operand.real());
  if (operand.is(op))
    return operand[0];
  if (op == Op::Not && (operand.is(Op::Equal) || operand.is(Op::NotEqual)))
    return binary(operand.is(Op::Equal) ? Op::NotEqual : Op::Equal, operand[0], operand[1]);
  if (op == Op::Not && isComparison(operand.op()) && !isFloat(operand[0].type()))
    return binary(operand.is(Op::Less) ? Op::LessEqual : Op::Less, operand[1], operand[0]);
  return Expr({.op = op, .type = type, .operands = {std::move(operand)}});
}

Expr binary(Op op, Expr left, Expr right) {
  invariant(left.type() == right.type() || op == Op::Shl || op == Op::Shr,
            "the operands of a binary operator differ in type");
  const Type type = isComparison(op) ? Type::Bool : op == Op::Distance ? Type::I64 : left.type();
  const std::optional<std::int64_t> a = left.asInteger(), b = right.asInteger();
  if (a && b)
    if (const std::optional<std::int64_t> folded = foldIntegers(op, left.type(), *a, *b))
      return constant(type, *folded);
  if (!isFloat(left.type()) && left.type() <= Type::Ptr)
    if (Expr simpler = applyIdentity(op, left, right))
      return simpler;
  return Expr({.op = op, .type = type, .operands = {std::move(left), std::move(right)}});
}

Expr select(Expr condition, Expr ifTrue, Expr ifFalse) {
  invariant(condition.type() == Type::Bool && ifTrue.type() == ifFalse.type(),
            "a selection needs a truth value and two values of one type");
  if (condition.asInteger() == 1 || ifTrue == ifFalse)
    return ifTrue;
  if (condition.asInteger() == 0)
    return ifFalse;
  const Type type = ifTrue.type();
  return Expr({.op = Op::Select,
               .type = type,
               .operands = {std::move(condition), std::move(ifTrue), std::move(ifFalse)}});
}

Expr offset(Expr pointer, Expr index, std::int64_t scale) {
  invariant(pointer.type() == Type::Ptr, "an offset needs a pointer");
  if (index.asInteger() == 0 || scale == 0)
    return pointer;
  return Expr({.op = Op::Offset,
               .type = Type::Ptr,
               .operands = {std::move(pointer), cast(Type::I64, std::move(index))},
               .integer = scale});
}

Expr call(Type type, std::string name, std::vector<Expr> arguments) {
  return Expr(
      {.op = Op::Call, .type = type, .operands = std::move(arguments), .name = std::move(name)});
}

Expr symbol(Type type, std::string text) {
  return Expr({.op = Op::Symbol, .type = type, .name = std::move(text)});
}

} // namespace parcc::ir
