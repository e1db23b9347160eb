#include "Evaluator.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace parcc::frontend {

void ControlFlow::branch(const ir::Expr &condition, Action then, Action otherwise) {
  if (const std::optional<std::int64_t> known = condition.asInteger())
    return *known ? then() : otherwise();
  const auto arm = [&](Action action) {
    return emitter.collect([&] {
      const std::size_t before = liveObjects.size();
      const llvm::SaveAndRestore outer(extendedTemporaries, {});
      action();
      // These would be destroyed after the branch, by code that must know which way it went.
      llvm::append_range(liveObjects, extendedTemporaries);
      ir::forEachStmt(emitter.collect([&] { destroyDownTo(before); }), [&](const ir::Stmt &stmt) {
        if (stmt.is<ir::Store>() || stmt.is<ir::Require>())
          refuse(Reason::Construct, nullptr, "a temporary with a destructor is made conditionally");
      });
      liveObjects.resize(before);
    });
  };
  ir::Block first = arm(then);
  emit(ir::If{condition, std::move(first), arm(otherwise)});
}

ir::Expr ControlFlow::choose(const ir::Expr &condition, llvm::function_ref<ir::Expr()> ifTrue,
                             llvm::function_ref<ir::Expr()> ifFalse) {
  if (const std::optional<std::int64_t> known = condition.asInteger())
    return *known ? ifTrue() : ifFalse();
  ir::Var result;
  const auto keep = [&](const ir::Expr &value) {
    if (!value)
      return;
    if (!result)
      result = ir::makeVar("", value.type());
    emit(ir::Assign{result, value});
  };
  branch(condition, [&] { keep(ifTrue()); }, [&] { keep(ifFalse()); });
  return result ? ir::Expr(result) : ir::Expr();
}

void ControlFlow::repeat(const ir::Expr &count, llvm::function_ref<void(const ir::Expr &)> body) {
  constexpr std::int64_t mostUnrolled = 16;
  if (const std::optional<std::int64_t> known = count.asInteger();
      known && *known <= mostUnrolled) {
    for (std::int64_t index = 0; index < *known; ++index)
      body(ir::i64(index));
    return;
  }
  const ir::Var counter = ir::makeVar("element", ir::Type::I64);
  emit(ir::For{counter, ir::i64(0), ir::cast(ir::Type::I64, count), 1,
               emitter.collectLoopBody([&] { withLifetimes([&] { body(counter); }); }),
               ir::LoopSource{.place = placeOf(nullptr)}});
}

void ControlFlow::destroyDownTo(std::size_t count) {
  for (std::size_t index = liveObjects.size(); index > count && emitter.isReachable(); --index)
    objects.destroy(Location(liveObjects[index - 1]));
}

void ControlFlow::withLifetimes(Action action) {
  const std::size_t before = liveObjects.size();
  action();
  destroyDownTo(before);
  liveObjects.resize(before);
}

void ControlFlow::keepAlive(const Location &object) {
  if (object.type.isDestructedType())
    liveObjects.push_back(object);
}

void ControlFlow::withExtendedLifetimes(Action action) {
  const llvm::SaveAndRestore outer(extendedTemporaries, {});
  withLifetimes(action);
  llvm::append_range(liveObjects, extendedTemporaries);
}

} // namespace parcc::frontend
