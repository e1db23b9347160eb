#include "Evaluator.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace parcc::frontend {
namespace {

constexpr std::size_t mostStatements = 60'000;

} // namespace

void Emitter::emit(ir::Stmt stmt) {
  if (++emitted > mostStatements)
    refuse(Reason::Limit, statementRange.statements.front(),
           "it has more than " + std::to_string(mostStatements) +
               " statements once its calls are inlined");
  replay(std::move(stmt));
}

void Emitter::replay(ir::Stmt stmt) {
  if (isReachable())
    out->push_back(std::move(stmt));
}

bool Emitter::isReachable() const { return out->empty() || !out->back().is<ir::Exit>(); }

ir::Expr Emitter::snapshot(const ir::Expr &value, const std::string &name) {
  if (value.is(ir::Op::Constant) || value.is(ir::Op::Symbol))
    return value;
  const ir::Var var = ir::makeVar(name, value.type());
  emit(ir::Assign{var, value, name.empty() ? Place() : placeOf(nullptr)});
  return var;
}

ir::Block Emitter::collect(Action action) {
  ir::Block block;
  const llvm::SaveAndRestore redirect(out, &block);
  action();
  return block;
}

ir::Block Emitter::collectLoopBody(Action action) {
  ir::Block block;
  const ir::Block rest = collectWithStorageIn(block, action);
  ir::append(block, rest);
  return block;
}

void Emitter::scope(const ir::Label &label, Action action) {
  ir::Block body = collect(action);
  const auto leaves = [&](const ir::Stmt &stmt) {
    return stmt.is<ir::Exit>() && stmt.as<ir::Exit>()->label == label;
  };
  if (!body.empty() && leaves(body.back()))
    body.pop_back();
  bool isLeft = false;
  ir::forEachStmt(body, [&](const ir::Stmt &stmt) { isLeft |= leaves(stmt); });
  if (isLeft)
    emit(ir::Scope{label, std::move(body)});
  else if (isReachable())
    ir::append(*out, body);
}

ir::Block Emitter::collectWithStorageIn(ir::Block &storage, Action action) {
  const llvm::SaveAndRestore redirect(allocations, &storage);
  return collect(action);
}

} // namespace parcc::frontend
