#include "Team.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

constexpr std::int64_t longRowBytes = 1024, lineBytes = 64;

/// How far the value moves when the counter goes up by one, taking other factors to be large.
/// Nothing unless it is made of sums and products, which are safe to compute for any iteration.
std::optional<double> strideOf(const Expr &expr, const Var &counter) {
  if (expr.is(Op::Constant) || expr.is(Op::Read))
    return expr.var() == counter ? 1 : 0;
  const std::optional<double> left =
      expr.operands().empty() ? std::nullopt : strideOf(expr[0], counter);
  if (!left || expr.is(Op::Cast))
    return left;
  if (expr.is(Op::Neg))
    return -*left;
  const std::optional<double> right =
      expr.operands().size() == 2 ? strideOf(expr[1], counter) : std::nullopt;
  const auto factor = [&](unsigned index) {
    return static_cast<double>(expr[index].asInteger().value_or(longRowBytes));
  };
  if (!right || (!expr.is(Op::Offset) && expr.type() != Type::I64))
    return std::nullopt;
  switch (expr.op()) {
  case Op::Offset:
    return *left + (*right * static_cast<double>(expr.scale()));
  case Op::Add:
    return *left + *right;
  case Op::Sub:
    return *left - *right;
  case Op::Mul:
    return (*left * factor(1)) + (*right * factor(0));
  default:
    return std::nullopt;
  }
}

/// One for each array that lies along `inner`, and has long rows along `outer`.
std::vector<Expr> columnsOf(const For &outer, const For &inner) {
  const VarSet assigned = assignedVars(inner.body);
  std::vector<Expr> addresses;
  const auto consider = [&](const Expr &address) {
    const std::optional<double> down = strideOf(address, outer.counter),
                                across = strideOf(address, inner.counter);
    const auto isInSameArray = [&](const Expr &other) { return other[0] == address[0]; };
    const auto isAssigned = [&](const Var &var) { return reads(address, var); };
    if (address.is(Op::Offset) && down && across && std::abs(*down) >= longRowBytes &&
        std::abs(*across) < lineBytes && llvm::none_of(assigned, isAssigned) &&
        llvm::none_of(addresses, isInSameArray))
      addresses.push_back(address);
  };
  forEachExpr(inner.body, [&](const Expr &expr) {
    if (expr.is(Op::Load))
      consider(expr[0]);
  });
  forEachStmt(inner.body, [&](const Stmt &stmt) {
    if (const auto *store = stmt.as<Store>())
      consider(store->address);
  });
  return addresses;
}

/// The first of the rows that the loop has unrolled stands for all.
For withFirstRow(For inner) {
  if (const For *rows = inner.body.front().as<For>(); rows && rows->isUnrolled)
    inner.body = substitute(rows->body, {{rows->counter, rows->begin}});
  return inner;
}

} // namespace

std::optional<For> prefetchColumns(const For &outer, const Window &strip, std::int64_t distance) {
  const For *inner = outer.body.size() == 1 ? outer.body.front().as<For>() : nullptr;
  if (!inner || inner->body.empty() || outer.step != 1 || inner->begin != Expr(strip.first))
    return std::nullopt;
  For fetching = outer;
  const Expr ahead = min(Expr(outer.counter) + i64(distance), outer.end - i64(1));
  for (const Expr &address : columnsOf(outer, withFirstRow(*inner)))
    for (const Var &column : {strip.first, strip.last})
      fetching.body.push_back(
          Invoke{"__builtin_prefetch",
                 {substitute(address, {{outer.counter, ahead}, {inner->counter, column}})}});
  return fetching.body.size() > 1 ? std::optional(fetching) : std::nullopt;
}

} // namespace parcc::lowering
