#include "Expressions.h"
#include "parcc/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include <climits>

namespace parcc::emit {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

struct Operator {
  const char *spelling;
  Level level;
};

/// Null unless C has a compound assignment for it.
const Operator *arithmeticOperator(Op op) {
  static const std::unordered_map<Op, Operator> operators = {
      {Op::Add, {"+", Level::Sum}},       {Op::Sub, {"-", Level::Sum}},
      {Op::Mul, {"*", Level::Product}},   {Op::Div, {"/", Level::Product}},
      {Op::Rem, {"%", Level::Product}},   {Op::Shl, {"<<", Level::Shift}},
      {Op::Shr, {">>", Level::Shift}},    {Op::BitAnd, {"&", Level::Bitwise}},
      {Op::BitOr, {"|", Level::Bitwise}}, {Op::BitXor, {"^", Level::Bitwise}}};
  const auto found = operators.find(op);
  return found == operators.end() ? nullptr : &found->second;
}

bool isNarrow(Type type) { return sizeOf(type) < 4; }

/// Whether `loose` spells it in a narrower type, which holds the same value.
bool canLoosen(const Expr &expr) {
  if (!isInteger(expr.type()) || expr.is(Op::Constant))
    return isInteger(expr.type());
  if (!expr.is(Op::Cast))
    return false;
  const Type to = expr.type(), from = expr[0].type();
  return from == Type::Bool ||
         (isInteger(from) && sizeOf(from) < sizeOf(to) && (isSigned(to) || !isSigned(from)));
}

/// `x + -1` as `x - 1`.
Expr withPositiveConstant(const Expr &expr) {
  if ((!expr.is(Op::Add) && !expr.is(Op::Sub)) || isNarrow(expr.type()))
    return expr;
  const std::int64_t value = expr[1].asInteger().value_or(0);
  if (value >= 0 || value <= INT_MIN)
    return expr;
  return binary(expr.is(Op::Add) ? Op::Sub : Op::Add, expr[0], constant(expr.type(), -value));
}

bool takesTeam(llvm::StringRef function) {
  return llvm::is_contained({"parcc_rank", "parcc_size", "parcc_scratch", "parcc_barrier",
                             "parcc_claim", "parcc_post", "parcc_await"},
                            function);
}

bool isParameterOf(const ir::Function &function, const ir::Var &var) {
  return llvm::any_of(function.parameters,
                      [&](const ir::Parameter &parameter) { return parameter.var == var; });
}

/// The index of an `Offset`, in units of this many bytes.
Expr indexIn(std::int64_t unit, const Expr &offset) {
  return ir::i64(offset.scale() / unit) * offset[1];
}

/// Whether an `Offset` moves by whole units of this many bytes.
bool movesBy(std::int64_t unit, const Expr &offset) { return offset.scale() % unit == 0; }

} // namespace

std::string typeOf(const ir::Var &var, const ir::Function &function, const Dialect &dialect) {
  if (var->type != Type::Ptr)
    return typeName(var->type, dialect);
  if (function.kind == ir::FunctionKind::Entry && isParameterOf(function, var))
    return "const void *";
  if (function.kind == ir::FunctionKind::Worker && function.parameters.at(0).var == var)
    return "parcc_team *";
  return var->pointee ? pointerTo(typeName(*var->pointee, dialect)) : "char *";
}

std::string calleeName(const std::string &name, bool onDevice) {
  llvm::StringRef plain = name;
  if (plain.starts_with("parcc_"))
    return name;
  const bool isBuiltin = plain.consume_front("__builtin_");
  if (!onDevice)
    return (plain == "sqrt" || plain == "sqrtf" ? "parcc_" : "__builtin_") + plain.str();
  // <parcc/cuda.h> defines these for the device, each for all widths.
  for (const char *family : {"popcount", "parity", "clz", "ctz", "ffs", "bswap"})
    if (plain.starts_with(family))
      return std::string("parcc_") + family;
  return isBuiltin && plain.starts_with("expect") ? name : plain.str();
}

std::optional<Type> ExpressionPrinter::pointeeOf(const Expr &pointer) const {
  if (pointer.is(Op::Offset)) {
    const std::optional<Type> pointee = pointeeOf(pointer[0]);
    return pointee && movesBy(sizeOf(*pointee), pointer) ? pointee : std::nullopt;
  }
  if (!pointer.is(Op::Read) || !pointer.var()->pointee)
    return std::nullopt;
  const Type pointee = *pointer.var()->pointee;
  return cTypeOf(pointer) == pointerTo(nameOf(pointee)) ? std::optional(pointee) : std::nullopt;
}

std::string ExpressionPrinter::cTypeOf(const Expr &expr) const {
  if (expr.is(Op::Read))
    return typeOf(expr.var(), setting.function, setting.dialect);
  if (expr.type() == Type::Ptr && (expr.is(Op::Symbol) || expr.is(Op::Call)))
    return "some pointer";
  const std::optional<Type> pointee = pointeeOf(expr);
  return pointee ? pointerTo(nameOf(*pointee)) : nameOf(expr.type());
}

