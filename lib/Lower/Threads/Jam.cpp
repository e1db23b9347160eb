// Unroll-and-jam for `y[k] += a[i][k]`, so that `y[k]` stays in a register for several rows.
#include "Team.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

constexpr std::int64_t jammedRows = 4;
constexpr std::size_t mostStatements = 4;

Var baseOf(const Expr &address) {
  return address.is(Op::Offset) ? address[0].var() : address.var();
}

/// Whether each iteration of `inner` has its own elements, the same in all iterations of `outer`.
bool keepsItsElements(const For &outer, const For &inner) {
  const VarSet assigned = assignedVars(inner.body);
  const auto varies = [&](const Expr &expr) {
    return anyOf(expr, [&](const Expr &part) {
      return part.is(Op::Load) ||
             (part.is(Op::Read) && (part.var() == outer.counter || assigned.contains(part.var())));
    });
  };
  if (!inner.independent || varies(inner.begin) || varies(inner.end) ||
      llvm::any_of(flowOf(inner.body).exposed,
                   [&](const Var &var) { return assigned.contains(var); }))
    return false;
  std::vector<Expr> own;
  for (const Stmt &stmt : inner.body) {
    const auto *store = stmt.as<Store>();
    if (store ? !baseOf(store->address) || varies(store->address) ||
                    !reads(store->address, inner.counter)
              : !stmt.is<Assign>())
      return false;
    if (store)
      own.push_back(store->address);
  }
  bool keeps = !own.empty();
  forEachExpr(inner.body, [&](const Expr &expr) {
    keeps = keeps && (!expr.is(Op::Call) || isSingleInstruction(expr));
    if (!expr.is(Op::Load))
      return;
    const Var base = baseOf(expr[0]);
    const auto isInArray = [&](const Expr &address) { return baseOf(address) == base; };
    keeps = keeps && base && !assigned.contains(base) &&
            (llvm::none_of(own, isInArray) || llvm::is_contained(own, expr[0]));
  });
  return keeps;
}

Block jam(const For &outer, const For &inner) {
  Block block;
  const Expr begin = let(block, "begin", outer.begin), end = let(block, "end", outer.end);
  const Var rest =
      define(block, "rest", begin + max(end - begin, i64(0)) / i64(jammedRows) * i64(jammedRows));
  block.push_back(repeat(
      outer.counter->name, begin, rest,
      [&](const Var &first) -> Block {
        For jammed = inner;
        jammed.body.clear();
        for (std::int64_t row = 0; row < jammedRows; ++row)
          append(jammed.body, substitute(inner.body, {{outer.counter, Expr(first) + i64(row)}}));
        return {jammed};
      },
      jammedRows));
  block.push_back(For{outer.counter, rest, end, 1, outer.body});
  return block;
}

} // namespace

Block jamRows(const Block &code) {
  return rewriteStmts(code, [](const Stmt &stmt) -> Block {
    const auto *outer = stmt.as<For>();
    const For *inner = outer && outer->body.size() == 1 ? outer->body.front().as<For>() : nullptr;
    // Compilers unroll a loop of a few trips whole.
    const bool gains = inner && outer->step == 1 && outer->counter->type == Type::I64 &&
                       inner->body.size() <= mostStatements &&
                       (!outer->begin.asInteger() || !outer->end.asInteger() ||
                        (outer->end - outer->begin).asInteger() >= 2 * jammedRows);
    return gains && keepsItsElements(*outer, *inner) ? jam(*outer, *inner) : Block{stmt};
  });
}

} // namespace parcc::lowering
