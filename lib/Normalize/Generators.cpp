// Jumps a linear congruential generator ahead, so that its loop can become a kernel. A jump costs
// about as much as a hundred steps, so a short body is strip-mined first.
//
//   for (i = 0; i < n; i++)          for (b = 0; b < (n + 31) / 32; b++) {
//     out[i] = x = a * x + c;   to     x = jump(x0, 32 * b);
//                                      for (i = 32 * b; i < min(n, 32 * b + 32); i++)
//                                        out[i] = x = a * x + c;
//                                    }
#include "IterationSummary.h"
#include "Passes.h"
#include "parcc/IR/Congruence.h"

namespace parcc::normal {
namespace {

constexpr std::int64_t stripLength = 32;

struct Generator {
  Var state;
  Congruence step;
};

Expr u64(std::uint64_t value) { return constant(Type::U64, std::int64_t(value)); }

/// The compiler may regroup floating-point arithmetic, so only integers count here.
std::vector<Generator> generatorsIn(const For &loop) {
  const VarSet changing = assignedVars({loop});
  const IterationSummary iteration(loop.body);
  std::vector<Generator> found;
  for (const Var &var : flowOf(loop.body).exposed) {
    const Expr next =
        var != loop.counter && changing.contains(var) ? iteration.valueOf(var) : Expr();
    if (!next || anyOf(next, [&](const Expr &part) {
          return isFloat(part.type()) || (part.var() != var && changing.contains(part.var()));
        }))
      continue;
    if (const std::optional<Congruence> step = findCongruence(var, next))
      found.push_back({var, *step});
  }
  return found;
}

Block jumpAhead(const For &loop, Inductions &inductions) {
  const std::vector<Generator> generators = generatorsIn(loop);
  if (generators.empty() || loop.step != 1 || !loop.source.id || hasLoad(loop.end))
    return {loop};
  const std::int64_t length = containsAny<For, Loop>(loop.body) ? 1 : stripLength;
  const Type type = loop.counter->type;
  const Var strip = makeVar(loop.counter->name + "_strip", Type::I64),
            begin = makeVar(loop.counter->name + "_start", type),
            trips = makeVar("trips", Type::I64), trip = makeVar("trip", Type::I64);
  Block result = {Assign{begin, loop.begin}, Assign{trips, cast(Type::I64, tripCountOf(loop))}};
  const Expr first = Expr(strip) * i64(length);
  For strips{strip, i64(0), (Expr(trips) + i64(length - 1)) / i64(length), 1, {}, loop.source};
  strips.source.countsFromZero = true, strips.source.period = length;
  Block after;
  for (const auto &[state, step] : generators) {
    for (const auto &[var, most] : step.bounds)
      result.push_back(Require{atMost(naturalOf(var), u64(most)), loop.source.place,
                               '\'' + var->name + "' starts in the range of its generator"});
    const Var start = makeVar(state->name + "_start", state->type);
    result.push_back(Assign{start, state});
    const auto jump = [&](const Expr &steps) {
      return cast(state->type, call(Type::U64, "parcc_jump",
                                    {naturalOf(start), step.factor, step.term, u64(step.modulus),
                                     u64(step.least), steps}));
    };
    strips.body.push_back(Assign{state, jump(first), loop.source.place});
    after.push_back(Assign{state, jump(trips), loop.source.place});
    inductions.needs.emplace_back(*loop.source.id, "jumping ahead of " + state->name);
  }
  const auto iterationAt = [&](const Expr &number) {
    const Type wide = type == Type::U64 ? Type::U64 : Type::I64;
    return substitute(loop.body,
                      {{loop.counter, cast(type, cast(wide, begin) + cast(wide, number))}});
  };
  append(strips.body, length == 1
                          ? iterationAt(strip)
                          : Block{For{trip,
                                      first,
                                      min(trips, first + i64(length)),
                                      1,
                                      iterationAt(trip),
                                      {.place = loop.source.place, .hasOwnCounter = false}}});
  result.push_back(strips);
  append(result, after);
  return result;
}

} // namespace

Block jumpGenerators(const Block &body, Inductions &inductions) {
  Block result;
  for (const Stmt &stmt : body)
    append(result, stmt.is<For>() ? jumpAhead(*stmt.as<For>(), inductions) : Block{stmt});
  return result;
}

} // namespace parcc::normal