Code ExpressionPrinter::loose(const Expr &expr) const {
  if (!canLoosen(expr))
    return exact(expr);
  return expr.is(Op::Constant) ? literal(expr, setting.dialect, false) : loose(expr[0]);
}

Code ExpressionPrinter::as(const std::string &type, const Expr &expr) const {
  if (expr.type() != Type::Ptr)
    return loose(expr);
  if (expr.asInteger() == 0)
    return {"0"};
  return cTypeOf(expr) == type || type == "const void *" ? exact(expr) : castTo(type, exact(expr));
}

/// Two operands of one type, of which one may leave its conversion to C.
std::pair<Code, Code> ExpressionPrinter::balanced(const Expr &left, const Expr &right) const {
  if (left.type() == Type::Ptr) {
    const std::string type = pointeeOf(left) == pointeeOf(right) && pointeeOf(left)
                                 ? cTypeOf(left)
                                 : std::string("char *");
    const auto spell = [&](const Expr &side) {
      return side.is(Op::Constant) ? castTo(type, as(type, side)) : as(type, side);
    };
    return {spell(left), spell(right)};
  }
  if (left.type() == Type::I32)
    return {loose(left), loose(right)};
  if (left.is(Op::Constant) || !canLoosen(right))
    return {loose(left), exact(right)};
  return {exact(left), loose(right)};
}

Code ExpressionPrinter::conversion(const Expr &expr) const {
  const Type to = expr.type(), from = expr[0].type();
  const Code operand = exact(expr[0]);
  if (to == Type::Bool)
    return infix(operand, "!=", Level::Comparison, {"0"});
  const bool changesSize = (from == Type::Ptr || to == Type::Ptr) && sizeOf(from) != sizeOf(to);
  return castTo(nameOf(to), changesSize ? castTo("long", operand) : operand);
}

Code ExpressionPrinter::arithmetic(const Expr &expr) const {
  const Operator *op = arithmeticOperator(expr.op());
  invariant(op != nullptr, "the printer does not know this operator");
  auto [left, right] = op->level == Level::Shift ? std::pair(exact(expr[0]), loose(expr[1]))
                                                 : balanced(expr[0], expr[1]);
  const bool staysInRange = op->level == Level::Bitwise || expr.is(Op::Shr) || expr.is(Op::Rem);
  if (!isNarrow(expr.type()) || staysInRange)
    return infix(left, op->spelling, op->level, right);
  // C computes in `int`, where these two could overflow.
  if (expr.is(Op::Shl) || (expr.is(Op::Mul) && expr.type() == Type::U16))
    left = castTo("unsigned", left);
  return castTo(nameOf(expr.type()), infix(left, op->spelling, op->level, right));
}

Code ExpressionPrinter::comparison(const Expr &expr) const {
  auto [left, right] = balanced(expr[0], expr[1]);
  // A value is the same in any signed type that holds it.
  if (expr[0].type() == Type::I64 && (expr[0].is(Op::Constant) || expr[1].is(Op::Constant)) &&
      llvm::none_of(expr.operands(), [](const Expr &side) {
        return side.is(Op::Cast) && side[0].type() == Type::U32;
      })) {
    left = loose(expr[0]);
    right = loose(expr[1]);
  }
  const bool flips = expr[0].is(Op::Constant);
  std::string op = expr.is(Op::Equal) ? "==" : "!=";
  if (expr.is(Op::Less) || expr.is(Op::LessEqual))
    op = std::string(flips ? ">" : "<") + (expr.is(Op::LessEqual) ? "=" : "");
  return flips ? infix(right, op, Level::Comparison, left)
               : infix(left, op, Level::Comparison, right);
}

Code ExpressionPrinter::offset(const Expr &expr) const {
  const std::optional<Type> pointee = pointeeOf(expr);
  const Code base = expr[0].is(Op::Constant) ? exact(expr[0]) : as(cTypeOf(expr), expr[0]);
  const Expr index = indexIn(pointee ? sizeOf(*pointee) : 1, expr);
  return infix(base, "+", Level::Sum, loose(index));
}

Code ExpressionPrinter::helperCall(const Expr &expr) const {
  std::string name = expr.is(Op::Min)   ? "parcc_min"
                     : expr.is(Op::Max) ? "parcc_max"
                                        : "parcc_floor_div";
  if (expr.type() != Type::I64)
    name += expr.type() == Type::U64 ? "_ulong" : expr.type() == Type::U32 ? "_uint" : "_int";
  return callOf(name, {loose(expr[0]).text, loose(expr[1]).text});
}

