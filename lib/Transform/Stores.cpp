#include "parcc/Transform/Stores.h"
#include "parcc/Transform/Schedule.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {

std::vector<const Access *> accessesOf(const Model &model, ArrayId array) {
  std::vector<const Access *> accesses;
  for (const Statement &statement : model.statements)
    for (const Access &access : statement.accesses)
      if (access.array == array)
        accesses.push_back(&access);
  return accesses;
}

const Access *firstUseOf(const Model &model, ArrayId array) {
  const Array::Kind kind = model.arrays[array].kind;
  const std::vector<const Access *> accesses = accessesOf(model, array);
  return kind == Array::Kind::Local || kind == Array::Kind::Scalar || accesses.empty()
             ? nullptr
             : accesses.front();
}

bool hasUncheckedArrays(const Model &model) {
  return llvm::any_of(model.loops, [](const AffineLoop &loop) { return loop.source.vouchedFor; }) &&
         llvm::any_of(model.arrays, [](const Array &array) {
           return array.rows || (array.kind == Array::Kind::Memory && !array.span);
         });
}

bool storesUnchecked(const Model &model, const ir::Block &code) {
  bool stores = false;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) { stores |= stmt.is<ir::Store>(); });
  return stores && hasUncheckedArrays(model);
}

bool hasExactAccesses(const Model &model, ArrayId array) {
  const std::vector<const Access *> accesses = accessesOf(model, array);
  return llvm::all_of(accesses, [&](const Access *access) {
    return access->isAffine && !access->flat &&
           sizeOf(access->type) == sizeOf(accesses.front()->type) &&
           access->elements.is_single_valued();
  });
}

bool isFilledBefore(const Model &model, ArrayId array, StatementId reader, unsigned depth) {
  if (!hasExactAccesses(model, array))
    return false;
  const std::vector<LoopIndex> &around = model.statements[reader].loops;
  isl::set ever = isl::set::empty(accessesOf(model, array).front()->elements.range().space());
  isl::set before = ever;
  for (const auto &[id, statement] : llvm::enumerate(model.statements)) {
    const auto shared =
        static_cast<unsigned>(std::ranges::mismatch(around, statement.loops).in1 - around.begin());
    for (const Access &access : statement.accesses) {
      if (access.array != array || !access.isWrite)
        continue;
      ever = ever.unite(access.elements.range()).coalesce();
      if (id < reader && access.isCertain)
        before =
            before.unite(instancesAt(model, id, std::min(shared, depth)).apply(access.elements));
    }
  }
  return ever.intersect_params(instancesAt(model, reader, depth).params()).is_subset(before);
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

} // namespace parcc
