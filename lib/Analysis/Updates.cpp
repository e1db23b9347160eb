#include "parcc/Analysis/Updates.h"
#include "parcc/IR/Walk.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

std::string minMaxName(Fold fold, Type type) {
  return std::string(fold == Fold::Min ? "fmin" : "fmax") + (type == Type::F32   ? "f"
                                                             : type == Type::F64 ? ""
                                                                                 : "l");
}

std::optional<Fold> foldOf(const Expr &expr) {
  switch (expr.op()) {
  case Op::Add:
  case Op::Sub:
    return Fold::Sum;
  case Op::Mul:
    return Fold::Product;
  case Op::BitAnd:
    return Fold::BitAnd;
  case Op::BitOr:
    return Fold::BitOr;
  case Op::BitXor:
    return Fold::BitXor;
  case Op::And:
    return Fold::All;
  case Op::Or:
    return Fold::Any;
  case Op::Min:
    return Fold::Min;
  case Op::Max:
    return Fold::Max;
  default:
    break;
  }
  for (const Fold fold : {Fold::Min, Fold::Max})
    if (expr.is(Op::Call) && expr.name() == minMaxName(fold, expr.type()))
      return fold;
  return std::nullopt;
}

/// Whether a cast between the target and the root keeps the meaning of the fold.
bool isTransparent(const Expr &cast, Fold fold, Type target) {
  const Type from = cast[0].type(), to = cast.type();
  // A wider type only defers the rounding or the wrapping to the end of the update.
  const bool losesNothing = std::min(sizeOf(from), sizeOf(to)) >= sizeOf(target);
  if (isFloat(from) || isFloat(to) || from == Type::Ptr || to == Type::Ptr)
    return isFloat(from) && isFloat(to) && losesNothing;
  if (fold == Fold::All || fold == Fold::Any)
    return from == Type::Bool || to == Type::Bool;
  if (from == Type::Bool || to == Type::Bool)
    return target == Type::Bool && fold == Fold::BitAnd;
  return fold != Fold::Min && fold != Fold::Max && losesNothing &&
         (target != Type::Bool || sizeOf(from) == sizeOf(to));
}

bool foldsWith(Fold fold, const Expr &target, const Expr &value) {
  if (value == target)
    return true;
  if (value.is(Op::Cast))
    return isTransparent(value, fold, target.type()) && foldsWith(fold, target, value[0]);
  if (value.is(Op::NotEqual) && value[1].asInteger() == 0 && isInteger(value[0].type()))
    return (fold == Fold::All || fold == Fold::Any) && foldsWith(fold, target, value[0]);
  if (value.is(Op::Select))
    return !contains(value[0], target) && foldsWith(fold, target, value[1]) &&
           foldsWith(fold, target, value[2]);
  if (foldOf(value) != fold)
    return false;
  const bool onLeft = contains(value[0], target);
  const Expr &term = value[onLeft ? 1 : 0];
  if (contains(term, target) || (value.is(Op::Sub) && !onLeft))
    return false;
  return foldsWith(fold, target, value[onLeft ? 0 : 1]);
}

/// `flag |= test`, computed in `int`.
Expr asLogical(const Expr &value) {
  if (!value.is(Op::Cast) || value.type() != Type::Bool || !value[0].is(Op::BitOr))
    return value;
  return either(cast(Type::Bool, value[0][0]), cast(Type::Bool, value[0][1]));
}

} // namespace

std::string_view nameOf(Fold fold) {
  static constexpr std::array names = {"+", "*", "&", "|", "^", "&&", "||", "min", "max"};
  return names.at(static_cast<std::size_t>(fold));
}

