// Undoes loop coalescing, so that the subscripts become affine:
//
//   for (t = 0; t < n * m; t++)               for (q = 0; q < n; q++)
//     a[t / m][t % m] += b[t];          to      for (r = 0; r < m; r++)
//                                                 a[q][r] += b[q * m + r];
//
// If the bound is not written as a multiple of `m`, a test cuts the last row short.
#include "Passes.h"
#include "parcc/IR/Build.h"

namespace parcc::normal {
namespace {

/// Whether `part` divides the counter, which is not negative, by `op`.
bool divides(const Expr &part, Op op, const Var &counter) {
  if (!part.is(op) || !isInteger(part.type()) || sizeOf(part.type()) < sizeOf(counter->type))
    return false;
  return (part[0].is(Op::Cast) ? part[0][0] : part[0]) == Expr(counter);
}

/// The remainder in a store's address that the quotient goes with; null if there is none.
Expr findRemainder(const For &loop, const VarSet &changing) {
  Expr found;
  forEachStmt(loop.body, [&](const Stmt &stmt) {
    if (const auto *store = stmt.as<Store>())
      forEachExpr(store->address, [&](const Expr &part) {
        if (divides(part, Op::Rem, loop.counter) && !part[1].asInteger() && !hasLoad(part[1]) &&
            !readsAny(part[1], changing) &&
            !anyOf(part[1], [](const Expr &inner) { return mayDivideByZero(inner); }) &&
            contains(store->address, part[0] / part[1]))
          found = part;
      });
  });
  return found;
}

/// The other factor, if `end` is a product of `length` that cannot wrap; else null.
Expr rowsIn(const Expr &end, const Expr &length) {
  const Expr product = withoutWidening(end);
  if (product.is(Op::Mul) && cannotOverflow(product.type()))
    for (const unsigned side : {0, 1})
      if (withoutWidening(product[side]) == withoutWidening(length))
        return product[1 - side];
  return {};
}

Block uncoalesce(const For &loop, const Expr &remainder) {
  const Type type = loop.counter->type;
  const Expr end = cast(Type::I64, loop.end), length = cast(Type::I64, remainder[1]),
             wholeRows = rowsIn(loop.end, remainder[1]);
  const Var row = makeVar(loop.counter->name + "_row", type),
            column = makeVar(loop.counter->name + "_column", type);
  Block body = replace(loop.body, {{remainder[0] / remainder[1], cast(remainder.type(), row)},
                                   {remainder, cast(remainder.type(), column)},
                                   {loop.counter, row * cast(type, remainder[1]) + column}});
  if (!wholeRows)
    body = {If{less(cast(Type::I64, column), end - cast(Type::I64, row) * length), body}};
  const Expr rows =
      wholeRows ? cast(Type::I64, wholeRows) : (end - i64(1)) / max(length, i64(1)) + i64(1);
  const Expr columns = wholeRows ? length : min(length, end);
  const auto boundOf = [&](const Expr &count) {
    return type == Type::U64 ? cast(type, count) : count;
  };
  LoopSource source = loop.source;
  source.hasOwnCounter = false;
  Block block = {Require{
      both(less(i64(0), length), isSigned(loop.end.type()) ? boolean(true) : less(i64(0), end)),
      source.place, "the counter is divided by a positive number"}};
  block.push_back(For{row,
                      constant(type, 0),
                      boundOf(rows),
                      1,
                      {For{column,
                           constant(type, 0),
                           boundOf(columns),
                           1,
                           body,
                           {.place = source.place, .hasOwnCounter = false}}},
                      source});
  return when(isEntered(loop), block);
}

} // namespace

Block uncoalesceLoops(const Block &body) {
  const VarSet changing = assignedVars(body);
  return rewriteStmts(body, [&](const Stmt &stmt) -> Block {
    const auto *loop = stmt.as<For>();
    if (!loop || loop->step != 1 || loop->begin.asInteger() != 0 || loop->source.vouchedFor ||
        sizeOf(loop->counter->type) < sizeOf(Type::I32) || hasLoad(loop->end) ||
        readsAny(loop->end, changing))
      return {stmt};
    const Expr remainder = findRemainder(*loop, changing);
    return remainder ? uncoalesce(*loop, remainder) : Block{stmt};
  });
}

} // namespace parcc::normal
