#include "IterationSummary.h"

namespace parcc::normal {
namespace {

constexpr unsigned largestValue = 200;

/// `next - var`, modulo the width of `var`; null if that still reads it.
Expr difference(const Var &var, const Expr &next, bool &cannotWrap) {
  const Type type = var->type;
  if (next.var() == var)
    return constant(type, 0);
  if (!isInteger(next.type()) || sizeOf(next.type()) < sizeOf(type))
    return {};
  if (next.is(Op::Cast)) {
    cannotWrap = false;
    return difference(var, next[0], cannotWrap);
  }
  if (next.is(Op::Select) && !reads(next[0], var)) {
    const Expr ifTrue = difference(var, next[1], cannotWrap);
    const Expr ifFalse = difference(var, next[2], cannotWrap);
    return ifTrue && ifFalse ? select(next[0], cast(Type::U64, ifTrue), cast(Type::U64, ifFalse))
                             : Expr();
  }
  if (!next.is(Op::Add) && !next.is(Op::Sub))
    return {};
  const bool onLeft = reads(next[0], var);
  const Expr &term = next[onLeft ? 1 : 0];
  if (reads(term, var) || (next.is(Op::Sub) && !onLeft))
    return {};
  const Expr rest = difference(var, next[onLeft ? 0 : 1], cannotWrap);
  return rest ? binary(next.op(), cast(Type::U64, rest), cast(Type::U64, term)) : Expr();
}

/// `condition`, unless null, tells whether control came by way of `into`.
void merge(Substitution &into, const Substitution &other, const Expr &condition) {
  for (const auto &[var, value] : other)
    into.try_emplace(var, var);
  for (auto &[var, value] : into) {
    const Expr theirs = other.contains(var) ? other.at(var) : Expr(var);
    if (value != theirs)
      value = condition && value && theirs ? select(condition, value, theirs) : Expr();
  }
}

} // namespace

IterationSummary::IterationSummary(const Block &block, bool keepLoads)
    : atEnd(std::in_place), keepLoads(keepLoads),
      exits([](Substitution &into, const Substitution &other) { merge(into, other, {}); }) {
  run(block, atEnd);
}

Expr IterationSummary::valueOf(const Expr &expr) const {
  return atEnd ? evaluate(expr, *atEnd) : Expr();
}

Expr IterationSummary::evaluate(const Expr &expr, const Substitution &values) const {
  if (anyOf(expr, [&](const Expr &part) {
        const auto found = values.find(part.var());
        return (part.is(Op::Load) && !keepLoads) || (found != values.end() && !found->second);
      }))
    return {};
  const Expr value = substitute(expr, values);
  return isLargerThan(value, largestValue) ? Expr() : simplify(value);
}

void IterationSummary::run(const Block &block, State &state) {
  for (const Stmt &stmt : block) {
    if (!state)
      return;
    if (exits.step(stmt, state, [&](const Block &body) { run(body, state); }))
      continue;
    if (const auto *assign = stmt.as<Assign>()) {
      const Expr value = evaluate(assign->value, *state);
      (*state)[assign->var] = value;
    } else if (const auto *branch = stmt.as<If>()) {
      const Expr condition = evaluate(branch->condition, *state);
      State otherwise = state;
      run(branch->then, state);
      run(branch->otherwise, otherwise);
      if (state && otherwise)
        merge(*state, *otherwise, condition);
      else
        exits.join(state, otherwise);
    } else if (!stmt.is<Store>()) {
      for (const Var &var : assignedVars({stmt}))
        (*state)[var] = {};
      forEachStmt({stmt}, [&](const Stmt &inner) {
        if (const auto *leave = inner.as<Exit>())
          exits.take(*leave, state);
      });
    }
  }
}

std::optional<Increment> incrementOf(const Var &var, const Expr &next) {
  if (!next)
    return std::nullopt;
  if (var->type == Type::Ptr) {
    const Address moved = splitAddress(next);
    const std::int64_t unit = std::max<std::int64_t>(moved.unit, 1);
    const Expr amount = simplify(moved.indexIn(unit));
    if (moved.root.var() != var || reads(amount, var))
      return std::nullopt;
    return Increment{amount, true, unit};
  }
  bool cannotWrap = cannotOverflow(var->type);
  const Expr amount = isInteger(var->type) ? difference(var, next, cannotWrap) : Expr();
  if (!amount)
    return std::nullopt;
  return Increment{cast(var->type, amount), cannotWrap};
}

Expr tripCountOf(const For &loop) {
  const Type type = loop.counter->type == Type::U64 ? Type::U64 : Type::I64;
  const Expr begin = cast(type, loop.begin), end = cast(type, loop.end);
  const Expr span = loop.step > 0 ? max(end, begin) - begin : begin - min(end, begin);
  const Expr step = constant(type, std::abs(loop.step)), one = constant(type, 1);
  if (std::abs(loop.step) == 1 || sizeOf(loop.counter->type) < 8)
    return (span + (step - one)) / step;
  return select(equal(span, constant(type, 0)), span, (span - one) / step + one);
}

} // namespace parcc::normal
