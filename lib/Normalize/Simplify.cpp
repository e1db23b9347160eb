// Rules that give one spelling to what C++ spells in many ways.
#include "Algebra.h"
#include <numeric>

namespace parcc::normal {
namespace {

Expr plusConstant(const Expr &term, std::int64_t number) {
  const Type type = term.type();
  const std::int64_t nearest = wrapTo(integerType(sizeOf(type), true), number);
  return nearest < 0 && nearest > INT32_MIN ? term - constant(type, -nearest)
                                            : term + constant(type, number);
}

/// `p`, if the terms are `p / n * n` and `p % n`; else null.
Expr rejoined(const Expr &a, const Expr &b) {
  const Expr &rest = a.is(Op::Rem) ? a : b, &rows = a.is(Op::Rem) ? b : a;
  if (!rest.is(Op::Rem))
    return {};
  const Expr quotient = rest[0] / rest[1];
  return rows == quotient * rest[1] || rows == rest[1] * quotient ? rest[0] : Expr();
}

/// Cancels and gathers terms. What remains is one operation, so no new overflow can arise.
Expr simplifySum(const Expr &expr) {
  const Type type = expr.type();
  const bool adds = expr.is(Op::Add);
  const Expr &left = expr[0], &right = expr[1];
  if (const Expr whole = adds ? rejoined(left, right) : Expr())
    return whole;
  if (!cannotOverflow(type)) {
    const bool isNested = left.is(Op::Add) || left.is(Op::Sub);
    if (isNested && right.asInteger() && left[1].asInteger()) {
      const Expr inner = left.is(Op::Add) ? left[1] : unary(Op::Neg, left[1]);
      return plusConstant(left[0], *binary(expr.op(), inner, right).asInteger());
    }
    if (isNested && left.op() != expr.op() && left[1] == right)
      return left[0];
    if (!adds && left.is(Op::Add) && left[0] == right)
      return left[1];
    return adds && right.is(Op::Sub) && right[1] == left ? right[0] : expr;
  }
  const Sum sum = exactSumOf(expr);
  if (sum.terms.empty())
    return constant(type, sum.constant);
  const auto &[term, factor] = sum.terms.front();
  if (sum.terms.size() == 1 && factor == 1 && term != expr)
    return plusConstant(cast(type, term), sum.constant);
  return expr;
}

Expr simplifyOffset(const Expr &expr) {
  const Expr &base = expr[0];
  if (!base.is(Op::Offset) || !expr[1].asInteger())
    return expr;
  if (base.scale() == expr.scale())
    return offset(base[0], simplifyTop(base[1] + expr[1]), expr.scale());
  if (!base[1].asInteger())
    return expr;
  const std::int64_t unit = std::gcd(base.scale(), expr.scale());
  return offset(base[0], base[1] * i64(base.scale() / unit) + expr[1] * i64(expr.scale() / unit),
                unit);
}

Expr simplifyDistance(const Expr &expr) {
  const Address to = splitAddress(expr[0]), from = splitAddress(expr[1]);
  const std::int64_t unit = std::gcd(to.unit, from.unit);
  if (unit == 0)
    return expr;
  const Expr steps = simplify(to.indexIn(unit) - from.indexIn(unit));
  return binary(Op::Distance, to.root, from.root) + steps * i64(unit);
}

/// `value / divisor` if that is exact on the face of it; else null.
Expr exactQuotient(const Expr &value, std::int64_t divisor) {
  const Expr &number = value.is(Op::Mul) ? value[1] : value;
  if (!number.asInteger() || *number.asInteger() % divisor != 0)
    return {};
  return (value.is(Op::Mul) ? value[0] : i64(1)) * i64(*number.asInteger() / divisor);
}

Expr simplifyFloorDiv(const Expr &expr) {
  const Expr &dividend = expr[0];
  const std::int64_t divisor = expr[1].asInteger().value_or(0);
  if (divisor <= 0)
    return expr;
  if (const Expr whole = exactQuotient(dividend, divisor))
    return whole;
  if (!dividend.is(Op::Add) && !dividend.is(Op::Sub))
    return expr;
  const auto divided = [&](const Expr &part) {
    return simplifyTop(binary(Op::FloorDiv, part, expr[1]));
  };
  if (const Expr whole = exactQuotient(dividend[1], divisor))
    return simplifyTop(binary(dividend.op(), divided(dividend[0]), whole));
  if (const Expr whole = exactQuotient(dividend[0], divisor); whole && dividend.is(Op::Add))
    return simplifyTop(whole + divided(dividend[1]));
  return expr;
}

bool isSameInteger(const Expr &a, const Expr &b) {
  if (a.asInteger() && b.asInteger())
    return a.asInteger() == b.asInteger() &&
           (a.asInteger() >= 0 || isSigned(a.type()) == isSigned(b.type()));
  return withoutWidening(a) == withoutWidening(b);
}

Expr simplifySelect(const Expr &expr) {
  const Expr &condition = expr[0], &ifTrue = expr[1], &ifFalse = expr[2];
  if (condition.is(Op::Not))
    return simplifyTop(select(condition[0], ifFalse, ifTrue));
  if (expr.type() == Type::Bool && ifFalse.asInteger())
    return ifFalse.asInteger() == 0 ? both(condition, ifTrue) : either(negation(condition), ifTrue);
  if (expr.type() == Type::Bool && ifTrue.asInteger())
    return ifTrue.asInteger() == 1 ? either(condition, ifFalse)
                                   : both(negation(condition), ifFalse);
  if (expr.type() == Type::Ptr) {
    // Two elements of one array. A local object stays apart, so that it can become variables.
    const Address a = splitAddress(ifTrue), b = splitAddress(ifFalse);
    if (a.root != b.root || (a.indices.empty() && b.indices.empty()))
      return expr;
    const std::int64_t unit = std::gcd(a.unit, b.unit);
    return offset(a.root, simplify(select(condition, a.indexIn(unit), b.indexIn(unit))), unit);
  }
  if (!isInteger(expr.type()) || !(condition.is(Op::Less) || condition.is(Op::LessEqual)))
    return expr;
  if (isSameInteger(condition[0], ifTrue) && isSameInteger(condition[1], ifFalse))
    return min(ifFalse, ifTrue);
  if (isSameInteger(condition[0], ifFalse) && isSameInteger(condition[1], ifTrue))
    return max(ifFalse, ifTrue);
  return expr;
}

/// A load through `c ? p : q` is a choice between two loads.
Expr simplifyLoad(const Expr &expr) {
  Address parts = splitAddress(expr[0]);
  for (auto &index : llvm::make_first_range(parts.indices)) {
    const Expr choice = index;
    // A choice by counters alone makes a subscript that analysis can follow as it is.
    if (!choice.is(Op::Select) || !(choice[0].is(Op::Read) || hasLoad(choice[0])))
      continue;
    const auto at = [&](const Expr &chosen) {
      index = chosen;
      return simplifyTop(load(expr.type(), simplify(parts.canonical()), expr.access()));
    };
    return simplifyTop(select(choice[0], at(choice[1]), at(choice[2])));
  }
  const Expr choice = parts.root;
  if (!choice.is(Op::Select))
    return expr;
  const auto through = [&](const Expr &root) {
    parts.root = root;
    return simplifyTop(load(expr.type(), simplify(parts.canonical()), expr.access()));
  };
  if (choice[1].asInteger() == 0 || choice[2].asInteger() == 0)
    return through(choice[choice[1].asInteger() == 0 ? 2 : 1]);
  return simplifyTop(select(choice[0], through(choice[1]), through(choice[2])));
}

Expr simplifyCast(const Expr &expr) {
  const Expr &operand = expr[0];
  const Type type = expr.type();
  // `(unsigned char)(x & 255)` and `(unsigned char)(x % 256)` only spell out the wrapping.
  if ((operand.is(Op::BitAnd) || operand.is(Op::Rem)) && operand[1].asInteger() > 0 &&
      isInteger(type) && sizeOf(type) < sizeOf(operand.type()) &&
      wrapTo(type, static_cast<std::uint64_t>(*operand[1].asInteger()) + operand.is(Op::BitAnd)) ==
          0)
    return cast(type, operand[0]);
  const auto hasType = [&](const Expr &part) { return withoutWidening(part).type() == type; };
  if ((operand.is(Op::Min) || operand.is(Op::Max)) && llvm::all_of(operand.operands(), hasType))
    return binary(operand.op(), cast(type, operand[0]), cast(type, operand[1]));
  if (operand.is(Op::Select) && isInteger(type) && hasType(operand[1]) && hasType(operand[2]))
    return select(operand[0], cast(type, operand[1]), cast(type, operand[2]));
  return expr;
}

Expr simplifyComparison(const Expr &expr) {
  const Expr &left = expr[0], &right = expr[1];
  if (left.type() == Type::Ptr) {
    if (left.is(Op::Select) && right.asInteger() == 0)
      return simplify(select(left[0], expr.with({left[1], right}), expr.with({left[2], right})));
    const Address a = splitAddress(left), b = splitAddress(right);
    const std::int64_t unit = std::gcd(a.unit, b.unit);
    if (a.root != b.root || unit == 0)
      return expr;
    return simplify(binary(expr.op(), a.indexIn(unit), b.indexIn(unit)));
  }
  const bool isOrder = expr.is(Op::Less) || expr.is(Op::LessEqual);
  if (!isOrder && right.asInteger() == 0 && withoutWidening(left).type() == Type::Bool)
    return expr.is(Op::Equal) ? negation(withoutWidening(left)) : withoutWidening(left);
  if (isOrder && isInteger(left.type()) && !isSigned(left.type()) &&
      (expr.is(Op::Less) ? right : left).asInteger() == 0)
    return boolean(expr.is(Op::LessEqual));
  return expr;
}

} // namespace

Expr simplifyTop(const Expr &expr) {
  switch (expr.op()) {
  case Op::Add:
  case Op::Sub:
    return isInteger(expr.type()) ? simplifySum(expr) : expr;
  case Op::Offset:
    return simplifyOffset(expr);
  case Op::Distance:
    return simplifyDistance(expr);
  case Op::FloorDiv:
    return simplifyFloorDiv(expr);
  case Op::Select:
    return simplifySelect(expr);
  case Op::Load:
    return simplifyLoad(expr);
  case Op::Cast:
    return simplifyCast(expr);
  default:
    return isComparison(expr.op()) ? simplifyComparison(expr) : expr;
  }
}

Expr simplify(const Expr &expr) { return rewrite(expr, simplifyTop); }

} // namespace parcc::normal
