#include "SourceLoops.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;

Block rewriteLoop(const Block &body, const AffineLoop &loop,
                  llvm::function_ref<Block(const For &)> change) {
  return rewriteStmts(body, [&](const Stmt &stmt) {
    const auto *found = stmt.as<For>();
    return found && found->counter == loop.counter ? change(*found) : Block{stmt};
  });
}

std::optional<For> findLoop(const Block &body, const AffineLoop &loop) {
  std::vector<For> found;
  forEachStmt(body, [&](const Stmt &stmt) {
    if (stmt.is<For>() && targetOf(stmt) == loop.counter)
      found.push_back(*stmt.as<For>());
  });
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

bool mayBeSkipped(const Block &body) {
  return llvm::any_of(body, [](const Stmt &stmt) {
    return !stmt.is<Assign>() && !stmt.is<Store>() && !stmt.is<For>() && !stmt.is<Require>();
  });
}

bool isSteady(const Expr &address, const For &loop) {
  const VarSet assigned = assignedVars(loop.body);
  return !anyOf(address, [&](const Expr &part) {
    return assigned.contains(part.var()) || (part.is(Op::Load) && part.type() != Type::Ptr);
  });
}

} // namespace parcc
