#include "Accumulators.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {

std::vector<Accumulator> accumulatorsOf(const For &loop) {
  std::vector<Accumulator> found;
  const auto add = [&](const Expr &target, std::optional<Fold> fold) {
    if (fold &&
        llvm::none_of(found, [&](const Accumulator &other) { return other.target == target; }))
      found.push_back({target, *fold});
  };
  const VarSet assigned = assignedVars(loop.body);
  for (const Var &var : assigned)
    add(var, onlyUpdates(loop.body, var));
  // Every iteration updates such an element, so the loop touches it in updates alone.
  const auto varies = [&](const Expr &part) {
    return part.var() == loop.counter || assigned.contains(part.var()) ||
           (part.is(Op::Load) && part.type() != Type::Ptr);
  };
  for (const Stmt &stmt : loop.body)
    if (const auto *store = stmt.as<Store>(); store && !anyOf(store->address, varies))
      add(targetValueOf(stmt), matchUpdate(stmt));
  return found;
}

std::string nameOf(const Accumulator &accumulator) {
  const Expr &target = accumulator.target;
  return target.is(Op::Read) ? target.var()->name
         : target.access()   ? target.access()->spelling
                             : "an element";
}

Block redirect(const Block &body, const Expr &target, const Expr &part) {
  return rewriteStmts(body, [&](const Stmt &stmt) -> Block {
    if (targetValueOf(stmt) != target)
      return {stmt};
    return {
        assignTo(part, rewrite(withWrapping(target, storedValueOf(stmt)),
                               [&](const Expr &each) { return each == target ? part : each; }))};
  });
}

} // namespace parcc::lowering