std::optional<Fold> matchUpdate(const Expr &target, const Expr &value) {
  const Expr plain = asLogical(value);
  std::optional<Fold> fold;
  forEachExpr(plain, [&](const Expr &part) {
    if (!fold && contains(part, target))
      fold = foldOf(part);
  });
  if (!fold || target.type() == Type::Ptr || !foldsWith(*fold, target, plain))
    return std::nullopt;
  // A skipped `&&` would leave an integer that is neither 0 nor 1.
  const bool logical = fold == Fold::All || fold == Fold::Any;
  if (logical && target.type() != Type::Bool && !(plain.is(Op::Cast) && foldOf(plain[0])))
    return std::nullopt;
  return fold;
}

Expr targetValueOf(const Stmt &stmt) {
  if (const auto *assign = stmt.as<Assign>())
    return assign->var;
  if (const auto *store = stmt.as<Store>())
    return load(store->value.type(), store->address, store->access);
  return {};
}

Expr storedValueOf(const Stmt &stmt) { return exprsOf(stmt).back(); }

std::optional<Fold> matchUpdate(const Stmt &stmt) {
  const Expr target = targetValueOf(stmt);
  return target ? matchUpdate(target, storedValueOf(stmt)) : std::nullopt;
}

std::optional<Fold> onlyUpdates(const Block &body, const Var &var) {
  std::optional<Fold> fold;
  bool only = true;
  forEachStmt(body, [&](const Stmt &stmt) {
    if (targetOf(stmt) == var) {
      const std::optional<Fold> own = matchUpdate(stmt);
      only = only && own && (!fold || fold == own);
      fold = own;
    } else {
      only =
          only && llvm::none_of(exprsOf(stmt), [&](const Expr &expr) { return reads(expr, var); });
    }
  });
  return only ? fold : std::nullopt;
}

Expr withWrapping(const Expr &target, const Expr &value) {
  if (value == target || !contains(value, target))
    return value;
  std::vector<Expr> operands;
  for (const Expr &operand : value.operands())
    operands.push_back(withWrapping(target, operand));
  const Type type = value.type();
  if (!cannotOverflow(type) || !(value.is(Op::Add) || value.is(Op::Sub) || value.is(Op::Mul)))
    return value.with(operands);
  const Type bits = integerType(sizeOf(type), false);
  return cast(type, binary(value.op(), cast(bits, operands[0]), cast(bits, operands[1])));
}

Expr applyFold(Fold fold, const Expr &left, const Expr &right) {
  const Type type = left.type();
  const auto truth = [](const Expr &value) { return cast(Type::Bool, value); };
  switch (fold) {
  case Fold::Sum:
    return withWrapping(left, left + right);
  case Fold::Product:
    return withWrapping(left, left * right);
  case Fold::BitAnd:
    return type == Type::Bool ? both(left, right) : binary(Op::BitAnd, left, right);
  case Fold::BitOr:
    return binary(Op::BitOr, left, right);
  case Fold::BitXor:
    return binary(Op::BitXor, left, right);
  // An operand that no iteration touched still has the first value, which need not be 0 or 1.
  case Fold::All:
    return select(truth(left),
                  select(equal(left, constant(type, 1)), select(truth(right), left, right), right),
                  left);
  case Fold::Any:
    return select(equal(left, constant(type, 1)), left, select(truth(right), right, left));
  case Fold::Min:
  case Fold::Max:
    break;
  }
  if (isFloat(type))
    return call(type, minMaxName(fold, type), {left, right});
  return fold == Fold::Min ? min(left, right) : max(left, right);
}

Expr identityOf(Fold fold, Type type) {
  if (isFloat(type))
    return realConstant(type, fold == Fold::Sum       ? -0.0L
                              : fold == Fold::Product ? 1.0L
                                                      : __builtin_nanl(""));
  switch (fold) {
  case Fold::Product:
  case Fold::All:
    return constant(type, 1);
  case Fold::BitAnd:
    return constant(type, -1);
  case Fold::Min:
    return constant(type, isSigned(type) ? greatestOf(type) : -1);
  case Fold::Max:
    return constant(type, leastOf(type));
  default:
    return constant(type, 0);
  }
}

} // namespace parcc
