#include "Copies.h"
#include "Passes.h"
#include "Summary.h"
#include <numeric>

namespace parcc::normal {
namespace {

constexpr std::int64_t longestPeriod = 3;

/// For each variable that iterations only hand round, those whose values it takes in turn.
using Cycles = std::vector<std::vector<Var>>;

Cycles cyclesOf(const For &loop) {
  const Summary iteration(loop.body);
  Cycles cycles;
  for (const Var &var : assignedVars(loop.body)) {
    std::vector<Var> cycle{var};
    Expr next = iteration.valueOf(var);
    while (next && next.var() && next.var() != var && std::ssize(cycle) < longestPeriod) {
      cycle.push_back(next.var());
      next = iteration.valueOf(next);
    }
    if (next && next.var() == var && cycle.size() > 1)
      cycles.push_back(cycle);
  }
  return cycles;
}

Block unrollByPeriod(const For &loop, Copier &copier) {
  const Cycles cycles = cyclesOf(loop);
  std::int64_t period = 1;
  for (const std::vector<Var> &cycle : cycles)
    period = std::lcm(period, std::ssize(cycle));
  // A bound in memory must stay in its loop, where Analysis checks that it does not change.
  if (period > longestPeriod || hasLoad(loop.end) ||
      llvm::none_of(cycles, [](const auto &cycle) { return cycle.front()->type == Type::Ptr; }))
    return {loop};

  Block result;
  const auto kept = [&](const std::string &name, const Expr &value) -> Expr {
    const Var copy = makeVar(name, value.type());
    result.push_back(Assign{copy, value});
    return copy;
  };
  Substitution firsts;
  for (const std::vector<Var> &cycle : cycles)
    firsts[cycle.front()] = kept(cycle.front()->name + "_start", cycle.front());
  const Expr begin = kept(loop.counter->name + "_start", loop.begin);
  const Expr trips = kept("trips", cast(Type::I64, tripCountOf(loop)));
  const Var round = makeVar(loop.counter->name, Type::I64);
  For rounds{round, i64(0), (trips + i64(period - 1)) / i64(period), 1, {}, loop.source};
  rounds.source.countsFromZero = true, rounds.source.period = period;
  for (std::int64_t turn = 0; turn < period; ++turn) {
    const Expr trip = Expr(round) * i64(period) + i64(turn);
    Block body;
    for (const std::vector<Var> &cycle : cycles)
      body.push_back(Assign{cycle.front(), firsts[cycle[turn]]});
    append(body, copier.bodyOf(loop, cast(loop.counter->type,
                                          cast(Type::I64, begin) + trip * i64(loop.step))));
    append(rounds.body, turn == 0 ? body : Block{If{less(trip, trips), body}});
  }
  result.push_back(rounds);
  for (const std::vector<Var> &cycle : cycles) {
    Expr last = firsts[cycle.front()];
    for (std::int64_t turn = 1; turn < period; ++turn)
      last = select(equal(trips % i64(period), i64(turn)), firsts[cycle[turn]], last);
    result.push_back(Assign{cycle.front(), last, loop.source.place});
  }
  return result;
}

} // namespace

Block unrollRotations(const Region &region) {
  Copier copier(region);
  bool isDone = false; // one at a time, as the copier knows only the region as it was
  return rewriteStmts(region.body, [&](const Stmt &stmt) {
    const Block result =
        stmt.is<For>() && !isDone ? unrollByPeriod(*stmt.as<For>(), copier) : Block{stmt};
    isDone |= result.size() > 1;
    return result;
  });
}

} // namespace parcc::normal
