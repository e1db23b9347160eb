#include "../Accumulators.h"
#include "Team.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// Enough to hide the latency of an addition, in vectors of any width.
constexpr std::int64_t laneBytes = 128;

/// A call or an inner loop takes longer than the addition that it feeds.
bool isHeavy(const Block &body) {
  bool heavy = false;
  forEachStmt(body, [&](const Stmt &stmt) {
    heavy =
        heavy || stmt.is<For>() || stmt.is<ir::Loop>() || stmt.is<Scope>() || stmt.is<Allocate>();
  });
  forEachExpr(body, [&](const Expr &expr) {
    heavy = heavy || (expr.is(Op::Call) && !isSingleInstruction(expr) &&
                      !expr.name().starts_with("parcc_fast_"));
  });
  return heavy;
}

} // namespace

Block sumInLanes(Team &team, const For &loop) {
  std::vector<Accumulator> accumulators = accumulatorsOf(loop);
  std::erase_if(accumulators, [](const Accumulator &each) {
    return !rounds(each.fold, each.target.type()) || each.target.type() == Type::LongDouble;
  });
  const bool isShort = (loop.end - loop.begin).asInteger().value_or(INT64_MAX) < laneBytes / 4;
  if (accumulators.empty() || loop.step != 1 || isShort || isHeavy(loop.body))
    return {loop};
  const std::int64_t count =
      laneBytes / sizeOf(accumulators.front().target.type()) / (accumulators.size() > 2 ? 2 : 1);

  Block block, wide;
  const Expr begin = let(block, "begin", loop.begin), end = let(block, "end", loop.end);
  const Var rest = define(block, "rest", begin);
  std::vector<Var> arrays;
  for (const Accumulator &each : accumulators) {
    team.lowering.noteRegrouped(nameOf(each));
    const Var &lanes = arrays.emplace_back(
        allocate(wide, each.target.is(Op::Read) ? nameOf(each) + "_lanes" : "lanes",
                 each.target.type(), count));
    wide.push_back(repeat("lane", i64(0), i64(count), [&](const Var &lane) -> Block {
      return {setElement(lanes, lane, identityOf(each.fold, each.target.type()))};
    }));
  }
  wide.push_back(Assign{rest, end - (end - begin) % i64(count)});
  wide.push_back(repeat(
      loop.counter->name, begin, rest,
      [&](const Var &base) -> Block {
        return {repeat("lane", i64(0), i64(count), [&](const Var &lane) {
          Block body = loop.body;
          for (const auto &[each, lanes] : llvm::zip(accumulators, arrays))
            body = redirect(body, each.target, elementOf(lanes, lane));
          return substitute(body, {{loop.counter, Expr(base) + lane}});
        })};
      },
      count));
  for (const auto &[each, lanes] : llvm::zip(accumulators, arrays)) {
    for (std::int64_t half = count / 2; half > 0; half /= 2)
      wide.push_back(repeat("lane", i64(0), i64(half), [&](const Var &lane) -> Block {
        return {setElement(lanes, lane,
                           applyFold(each.fold, elementOf(lanes, lane),
                                     elementOf(lanes, Expr(lane) + i64(half))))};
      }));
    wide.push_back(assignTo(each.target, applyFold(each.fold, each.target, elementOf(lanes))));
  }
  append(block, when(atMost(team.lanesFrom, end - begin), wide));
  block.push_back(For{loop.counter, rest, end, 1, loop.body});
  return block;
}

} // namespace parcc::lowering
