#include "Team.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// Enough to hide the latency of an addition, in vectors of any width.
constexpr std::int64_t laneBytes = 128;

struct Accumulator {
  Expr target; ///< a variable, or the load of a fixed element
  Fold fold;
  Var lanes = {};
};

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

std::vector<Accumulator> accumulatorsOf(const For &loop) {
  std::vector<Accumulator> found;
  const auto add = [&](const Expr &target, std::optional<Fold> fold) {
    if (fold && rounds(*fold, target.type()) && target.type() != Type::LongDouble &&
        llvm::none_of(found, [&](const Accumulator &other) { return other.target == target; }))
      found.push_back({target, *fold});
  };
  const VarSet assigned = assignedVars(loop.body);
  for (const Var &var : assigned)
    add(var, onlyUpdates(loop.body, var));
  // Every iteration updates such an element, so the loop touches it in updates alone.
  for (const Stmt &stmt : loop.body)
    if (const auto *store = stmt.as<Store>();
        store && !anyOf(store->address, [&](const Expr &part) {
          return part.var() == loop.counter || assigned.contains(part.var()) ||
                 (part.is(Op::Load) && part.type() != Type::Ptr);
        }))
      add(targetValueOf(stmt), matchUpdate(stmt));
  return found;
}

std::string nameOf(const Expr &target) {
  return target.is(Op::Read) ? target.var()->name
         : target.access()   ? target.access()->spelling
                             : "an element";
}

Block inLane(const Block &body, const std::vector<Accumulator> &accumulators, const Expr &lane) {
  return rewriteStmts(body, [&](const Stmt &stmt) -> Block {
    const Expr target = targetValueOf(stmt);
    const auto found =
        llvm::find_if(accumulators, [&](const Accumulator &each) { return each.target == target; });
    if (found == accumulators.end())
      return {stmt};
    const Expr own = elementOf(found->lanes, lane);
    return {assignTo(own, rewrite(storedValueOf(stmt),
                                  [&](const Expr &part) { return part == target ? own : part; }))};
  });
}

} // namespace

Block sumInLanes(Team &team, const For &loop) {
  std::vector<Accumulator> accumulators = accumulatorsOf(loop);
  const bool isShort = (loop.end - loop.begin).asInteger().value_or(INT64_MAX) < laneBytes / 4;
  if (accumulators.empty() || loop.step != 1 || isShort || isHeavy(loop.body))
    return {loop};
  const std::int64_t count =
      laneBytes / sizeOf(accumulators.front().target.type()) / (accumulators.size() > 2 ? 2 : 1);

  Block block, wide;
  const Expr begin = let(block, "begin", loop.begin), end = let(block, "end", loop.end);
  const Var rest = define(block, "rest", begin);
  for (Accumulator &each : accumulators) {
    team.lowering.noteRegrouped(nameOf(each.target));
    each.lanes = allocate(wide, each.target.is(Op::Read) ? nameOf(each.target) + "_lanes" : "lanes",
                          each.target.type(), count);
    wide.push_back(repeat("lane", i64(0), i64(count), [&](const Var &lane) -> Block {
      return {setElement(each.lanes, lane, identityOf(each.fold, each.target.type()))};
    }));
  }
  wide.push_back(Assign{rest, end - (end - begin) % i64(count)});
  wide.push_back(repeat(
      loop.counter->name, begin, rest,
      [&](const Var &base) -> Block {
        return {repeat("lane", i64(0), i64(count), [&](const Var &lane) {
          return substitute(inLane(loop.body, accumulators, lane),
                            {{loop.counter, Expr(base) + lane}});
        })};
      },
      count));
  for (const Accumulator &each : accumulators) {
    for (std::int64_t half = count / 2; half > 0; half /= 2)
      wide.push_back(repeat("lane", i64(0), i64(half), [&](const Var &lane) -> Block {
        return {setElement(each.lanes, lane,
                           applyFold(each.fold, elementOf(each.lanes, lane),
                                     elementOf(each.lanes, Expr(lane) + i64(half))))};
      }));
    wide.push_back(assignTo(each.target, applyFold(each.fold, each.target, elementOf(each.lanes))));
  }
  append(block, when(atMost(team.lanesFrom, end - begin), wide));
  block.push_back(For{loop.counter, rest, end, 1, loop.body});
  return block;
}

} // namespace parcc::lowering
