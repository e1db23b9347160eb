#include "Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

std::vector<const Access *> accessesOf(const Model &model, ArrayId array) {
  std::vector<const Access *> accesses;
  for (const Statement &statement : model.statements)
    for (const Access &access : statement.accesses)
      if (access.array == array)
        accesses.push_back(&access);
  return accesses;
}

} // namespace

bool hasExactAccesses(const Model &model, ArrayId array) {
  const std::vector<const Access *> accesses = accessesOf(model, array);
  return llvm::all_of(accesses, [&](const Access *access) {
    return access->isAffine && !access->flat &&
           sizeOf(access->type) == sizeOf(accesses.front()->type) &&
           access->elements.is_single_valued();
  });
}

ir::Expr storesToAll(const Model &model, ArrayId array) {
  const ir::Expr &isDense = model.arrays[array].span.value().isDense;
  const std::vector<const Access *> accesses = accessesOf(model, array);
  if (isDense.asInteger() == 0 || accesses.empty())
    return ir::boolean(false);
  // A dense span is certainly touched, but some of it may be only read.
  if (llvm::all_of(accesses, std::mem_fn(&Access::isWrite)))
    return isDense;
  if (!hasExactAccesses(model, array))
    return ir::boolean(false);
  isl::set stored = isl::set::empty(accesses.front()->elements.range().space());
  for (const Access *access : accesses)
    if (access->isWrite && access->isCertain)
      stored = stored.unite(access->elements.range()).coalesce();
  const bool coversReads = llvm::all_of(accesses, [&](const Access *access) {
    return access->isWrite || access->elements.range().is_subset(stored);
  });
  return coversReads ? isDense : ir::boolean(false);
}

} // namespace parcc::lowering
