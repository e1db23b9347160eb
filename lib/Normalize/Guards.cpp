// A promoted scalar is loaded before the region. That is safe where the original code would reach
// it too.
#include "Passes.h"

namespace parcc::normal {
namespace {

constexpr unsigned largestGuard = 200;

/// A null condition is one that is not known ever to hold.
Expr anyOfTwo(const Expr &a, const Expr &b) {
  if (!a || !b)
    return a ? a : b;
  const Expr joined = either(a, b);
  return isLargerThan(joined, largestGuard) ? a : joined;
}

class GuardFinder {
public:
  GuardFinder(const Block &body, Expr address) : address(std::move(address)) {
    forEachStmt(body, [&](const Stmt &stmt) {
      if (const Var target = targetOf(stmt); target && !stmt.is<For>())
        changing.insert(target);
    });
  }

  /// In terms of the counters around the block, too.
  Expr in(const Block &block) {
    Expr guard, arrives = boolean(true);
    for (const Stmt &stmt : block) {
      guard = anyOfTwo(guard, given(arrives, in(stmt)));
      const Expr passes = passing(stmt);
      if (!passes || (guard && guard.asInteger() == 1))
        break;
      arrives = both(arrives, passes);
    }
    return guard;
  }

private:
  Expr address;
  VarSet changing;
  VarSet tested; ///< read by the conditions on the way to an access

  bool isKnown(const Expr &expr) const { return !hasLoad(expr) && !readsAny(expr, changing); }

  Expr given(const Expr &condition, const Expr &guard) const {
    const Expr joined = guard && isKnown(condition) ? both(condition, guard) : Expr();
    return joined && joined.asInteger() != 0 ? joined : Expr();
  }

  /// As `given`, for a condition that may well fail in some iterations.
  Expr under(const Expr &condition, const Expr &guard) {
    if (guard)
      forEachExpr(condition, [&](const Expr &part) { tested.insert(part.var()); });
    return given(condition, guard);
  }

  Expr choice(const Expr &condition, const Expr &ifTrue, const Expr &ifFalse) {
    if (ifTrue && ifTrue == ifFalse)
      return ifTrue;
    // The program may never run one of the two sides, nor divide as that side does.
    if (ifTrue && ifFalse && !isKnown(condition))
      return anyOf(ifTrue, mayDivideByZero) || anyOf(ifFalse, mayDivideByZero)
                 ? Expr()
                 : both(ifTrue, ifFalse);
    return anyOfTwo(under(condition, ifTrue), under(negation(condition), ifFalse));
  }

  /// Implies that control goes on after the statement.
  Expr passing(const Stmt &stmt) {
    if (const auto *requirement = stmt.as<Require>())
      return given(requirement->condition, boolean(true));
    if (!mayLeave({stmt}) && !containsAny<Require>({stmt}))
      return boolean(true);
    const auto *branch = stmt.as<If>();
    return branch && branch->otherwise.empty() ? under(negation(branch->condition), boolean(true))
                                               : Expr();
  }

  bool isTarget(const Expr &pointer) const { return splitAddress(pointer).canonical() == address; }

  Expr in(const Expr &expr) {
    if (expr.is(Op::Load) && isTarget(expr[0]))
      return boolean(true);
    if (expr.is(Op::Select))
      return anyOfTwo(in(expr[0]), choice(expr[0], in(expr[1]), in(expr[2])));
    if (expr.is(Op::And) || expr.is(Op::Or))
      return anyOfTwo(in(expr[0]),
                      under(expr.is(Op::And) ? expr[0] : negation(expr[0]), in(expr[1])));
    Expr guard;
    for (const Expr &operand : expr.operands())
      guard = anyOfTwo(guard, in(operand));
    return guard;
  }

  Expr in(const Stmt &stmt) {
    Expr guard = stmt.is<Store>() && isTarget(stmt.as<Store>()->address) ? boolean(true) : Expr();
    for (const Expr &expr : exprsOf(stmt))
      guard = anyOfTwo(guard, in(expr));
    if (const auto *branch = stmt.as<If>())
      return anyOfTwo(guard, choice(branch->condition, in(branch->then), in(branch->otherwise)));
    if (const auto *loop = stmt.as<For>())
      return anyOfTwo(guard, inIterations(*loop));
    for (const Block *inner : blocksOf(stmt))
      guard = anyOfTwo(guard, in(*inner));
    return guard;
  }

  /// Tries the first, the last and the middle iteration: the edges of a nest are often special.
  Expr inIterations(const For &loop) {
    const Expr inBody = in(loop.body);
    if (!inBody)
      return {};
    const Type wide = loop.end.type();
    const auto at = [&](const Expr &value) {
      return simplify(substitute(inBody, {{loop.counter, cast(loop.counter->type, value)}}));
    };
    const Expr first = cast(wide, loop.begin), last = loop.end - constant(wide, loop.step);
    Expr guard = at(first);
    if (tested.contains(loop.counter) && std::abs(loop.step) == 1 && !mayLeave(loop.body) &&
        !containsAny<Require>(loop.body)) {
      const Expr two = constant(wide, 2);
      const Expr middle =
          loop.step > 0 ? first + (last - first) / two : last + (first - last) / two;
      guard = anyOfTwo(anyOfTwo(guard, at(last)), at(middle));
    }
    return under(isEntered(loop), guard);
  }
};

} // namespace

Expr guardOf(const Block &body, const Expr &address) { return GuardFinder(body, address).in(body); }

} // namespace parcc::normal
