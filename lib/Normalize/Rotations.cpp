// Unrolls a loop that swaps or rotates buffers by their number, so that each pointer is fixed:
//
//   for (t = 0; t < steps; t++) {        for (t = 0; t < (steps + 1) / 2; t++) {
//     step(now, next);                     step(a, b);
//     swap(now, next);              to     if (2 * t + 1 < steps) step(b, a);
//   }                                    }
#include "Copies.h"
#include "IterationSummary.h"
#include "Passes.h"
#include <numeric>

namespace parcc::normal {
namespace {

constexpr std::int64_t longestPeriod = 3;

/// The variables that the iterations of a loop only hand round.
class Rotation {
public:
  explicit Rotation(const Block &body) {
    const IterationSummary iteration(body);
    for (const Var &var : assignedVars(body)) {
      std::vector<Var> cycle{var};
      Expr next = iteration.valueOf(var);
      while (next && next.var() && next.var() != var && std::ssize(cycle) < longestPeriod) {
        cycle.push_back(next.var());
        next = iteration.valueOf(next);
      }
      if (next && next.var() == var && cycle.size() > 1) {
        cycles.push_back(cycle);
        period = std::lcm(period, std::ssize(cycle));
        firsts[var] = makeVar(var->name + "_start", var->type);
      }
    }
  }

  bool movesPointers() const {
    return period <= longestPeriod &&
           llvm::any_of(cycles, [](const auto &cycle) { return cycle.front()->type == Type::Ptr; });
  }

  Block keepFirstValues() const {
    Block block;
    for (const std::vector<Var> &cycle : cycles)
      block.push_back(Assign{firsts.at(cycle.front()), cycle.front()});
    return block;
  }

  /// Spells out the values after so many iterations, fewer than the period.
  Block after(const Expr &turns, const Place &place = {}) const {
    Block block;
    for (const std::vector<Var> &cycle : cycles) {
      Expr value = firsts.at(cycle.front());
      for (std::int64_t turn = 1; turn < period; ++turn)
        value = select(equal(turns, i64(turn)), firsts.at(cycle[turn]), value);
      block.push_back(Assign{cycle.front(), value, place});
    }
    return block;
  }

  std::int64_t period = 1;

private:
  /// For each variable, those whose values it takes in turn.
  std::vector<std::vector<Var>> cycles;
  std::unordered_map<Var, Var> firsts;
};

Block unrollByPeriod(const For &loop, Copier &copier) {
  const Rotation rotation(loop.body);
  // A bound in memory must stay in its loop, where Analysis checks that it does not change.
  if (!rotation.movesPointers() || hasLoad(loop.end))
    return {loop};

  Block result = rotation.keepFirstValues();
  const auto kept = [&](const std::string &name, const Expr &value) -> Expr {
    const Var copy = makeVar(name, value.type());
    result.push_back(Assign{copy, value});
    return copy;
  };
  const std::int64_t period = rotation.period;
  const Expr begin = kept(loop.counter->name + "_start", loop.begin);
  // A loop that is left early may have `SIZE_MAX` for a bound, which it never comes near.
  Expr count = tripCountOf(loop);
  if (mayLeave(loop.body) && sizeOf(loop.counter->type) == 8)
    count = min(count, constant(count.type(), INT64_MAX / 2));
  const Expr trips = kept("trips", cast(Type::I64, count));
  const Var round = makeVar(loop.counter->name, Type::I64);
  For rounds{round, i64(0), (trips + i64(period - 1)) / i64(period), 1, {}, loop.source};
  rounds.source.countsFromZero = true, rounds.source.period = period;
  for (std::int64_t turn = 0; turn < period; ++turn) {
    const Expr trip = Expr(round) * i64(period) + i64(turn);
    Block body = rotation.after(i64(turn));
    append(body, copier.bodyOf(loop, cast(loop.counter->type,
                                          cast(Type::I64, begin) + trip * i64(loop.step))));
    append(rounds.body, turn == 0 ? body : Block{If{less(trip, trips), body}});
  }
  result.push_back(rounds);
  append(result, rotation.after(trips % i64(period), loop.source.place));
  return result;
}

Block unrollByPeriod(const Loop &loop, Copier &copier) {
  if (!containsAny<For>(loop.body))
    return {loop};
  const Rotation rotation(loop.body);
  if (!rotation.movesPointers())
    return {loop};
  Loop rounds{{}, loop.source};
  for (std::int64_t turn = 0; turn < rotation.period; ++turn) {
    append(rounds.body, rotation.after(i64(turn)));
    append(rounds.body, copier.copyOf(loop.body));
  }
  Block result = rotation.keepFirstValues();
  result.push_back(rounds);
  return result;
}

} // namespace

Block unrollRotations(const Region &region) {
  Copier copier(region);
  bool isDone = false; // one at a time, as the copier knows only the region as it was
  return rewriteStmts(region.body, [&](const Stmt &stmt) {
    const Block result = isDone            ? Block{stmt}
                         : stmt.is<For>()  ? unrollByPeriod(*stmt.as<For>(), copier)
                         : stmt.is<Loop>() ? unrollByPeriod(*stmt.as<Loop>(), copier)
                                           : Block{stmt};
    isDone |= result.size() > 1;
    return result;
  });
}

} // namespace parcc::normal
