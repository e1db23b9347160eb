#include "parcc/Transform/GuardedLoops.h"
#include "parcc/Analysis/Updates.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

bool isCheap(const Expr &expr) {
  return !anyOf(expr, [](const Expr &part) {
    return (part.is(Op::Call) && !isSingleInstruction(part)) ||
           (isInteger(part.type()) && (part.is(Op::Div) || part.is(Op::Rem)) &&
            !part[1].asInteger());
  });
}

std::optional<GuardedBody> asGuarded(const Model &model, const For &loop) {
  const Block &body = loop.body;
  const auto isTemporary = [&](const Stmt &stmt) {
    return stmt.is<Assign>() && isCheap(storedValueOf(stmt)) &&
           llvm::none_of(model.arrays,
                         [&](const Array &array) { return array.source == targetOf(stmt); });
  };
  if (loop.step != 1 || !llvm::all_of(llvm::drop_end(body), isTemporary))
    return std::nullopt;
  GuardedBody guarded{{body.begin(), body.end() - 1}, {}, {}};
  if (const auto *branch = body.back().as<If>(); branch && branch->otherwise.empty()) {
    guarded.test = branch->condition;
    guarded.effects = branch->then;
  } else if (const auto *assign = body.back().as<Assign>();
             assign && assign->value.is(Op::Select) && assign->value[2] == Expr(assign->var)) {
    guarded.test = assign->value[0];
    guarded.effects = {Assign{assign->var, assign->value[1]}};
  }
  return guarded.test && isCheap(guarded.test) ? std::optional(guarded) : std::nullopt;
}

/// The loads that evaluating it always makes.
void collectSureLoads(const Expr &expr, std::vector<Expr> &loads) {
  if (expr.is(Op::Load))
    loads.push_back(expr);
  const bool isLazy = expr.is(Op::Select) || expr.is(Op::And) || expr.is(Op::Or);
  for (const Expr &operand : expr.operands().take_front(isLazy ? 1 : expr.operands().size()))
    collectSureLoads(operand, loads);
}

} // namespace

std::optional<GuardedBody> matchSelection(const Model &model, const For &loop) {
  const std::optional<GuardedBody> guarded = asGuarded(model, loop);
  // Where the test is lazy, the best value so far may decide what is read.
  if (!guarded || !isComparison(guarded->test.op()) ||
      !llvm::all_of(guarded->effects, [](const Stmt &stmt) { return stmt.is<Assign>(); }))
    return std::nullopt;
  const VarSet changed = assignedVars(guarded->effects);
  if (llvm::any_of(readVars(guarded->temporaries),
                   [&](const Var &var) { return changed.contains(var); }) ||
      llvm::none_of(guarded->test.operands(),
                    [&](const Expr &side) { return changed.contains(side.var()); }))
    return std::nullopt;
  // With the values from the start of a block, it would load what the loop does not.
  if (llvm::any_of(guarded->test.operands(), [&](const Expr &side) {
        return hasLoad(side) &&
               llvm::any_of(changed, [&](const Var &var) { return reads(side, var); });
      }))
    return std::nullopt;
  return guarded;
}

std::optional<Filter> matchFilter(const Model &model, const Relaxation &compaction,
                                  const For &loop) {
  const std::optional<GuardedBody> guarded = asGuarded(model, loop);
  if (!guarded)
    return std::nullopt;
  const Var &cursor = model.arrays[compaction.leader.value()].source;
  // One store, and the step of the cursor.
  Substitution values;
  std::vector<Store> stores;
  for (const Stmt &stmt : guarded->effects) {
    const Var target = targetOf(stmt);
    if (const auto *store = stmt.as<Store>())
      stores.push_back(
          {substitute(store->address, values), substitute(store->value, values), store->access});
    else if (!stmt.is<Assign>() ||
             (target != cursor && llvm::any_of(model.arrays, [&](const Array &array) {
                return array.source == target;
              })))
      return std::nullopt;
    else
      values[target] = substitute(storedValueOf(stmt), values);
  }
  if (stores.size() != 1 || arrayOf(model, stores[0].address) != compaction.array ||
      values[cursor] != Expr(cursor) + constant(cursor->type, 1) || reads(guarded->test, cursor) ||
      readVars(guarded->temporaries).contains(cursor))
    return std::nullopt;
  // The value is computed for the elements that are dropped, too.
  const Store &store = stores[0];
  std::vector<Expr> loaded;
  collectSureLoads(guarded->test, loaded);
  const bool isUnsafe = anyOf(store.value, [&](const Expr &part) {
    return part.var() == cursor || (part.is(Op::Load) && !llvm::is_contained(loaded, part)) ||
           (part.is(Op::Cast) && isFloat(part[0].type()) && !isFloat(part.type()));
  });
  if (isUnsafe || !isCheap(store.value) || anyOf(store.address, [&](const Expr &part) {
        return part.is(Op::Load) || part.var() == loop.counter;
      }))
    return std::nullopt;
  return Filter{*guarded, cursor, store};
}

} // namespace parcc
