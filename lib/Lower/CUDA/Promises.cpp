#include "Promises.h"
#include <functional>

namespace parcc::lowering {

void dropUnsafeRestrict(Function &kernel) {
  bool threadsMeet = false;
  VarSet stored;
  forEachStmt(kernel.body, [&](const Stmt &stmt) {
    const auto *invoke = stmt.as<Invoke>();
    threadsMeet |= invoke && (invoke->function.starts_with("__sync") ||
                              invoke->function == "parcc_sync_lanes");
    // A function stores through its first argument, and anything may store through a copy.
    const Expr address = stmt.is<Store>()                       ? stmt.as<Store>()->address
                         : stmt.is<Assign>()                    ? stmt.as<Assign>()->value
                         : invoke && !invoke->arguments.empty() ? invoke->arguments.front()
                                                                : Expr();
    const std::function<void(const Expr &)> addBases = [&](const Expr &pointer) {
      if (pointer.is(Op::Read))
        stored.insert(pointer.var());
      for (const Expr &operand : pointer.operands())
        if (operand.type() == Type::Ptr)
          addBases(operand);
    };
    if (address && address.type() == Type::Ptr)
      addBases(address);
  });
  for (Parameter &parameter : kernel.parameters)
    parameter.isRestrict &= !threadsMeet || !stored.contains(parameter.var);
}

Block withExplicitRounding(const Block &body) {
  return rewriteExprs(body, [](const Expr &expr) {
    const char *function = expr.is(Op::Add)   ? "parcc_add_rn"
                           : expr.is(Op::Sub) ? "parcc_sub_rn"
                           : expr.is(Op::Mul) ? "parcc_mul_rn"
                           : expr.is(Op::Div) ? "parcc_div_rn"
                                              : nullptr;
    return function && isFloat(expr.type()) ? call(expr.type(), function, expr.operands()) : expr;
  });
}

} // namespace parcc::lowering
