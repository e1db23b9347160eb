// Gives a search through an index a variable for the best value, which makes it a reduction:
//
//   for (i …)                          best = a[at];
//     if (a[i] < a[at]) at = i;   to   for (i …)
//                                        if (a[i] < best) best = a[i], at = i;
#include "Passes.h"

namespace parcc::normal {
namespace {

/// The branch with the best value in `best`, if `side` of its test finds that through an index
/// which the branch moves to the candidate.
std::optional<If> withBestIn(const Var &best, const If &branch, int side, const For &loop) {
  const Expr &held = branch.condition[side], &candidate = branch.condition[1 - side];
  Counts assignments = countAssignments({loop});
  const auto *move = branch.then.size() == 1 ? branch.then.front().as<Assign>() : nullptr;
  if (!move || assignments[move->var] != 1 || !hasLoad(held) || !reads(held, move->var) ||
      anyOf(held,
            [&](const Expr &part) {
              return part.var() && part.var() != move->var && assignments[part.var()] > 0;
            }) ||
      simplify(substitute(held, {{move->var, move->value}})) != candidate)
    return std::nullopt;
  std::vector<Expr> compared = {candidate, candidate};
  compared[side] = best;
  return If{branch.condition.with(compared), {Assign{best, candidate, move->place}, *move}};
}

Block rememberIn(const For &loop) {
  if (containsAny<Store, Require>(loop.body) || mayLeave(loop.body))
    return {loop};
  for (const auto &[position, stmt] : llvm::enumerate(loop.body)) {
    const auto *branch = stmt.as<If>();
    if (!branch || !branch->otherwise.empty() ||
        !(branch->condition.is(Op::Less) || branch->condition.is(Op::LessEqual)))
      continue;
    for (const int side : {0, 1}) {
      const Expr &held = branch->condition[side];
      const Var best = makeVar("best", held.type());
      const std::optional<If> rewritten = withBestIn(best, *branch, side, loop);
      if (!rewritten)
        continue;
      For result = loop;
      result.body[position] = *rewritten;
      return {
          Assign{best, select(isEntered(loop), held, constant(held.type(), 0)), loop.source.place},
          result};
    }
  }
  return {loop};
}

} // namespace

Block rememberBestValues(const Block &body) {
  return rewriteStmts(body, [](const Stmt &stmt) {
    return stmt.is<For>() ? rememberIn(*stmt.as<For>()) : Block{stmt};
  });
}

} // namespace parcc::normal
