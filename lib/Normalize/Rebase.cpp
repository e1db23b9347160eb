// Lets a loop over one row of a flat array count from 0, which makes its bounds affine:
//
//   for (k = i * n; k < (i + 1) * n; k++)        for (k = 0; k < n; k++)
//     a[k] = 0;                             to     a[i * n + k] = 0;
#include "Passes.h"

namespace parcc::normal {

Block rebaseLoops(const Block &body) {
  VarSet counters;
  forEachStmt(body, [&](const Stmt &stmt) {
    if (stmt.is<For>())
      counters.insert(targetOf(stmt));
  });
  const VarSet changing = assignedVars(body);
  const auto hasStride = [&](const Expr &bound) {
    return !hasLoad(bound) && anyOf(bound, [&](const Expr &part) {
      return part.is(Op::Mul) && !part[0].asInteger() && !part[1].asInteger() &&
             readsAny(part, counters);
    }) && !anyOf(bound, [&](const Expr &part) {
      return part.is(Op::Min) || part.is(Op::Max) || part.is(Op::Div) || part.is(Op::Select) ||
             (changing.contains(part.var()) && !counters.contains(part.var()));
    });
  };
  return rewriteStmts(body, [&](const Stmt &stmt) -> Block {
    const auto *loop = stmt.as<For>();
    if (!loop || loop->step < 0 || !hasStride(loop->begin) || !hasStride(loop->end))
      return {stmt};
    const Type type = loop->counter->type, wide = type == Type::U64 ? type : Type::I64;
    const Expr begin = cast(wide, loop->begin), end = cast(wide, loop->end);
    const Var counter = makeVar(loop->counter->name, type);
    Block result;
    if (!isSigned(type))
      result.push_back(Require{atMost(begin, end), loop->source.place, "no bound wraps around"});
    LoopSource source = loop->source;
    source.countsFromZero = true;
    result.push_back(For{counter, constant(type, 0), end - begin, loop->step,
                         substitute(loop->body, {{loop->counter, loop->begin + counter}}), source});
    return result;
  });
}

} // namespace parcc::normal
