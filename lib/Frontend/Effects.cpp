#include "Effects.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::frontend {
using namespace ir;

bool Effects::addIndependent(llvm::ArrayRef<Stmt> code, llvm::ArrayRef<Stmt> objects) {
  Block block(objects.begin(), objects.end());
  llvm::append_range(block, code);
  // Its own objects, and whatever is computed from their addresses, are no other argument's.
  VarSet own;
  const auto isOwn = [&](const Expr &pointer) {
    Expr root = pointer;
    while (root.is(Op::Offset))
      root = Expr(root[0]);
    return own.contains(root.var());
  };
  Effects added;
  forEachStmt(block, [&](const Stmt &stmt) {
    const auto *assign = stmt.as<Assign>();
    if (stmt.is<Allocate>() || (assign && isOwn(assign->value)))
      own.insert(targetOf(stmt));
    if (assign)
      added.changed.insert(Expr(assign->var));
    const auto *store = stmt.as<Store>();
    if (!store || isOwn(store->address))
      return;
    added.changed.insert(load(store->value.type(), store->address));
    added.updates.insert(store->access->name);
  });
  forEachExpr(block, [&](const Expr &expr) {
    if (expr.is(Op::Read) || expr.is(Op::Load))
      added.used.insert(expr);
  });

  const auto meet = [](const auto &a, const auto &b) {
    return llvm::any_of(a, [&](const auto &each) { return b.contains(each); });
  };
  if (meet(added.changed, used) || meet(added.changed, changed) || meet(added.used, changed) ||
      meet(added.updates, updates))
    return false;
  used.merge(added.used), changed.merge(added.changed), updates.merge(added.updates);
  return true;
}

} // namespace parcc::frontend
