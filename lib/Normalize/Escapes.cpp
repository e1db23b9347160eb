#include "Passes.h"

namespace parcc::normal {

std::optional<Refusal> findEscape(const Region &region) {
  // The holders point to local memory that holds such addresses, whose bytes may be read as
  // numbers.
  VarSet allocations, local, holders;
  forEachStmt(region.body, [&](const Stmt &stmt) {
    if (stmt.is<Allocate>())
      allocations.insert(targetOf(stmt)), local.insert(targetOf(stmt));
  });
  const auto mayBeLocal = [&](const Expr &value) {
    const std::function<bool(const Expr &)> derives = [&](const Expr &part) {
      if (part.is(Op::Load))
        return part.type() == Type::Ptr ? readsAny(part[0], local)
                                        : part.access() && part.access()->anyType &&
                                              holders.contains(splitAddress(part[0]).root.var());
      const bool carriesAddress = part.type() == Type::Ptr || part.is(Op::Bitcast) ||
                                  (isInteger(part.type()) && !part.is(Op::Distance));
      return local.contains(part.var()) ||
             (carriesAddress && llvm::any_of(part.operands(), derives));
    };
    return derives(value);
  };
  for (bool grows = !local.empty(); grows;) {
    grows = false;
    forEachStmt(region.body, [&](const Stmt &stmt) {
      if (const auto *assign = stmt.as<Assign>(); assign && mayBeLocal(assign->value)) {
        grows |= local.insert(assign->var);
        if (holders.contains(splitAddress(assign->value).root.var()))
          grows |= holders.insert(assign->var);
      } else if (const auto *store = stmt.as<Store>(); store && mayBeLocal(store->value)) {
        if (const Var holder = splitAddress(store->address).root.var();
            allocations.contains(holder))
          grows |= holders.insert(holder);
      }
    });
  }

  std::optional<Refusal> refusal;
  const auto escapesTo = [&](const AccessRef &access) {
    refusal = Refusal{Reason::SideEffect, access ? access->place : region.place,
                      "memory that the loop allocates for itself is handed to '" +
                          (access ? access->spelling : "the program") + "'"};
  };
  for (const PromotedScalar &promoted : region.promotedScalars)
    if (local.contains(promoted.var))
      escapesTo(promoted.access);
  forEachStmt(region.body, [&](const Stmt &stmt) {
    const auto *store = stmt.as<Store>();
    if (store && mayBeLocal(store->value) &&
        !allocations.contains(splitAddress(store->address).root.var()))
      escapesTo(store->access);
    // The frontend drops the destructors of local vectors, which would now have memory to free.
    else if (store && store->access && store->access->sizeField && store->value.asInteger() == 0 &&
             !allocations.contains(splitAddress(store->address).root.var()))
      refusal = Refusal{Reason::SideEffect, store->access->place, "it empties a container"};
  });
  return refusal;
}

std::optional<Refusal> findFunctionAddress(const Region &region) {
  std::optional<Refusal> refusal;
  forEachExpr(region.body, [&](const Expr &expr) {
    if (expr.is(Op::Symbol))
      refusal = Refusal{Reason::Call, region.place,
                        "it keeps or compares the address of the function '" + expr.name() + "'"};
  });
  return refusal;
}

} // namespace parcc::normal