Code ExpressionPrinter::object(Type type, const Expr &address, const ir::AccessRef &access) const {
  if (access && access->unaligned)
    return callOf("PARCC_UNALIGNED", {nameOf(type), as("const void *", address).text});

  Expr base = address, index = ir::i64(0);
  for (; base.is(Op::Offset) && movesBy(sizeOf(type), base); base = Expr(base[0]))
    index = indexIn(sizeOf(type), base) + index;
  // An entry is inlined among the user's accesses, whose types may differ (`long long`, `T *`).
  const bool mayAlias =
      (access && access->anyType) || setting.function.kind == ir::FunctionKind::Entry;
  Code pointer = exact(base);
  if ((mayAlias && type != Type::I8 && type != Type::U8) || pointeeOf(base) != type) {
    const std::string suffix(type == Type::LongDouble ? "long_double" : ir::nameOf(type));
    pointer = castTo("parcc_any_" + suffix + " *", pointer);
  }
  if (!address.is(Op::Offset) || base == address)
    return prefixed("*", pointer);
  return {pointer.atLeast(Level::Primary) + '[' + loose(index).text + ']'};
}

Code ExpressionPrinter::externalCall(const std::string &name,
                                     llvm::ArrayRef<Expr> arguments) const {
  // The rest may be overloaded, or generic in their types.
  const bool hasPrototype =
      name.starts_with("parcc_") && setting.function.kind != ir::FunctionKind::Kernel;
  std::vector<std::string> texts;
  for (const Expr &argument : arguments) {
    Code code = hasPrototype ? loose(argument) : exact(argument);
    if (texts.empty() && takesTeam(name))
      code = as("parcc_team *", argument);
    else if (!hasPrototype && isNarrow(argument.type()) && !argument.is(Op::Read))
      code = castTo(nameOf(argument.type()), code);
    else if (name == "parcc_atomic_add" && texts.empty() && arguments.size() == 2)
      code = as(pointerTo(nameOf(arguments[1].type())), argument);
    texts.push_back(code.text);
  }
  return callOf(name, texts);
}

Code ExpressionPrinter::exact(const Expr &expr) const {
  switch (expr.op()) {
  case Op::Constant:
    return literal(expr, setting.dialect, true);
  case Op::Read:
    return {names[expr.var()]};
  case Op::Symbol:
    return {expr.name(), expr.name().starts_with('&') ? Level::Unary : Level::Primary};
  case Op::Load:
    return object(expr.type(), expr[0], expr.access());
  case Op::Cast:
    return conversion(expr);
  case Op::Bitcast:
    return callOf("PARCC_BITCAST", {nameOf(expr.type()), nameOf(expr[0].type()),
                                    as(nameOf(expr[0].type()), expr[0]).text});
  case Op::Not:
    return prefixed("!", exact(expr[0]));
  case Op::Neg:
  case Op::BitNot: {
    const Code code = prefixed(expr.is(Op::Neg) ? "-" : "~", exact(expr[0]));
    return isNarrow(expr.type()) ? castTo(nameOf(expr.type()), code) : code;
  }
  case Op::FloorDiv:
  case Op::Min:
  case Op::Max:
    return helperCall(expr);
  case Op::Less:
  case Op::LessEqual:
  case Op::Equal:
  case Op::NotEqual:
    return comparison(expr);
  case Op::And:
    return infix(exact(expr[0]), "&&", Level::And, exact(expr[1]));
  case Op::Or:
    return infix(exact(expr[0]), "||", Level::Or, exact(expr[1]));
  case Op::Select: {
    const auto [ifTrue, ifFalse] = expr.type() == Type::Ptr
                                       ? std::pair(as("char *", expr[1]), as("char *", expr[2]))
                                       : balanced(expr[1], expr[2]);
    return {exact(expr[0]).atLeast(Level::Or) + " ? " + ifTrue.atLeast(Level::Or) + " : " +
                ifFalse.text,
            Level::Conditional};
  }
  case Op::Offset:
    return offset(expr);
  case Op::Distance: {
    const auto bytes = [&](const Expr &side) {
      return side.is(Op::Constant) ? exact(side) : as("char *", side);
    };
    return infix(bytes(expr[0]), "-", Level::Sum, bytes(expr[1]));
  }
  case Op::Call:
    return externalCall(calleeName(expr.name(), setting.function.kind == ir::FunctionKind::Kernel),
                        expr.operands());
  default:
    return arithmetic(withPositiveConstant(expr));
  }
}

std::string ExpressionPrinter::assignment(const Code &target, const std::string &type,
                                          const Expr &old, const Expr &value) const {
  const Expr update = withPositiveConstant(value);
  const Operator *op = arithmeticOperator(update.op());
  if (op && update[0] == old && !isNarrow(update.type())) {
    if (op->level == Level::Sum && update[1].asInteger() == 1)
      return prefixed(update.is(Op::Add) ? "++" : "--", target).text;
    return target.text + ' ' + op->spelling + "= " + loose(update[1]).text;
  }
  if (update.is(Op::Offset) && update[0] == old && old.is(Op::Read) && cTypeOf(update) == type) {
    const std::optional<Type> pointee = pointeeOf(update);
    return target.text + " += " + loose(indexIn(pointee ? sizeOf(*pointee) : 1, update)).text;
  }
  return target.text + " = " + as(type, value).text;
}

} // namespace parcc::emit
