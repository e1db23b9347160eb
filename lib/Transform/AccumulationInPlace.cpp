// Lets a scalar accumulate in the element that it ends up in. The scalar no longer ties the inner
// loop to one iteration of the outer ones, so all can be tiled and interchanged:
//
//   w = a[i][j];                       for (k …)
//   for (k …)                            a[i][j] -= a[i][k] * a[k][j];
//     w -= a[i][k] * a[k][j];    to    a[i][j] /= a[j][j];
//   a[i][j] = w / a[j][j];
#include "SourceLoops.h"
#include "parcc/Transform/Schedule.h"
#include "llvm/ADT/STLExtras.h"
#include <set>

namespace parcc {
using namespace ir;
namespace {

/// Positions in a loop's body: the scalar is set at `start`, and stored at `finish`.
struct Accumulation {
  Var scalar;
  std::size_t start, finish;
};

Block sliceOf(const Block &body, std::size_t begin, std::size_t end) {
  return llvm::ArrayRef(body).slice(begin, end - begin);
}

std::set<AccessRef> accessesOf(const Block &code) {
  std::set<AccessRef> found;
  forEachExpr(code, [&](const Expr &expr) { found.insert(expr.access()); });
  forEachStmt(code, [&](const Stmt &stmt) {
    if (const auto *store = stmt.as<Store>())
      found.insert(store->access);
  });
  return found;
}

/// Whether the element is stored in every iteration, and nothing touches it from start to finish.
/// That includes the stored value: `c[i] = 2 * c[i] + sum` needs the old element.
bool isElementFree(const Dependences &dependences, const AffineLoop &loop, const For &source,
                   const Accumulation &found) {
  const Model &model = dependences.model;
  const AccessRef &stored = source.body[found.finish].as<Store>()->access;
  const std::set<AccessRef> before = accessesOf(sliceOf(source.body, 0, found.start + 1));
  const std::set<AccessRef> between =
      accessesOf(sliceOf(source.body, found.start + 1, found.finish + 1));
  std::vector<const Access *> stores;
  for (const StatementId id : loop.statements)
    for (const Access &access : model.statements[id].accesses)
      if (access.isWrite && access.info == stored)
        stores.push_back(&access);
  return stored && stores.size() == 1 && stores.front()->isCertain &&
         llvm::none_of(dependences.all, [&](const Dependence &edge) {
           const AccessRef &earlier = accessAt(model, edge.source).info;
           return edge.level > loop.depth && &accessAt(model, edge.sink) == stores.front() &&
                  (!before.contains(earlier) || between.contains(earlier));
         });
}

/// For the variable that the statement at `start` sets, if an inner loop then updates it.
std::optional<Accumulation> findAccumulation(const Dependences &dependences, const AffineLoop &loop,
                                             const For &source, std::size_t start) {
  const Block &body = source.body;
  const Var scalar = body[start].is<Assign>() ? targetOf(body[start]) : nullptr;
  const auto updatesIt = [&](const Stmt &stmt) { return assignedVars({stmt}).contains(scalar); };
  const auto isUpdatingLoop = [&](const Stmt &stmt) { return stmt.is<For>() && updatesIt(stmt); };
  if (!scalar || loop.exposed.contains(scalar) || loop.liveAfter.contains(scalar) ||
      llvm::any_of(sliceOf(body, 0, start), updatesIt) || llvm::none_of(body, isUpdatingLoop) ||
      !llvm::is_contained(llvm::map_range(dependences.model.arrays, std::mem_fn(&Array::source)),
                          scalar))
    return std::nullopt;
  for (std::size_t finish = body.rend() - llvm::find_if(llvm::reverse(body), updatesIt);
       finish < body.size(); ++finish)
    if (const auto *store = body[finish].as<Store>();
        store && store->value.type() == scalar->type && reads(store->value, scalar) &&
        isSteady(store->address, source) &&
        isElementFree(dependences, loop, source, {scalar, start, finish}))
      return Accumulation{scalar, start, finish};
  return std::nullopt;
}

Block inElement(const Block &code, const Var &scalar, const Store &store, const Expr &element) {
  return rewriteStmts(substitute(code, {{scalar, element}}), [&](const Stmt &stmt) -> Block {
    const Stmt moved =
        targetOf(stmt) == scalar ? Store{store.address, storedValueOf(stmt), store.access} : stmt;
    return moved.is<Store>() && storedValueOf(moved) == targetValueOf(moved) ? Block()
                                                                             : Block{moved};
  });
}

} // namespace

void accumulateInPlace(const Dependences &dependences, const AffineLoop &loop, Rewritten &result) {
  const std::optional<For> source = findLoop(dependences.model.region.body, loop);
  std::optional<Accumulation> found;
  for (std::size_t start = 0; source && start < source->body.size() && !found; ++start)
    found = findAccumulation(dependences, loop, *source, start);
  if (!found)
    return;
  result.region.body = rewriteLoop(result.region.body, loop, [&](For changed) -> Block {
    const Block body = changed.body, rest = sliceOf(body, found->finish + 1, body.size());
    const Stmt &finish = body[found->finish];
    const Expr element = targetValueOf(finish);
    changed.body =
        inElement(sliceOf(body, 0, found->finish), found->scalar, *finish.as<Store>(), element);
    if (readVars(rest).contains(found->scalar))
      changed.body.push_back(Assign{found->scalar, element});
    append(changed.body, inElement({finish}, found->scalar, *finish.as<Store>(), element));
    append(changed.body, rest);
    return {changed};
  });
  result.transforms.emplace_back(applied::AccumulationInPlace{found->scalar->name});
}

} // namespace parcc
