// Jumps a linear congruential generator ahead, so that its loop can become a kernel. A jump costs
// about as much as a hundred steps, so a short body is strip-mined first.
//
//   for (i = 0; i < n; i++)          for (b = 0; b < (n + 31) / 32; b++) {
//     out[i] = x = a * x + c;   to     x = jump(x0, 32 * b);
//                                      for (i = 32 * b; i < min(n, 32 * b + 32); i++)
//                                        out[i] = x = a * x + c;
//                                    }
//
// Loops around it join in if they give it the same number of trips each time, as over an image.
#include "IterationSummary.h"
#include "Passes.h"
#include "parcc/IR/Congruence.h"

namespace parcc::normal {
namespace {

constexpr std::int64_t stripLength = 32;

struct Generator {
  Var state;
  Congruence step;
  Var start = makeVar(state->name + "_start", state->type);

  /// Gives the state its value after so many steps.
  Stmt jump(const Expr &steps, const Place &place) const {
    const auto u64 = [](std::uint64_t value) { return constant(Type::U64, std::int64_t(value)); };
    return Assign{state,
                  cast(state->type, call(Type::U64, "parcc_jump",
                                         {naturalOf(start), step.factor, step.term,
                                          u64(step.modulus), u64(step.least), steps})),
                  place};
  }
};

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

/// A loop whose iterations step the generators, within loops that always give it as many trips.
struct Nest {
  std::vector<For> loops; ///< outermost first
  std::vector<Generator> generators;
};

/// Whether the other statements of the outer loop leave the inner nest's steps as they are.
bool repeats(const For &outer, const Stmt &inner, const Nest &nest) {
  Block others;
  for (const Stmt &stmt : outer.body)
    if (&stmt != &inner)
      others.push_back(stmt);
  const VarSet changing = assignedVars({outer}), changedByOthers = assignedVars(others);
  // These are evaluated before the outer loop, which may have no trips.
  const auto isFixed = [&](const Expr &expr) {
    return !hasLoad(expr) && !readsAny(expr, changing) && !anyOf(expr, mayDivideByZero);
  };
  return !mayLeave(outer.body) && !changedByOthers.contains(targetOf(inner)) &&
         llvm::all_of(nest.loops,
                      [&](const For &loop) { return isFixed(loop.begin) && isFixed(loop.end); }) &&
         llvm::all_of(nest.generators, [&](const Generator &each) {
           return !changedByOthers.contains(each.state) && isFixed(each.step.factor) &&
                  isFixed(each.step.term) && llvm::all_of(each.step.bounds, [&](const auto &bound) {
                    return bound.first == each.state || !changing.contains(bound.first);
                  });
         });
}

std::optional<Nest> readNest(const For &loop) {
  if (loop.step != 1 || !loop.source.id || hasLoad(loop.end))
    return std::nullopt;
  if (std::vector<Generator> generators = generatorsIn(loop); !generators.empty())
    return Nest{{loop}, generators};
  for (const Stmt &stmt : loop.body)
    if (std::optional<Nest> nest = stmt.is<For>() ? readNest(*stmt.as<For>()) : std::nullopt;
        nest && repeats(loop, stmt, *nest)) {
      nest->loops.insert(nest->loops.begin(), loop);
      return nest;
    }
  return std::nullopt;
}

class Jumper {
public:
  explicit Jumper(const Nest &nest) : nest(nest) {}

  Block run() {
    const Place &place = nest.loops.front().source.place;
    Block result;
    for (const For &loop : nest.loops) {
      begins.push_back(makeVar(loop.counter->name + "_start", loop.counter->type));
      trips.push_back(makeVar("trips", Type::I64));
      append(result, {Assign{begins.back(), loop.begin},
                      Assign{trips.back(), cast(Type::I64, tripCountOf(loop))}});
    }
    for (const Generator &generator : nest.generators) {
      for (const auto &[var, most] : generator.step.bounds)
        result.push_back(Require{atMost(naturalOf(var), constant(Type::U64, std::int64_t(most))),
                                 place,
                                 '\'' + var->name + "' starts in the range of its generator"});
      result.push_back(Assign{generator.start, generator.state});
    }
    append(result, rewrite(0, u64(i64(0))));
    return result;
  }

private:
  const Nest &nest;
  std::vector<Var> begins, trips;

  static Expr u64(const Expr &value) { return cast(Type::U64, value); }

  /// The steps that one iteration of the loop at this depth takes.
  Expr stepsAt(std::size_t depth) const {
    return depth + 1 == trips.size() ? u64(i64(1)) : u64(trips[depth + 1]) * stepsAt(depth + 1);
  }

  Block jumps(const Expr &steps, const For &loop) const {
    Block block;
    for (const Generator &generator : nest.generators)
      block.push_back(generator.jump(steps, loop.source.place));
    return block;
  }

  /// `taken` steps come before the loop.
  Block rewrite(std::size_t depth, const Expr &taken) const {
    const For &loop = nest.loops[depth];
    const std::int64_t length = containsAny<For, Loop>(loop.body) ? 1 : stripLength;
    const Type type = loop.counter->type, wide = type == Type::U64 ? Type::U64 : Type::I64;
    const Var strip = makeVar(loop.counter->name + "_strip", Type::I64),
              trip = makeVar("trip", Type::I64);
    const Expr first = Expr(strip) * i64(length), before = taken + u64(first) * stepsAt(depth);
    Block body;
    for (const Stmt &stmt : loop.body)
      append(body, depth + 1 < nest.loops.size() && targetOf(stmt) == nest.loops[depth + 1].counter
                       ? rewrite(depth + 1, before)
                       : Block{stmt});
    const auto iterationAt = [&](const Expr &number) {
      return substitute(
          body, {{loop.counter, cast(type, cast(wide, begins[depth]) + cast(wide, number))}});
    };
    For strips{strip,
               i64(0),
               (Expr(trips[depth]) + i64(length - 1)) / i64(length),
               1,
               jumps(before, loop),
               loop.source};
    strips.source.countsFromZero = true, strips.source.period = length;
    append(strips.body, length == 1
                            ? iterationAt(strip)
                            : Block{For{trip,
                                        first,
                                        min(trips[depth], first + i64(length)),
                                        1,
                                        iterationAt(trip),
                                        {.place = loop.source.place, .hasOwnCounter = false}}});
    Block result{strips};
    append(result, jumps(taken + u64(trips[depth]) * stepsAt(depth), loop));
    return result;
  }
};

Block jumpAhead(const For &loop, Inductions &inductions) {
  const std::optional<Nest> nest = readNest(loop);
  if (!nest)
    return {loop};
  for (const For &each : nest->loops)
    for (const Generator &generator : nest->generators)
      inductions.needs.emplace_back(each.source.id.value(),
                                    "jumping ahead of " + generator.state->name);
  return Jumper(*nest).run();
}

} // namespace

Block jumpGenerators(const Block &body, Inductions &inductions) {
  Block result;
  for (const Stmt &stmt : body)
    append(result, stmt.is<For>() ? jumpAhead(*stmt.as<For>(), inductions) : Block{stmt});
  return result;
}

} // namespace parcc::normal
