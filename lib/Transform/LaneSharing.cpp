#include "parcc/Transform/LaneSharing.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

unsigned countReads(const Block &block, const Var &var) {
  unsigned count = 0;
  forEachExpr(block, [&](const Expr &expr) { count += expr.var() == var; });
  return count;
}

/// Whether only innermost loops read the variable, and only after the same iteration has set it.
bool isTemporary(const Block &whole, const Var &var) {
  unsigned ownReads = 0;
  forEachStmt(whole, [&](const Stmt &stmt) {
    const auto *loop = stmt.as<For>();
    if (loop && !hasLoop(loop->body) && !flowOf(loop->body).exposed.contains(var))
      ownReads += countReads(loop->body, var);
  });
  return ownReads == countReads(whole, var);
}

/// `best = best < x ? x : best` as the only use of `best`; the comparison.
Expr selectionOf(const Block &body, const Var &best) {
  const auto update = llvm::find_if(body, [&](const Stmt &stmt) { return targetOf(stmt) == best; });
  if (update == body.end() || !update->is<Assign>() || countReads(body, best) != 2 ||
      assignedVars({body.begin(), update}).contains(best) ||
      assignedVars({update + 1, body.end()}).contains(best))
    return {};
  const Expr value = storedValueOf(*update);
  const bool matches =
      value.is(Op::Select) && value[0].is(Op::Less) && value[2] == Expr(best) &&
      std::ranges::is_permutation(value[0].operands(), value.operands().drop_front());
  return matches ? value[0] : Expr();
}

/// `if (c) v = x;` as `v = c ? x : v`.
Block withSelections(Block body) {
  for (Stmt &stmt : body)
    if (const auto *branch = stmt.as<If>();
        branch && branch->otherwise.empty() && branch->then.size() == 1)
      if (const auto *choice = branch->then.front().as<Assign>();
          choice && reads(branch->condition, choice->var))
        stmt = Assign{choice->var, select(branch->condition, choice->value, choice->var)};
  return body;
}

/// Whether the loop touches the array of this element nowhere else.
bool isOnlyAccess(const Model &model, const For &loop, const Expr &element) {
  const std::optional<ArrayId> array = arrayOf(model, element[0]);
  unsigned accesses = 0;
  forEachExpr(Block{loop}, [&](const Expr &expr) {
    accesses += expr.is(Op::Load) && arrayOf(model, expr[0]) == array;
  });
  forEachStmt(loop.body, [&](const Stmt &stmt) {
    accesses += stmt.is<Store>() && arrayOf(model, stmt.as<Store>()->address) == array;
  });
  return array && accesses == 2;
}

/// The body with each value that the iteration has just found not to be negative read as its
/// magnitude. It is only for questions about signs, as of `x[j] = exp(…); sum += x[j]`.
Block withKnownSigns(const Block &body) {
  Block result;
  Replacements known;
  for (const Stmt &stmt : body) {
    if (!stmt.is<Assign>() && !stmt.is<Store>()) {
      known.clear();
      result.push_back(stmt);
      continue;
    }
    const Expr target = targetValueOf(stmt), value = replace(storedValueOf(stmt), known);
    result.push_back(assignTo(target, value));
    std::erase_if(known, [&](const auto &each) {
      return stmt.is<Store>() ? hasLoad(each.first) : contains(each.first, target);
    });
    const Var sum = makeVar("sum", value.type());
    if (isFloat(value.type()) && !mayCancel({Assign{sum, sum + value}}, sum))
      known[target] = magnitudeOf(target);
  }
  return result;
}

bool canMerge(const For &loop, const Accumulator &accumulator, FloatMode mode) {
  const auto &[target, fold] = accumulator;
  // A sum whose parts overflow must be taken again, in order.
  const bool mayNeedOrder = rounds(fold, target.type()) && mode != FloatMode::Fast &&
                            mayCancel(withKnownSigns(loop.body), target);
  return fold != Fold::All && fold != Fold::Any && isRegroupable(fold, target.type(), mode) &&
         (!mayNeedOrder || repeatInOrder(loop, target));
}

} // namespace

Carries carriedBy(const ScheduleTree &loop) {
  return !loop.carriesMemory ? Carries::Nothing
         : loop.mayRegroup   ? Carries::Updates
                             : Carries::Anything;
}

std::optional<LaneSharing> shareAmongLanes(const Model &model, FloatMode mode, const For &loop,
                                           Carries carries, const Block &whole) {
  LaneSharing sharing{withSelections(loop.body), {}, accumulatorsOf(loop)};
  const auto isAccumulator = [&](const Expr &target) {
    return llvm::any_of(sharing.accumulators,
                        [&](const Accumulator &each) { return each.target == target; });
  };
  const auto isSafeStore = [&](const Expr &element) {
    return carries == Carries::Nothing ||
           (isAccumulator(element) &&
            (carries == Carries::Updates || isOnlyAccess(model, loop, element)));
  };
  bool isPossible = loop.step == 1 && loop.end.type() == loop.counter->type &&
                    llvm::all_of(sharing.accumulators, [&](const Accumulator &each) {
                      return canMerge(loop, each, mode);
                    });
  forEachStmt(loop.body, [&](const Stmt &stmt) {
    isPossible &= !stmt.is<Exit>() && !stmt.is<Allocate>() &&
                  (!stmt.is<Store>() || isSafeStore(targetValueOf(stmt)));
  });
  for (const Var &var : assignedVars(loop.body))
    if (!isAccumulator(var) && !isTemporary(whole, var))
      isPossible &=
          bool(sharing.selections.emplace_back(var, selectionOf(sharing.body, var)).second);
  return isPossible ? std::optional(sharing) : std::nullopt;
}

} // namespace parcc
