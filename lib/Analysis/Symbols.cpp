#include "parcc/Analysis/Symbols.h"
#include "parcc/IR/Walk.h"
#include <algorithm>

namespace parcc {
using namespace ir;
namespace {

Expr asTruth(const Expr &value) {
  return value.type() == Type::Bool ? value : unequal(value, i64(0));
}

Expr combine(isl_ast_expr_op_type op, const Expr &left, const Expr &right) {
  if (op == isl_ast_expr_op_and || op == isl_ast_expr_op_and_then)
    return both(asTruth(left), asTruth(right));
  if (op == isl_ast_expr_op_or || op == isl_ast_expr_op_or_else)
    return either(asTruth(left), asTruth(right));
  const Expr a = cast(Type::I64, left), b = cast(Type::I64, right);
  switch (op) {
  case isl_ast_expr_op_max:
    return max(a, b);
  case isl_ast_expr_op_min:
    return min(a, b);
  case isl_ast_expr_op_add:
    return a + b;
  case isl_ast_expr_op_sub:
    return a - b;
  case isl_ast_expr_op_mul:
    return a * b;
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_pdiv_q:
    return a / b;
  case isl_ast_expr_op_fdiv_q:
    return binary(Op::FloorDiv, a, b);
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r:
    return a % b;
  case isl_ast_expr_op_eq:
    return equal(a, b);
  case isl_ast_expr_op_le:
    return atMost(a, b);
  case isl_ast_expr_op_lt:
    return less(a, b);
  case isl_ast_expr_op_ge:
    return atMost(b, a);
  case isl_ast_expr_op_gt:
    return less(b, a);
  default:
    throw InternalError("isl produced an unknown operator");
  }
}

Expr withoutUndefinedCases(const Expr &expr) {
  const Type type = expr.type();
  if (!isInteger(type))
    return expr;
  const Type bits = integerType(sizeOf(type), false);
  switch (expr.op()) {
  case Op::Neg:
    return cast(type, unary(Op::Neg, cast(bits, expr[0])));
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
    return cast(type, binary(expr.op(), cast(bits, expr[0]), cast(bits, expr[1])));
  case Op::Shl:
  case Op::Shr: {
    const Expr count =
        binary(Op::BitAnd, cast(Type::I32, expr[1]), constant(Type::I32, (8 * sizeOf(type)) - 1));
    return cast(type, binary(expr.op(), expr.is(Op::Shl) ? cast(bits, expr[0]) : expr[0], count));
  }
  case Op::Div:
  case Op::Rem: {
    Expr traps = equal(expr[1], constant(type, 0));
    if (isSigned(type))
      traps = either(traps, both(equal(expr[1], constant(type, -1)),
                                 equal(expr[0], constant(type, leastOf(type)))));
    return select(traps, constant(type, 0), expr);
  }
  default:
    return expr;
  }
}

} // namespace

Expr speculate(const Expr &expr) { return rewrite(expr, withoutUndefinedCases); }

isl::id Symbols::freshId(const std::string &hint) {
  std::string name = hint;
  for (unsigned suffix = 2; values.contains(name); ++suffix)
    name = hint + '_' + std::to_string(suffix);
  values[name] = Expr();
  return poly::identifier(ctx, name);
}

isl::id Symbols::temporary() { return freshId("any" + std::to_string(values.size())); }

isl::id Symbols::idOf(const Expr &value) {
  if (const auto known = ids.find(value); known != ids.end())
    return known->second;
  const Expr &plain = value.is(Op::Cast) ? value[0] : value;
  const isl::id id = freshId(plain.is(Op::Read) ? plain.var()->name : "value");
  bind(id, value);
  ids.emplace(value, id);
  return id;
}

Expr Symbols::toExpr(const isl::ast_expr &expr) const {
  if (expr.isa<isl::ast_expr_int>()) {
    const std::optional<std::int64_t> value = poly::integerOf(expr.as<isl::ast_expr_int>().val());
    invariant(value.has_value(), "isl produced a constant beyond 64 bits");
    return i64(*value);
  }
  if (expr.isa<isl::ast_expr_id>()) {
    const auto found = values.find(expr.as<isl::ast_expr_id>().id().name());
    invariant(found != values.end() && found->second, "an isl parameter has no value");
    return found->second;
  }
  const auto operation = expr.as<isl::ast_expr_op>();
  const auto argument = [&](unsigned index) {
    return toExpr(operation.arg(static_cast<int>(index)));
  };
  const isl_ast_expr_op_type op = isl_ast_expr_op_get_type(expr.get());
  if (op == isl_ast_expr_op_minus)
    return unary(Op::Neg, cast(Type::I64, argument(0)));
  if (op == isl_ast_expr_op_cond || op == isl_ast_expr_op_select)
    return select(asTruth(argument(0)), cast(Type::I64, argument(1)), cast(Type::I64, argument(2)));
  Expr result = argument(0);
  for (unsigned index = 1; index < operation.n_arg(); ++index)
    result = combine(op, result, argument(index));
  return result;
}

Expr Symbols::toExpr(const isl::pw_aff &value) const {
  if (value.domain().is_empty())
    return i64(0);
  const isl::ast_build build = isl::ast_build::from_context(value.domain().space().universe_set());
  return cast(Type::I64, toExpr(build.expr_from(value)));
}

Expr Symbols::toExpr(const isl::set &condition, const isl::set &context) const {
  const isl::set simple = condition.coalesce().gist(context).coalesce();
  if (simple.is_empty())
    return boolean(false);
  return asTruth(
      toExpr(isl::ast_build::from_context(simple.space().universe_set()).expr_from(simple)));
}

} // namespace parcc
