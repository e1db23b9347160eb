// Writes a `WarpKernel`.
#include "Session.h"
#include "parcc/Transform/LaneSharing.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

class WarpWriter {
public:
  WarpWriter(Lowering &lowering, const std::unordered_map<Var, Carries> &affine, const Block &whole)
      : lowering(lowering), affine(affine), whole(whole) {}

  std::optional<Block> write(const Block &block) {
    Block result;
    for (const Stmt &stmt : block) {
      const auto *loop = stmt.as<For>();
      bool isPossible = !stmt.is<Allocate>() && !stmt.is<ir::Loop>();
      if (loop && !hasLoop(loop->body))
        isPossible = shareOut(*loop, result);
      else if (stmt.is<Store>())
        append(result, once(stmt));
      else
        result.push_back(mapParts(
            stmt, [](const Expr &expr) { return expr; },
            [&](const Block &inner) {
              const std::optional<Block> written = write(inner);
              isPossible = isPossible && written;
              return written.value_or(Block());
            }));
      if (!isPossible)
        return std::nullopt;
    }
    return result;
  }

  std::vector<std::string> regrouped;

private:
  Lowering &lowering;
  const std::unordered_map<Var, Carries> &affine; ///< the plan's loops, by their counters
  const Block &whole;
  const Expr lane = builtIn("threadIdx");

  static Stmt meet() { return Invoke{"__syncwarp", {}}; }
  Block once(const Stmt &stmt) const {
    return stmt.is<Store>() ? Block{meet(), If{equal(lane, i64(0)), {stmt}}, meet()} : Block{stmt};
  }

  /// Leaves in every lane what `merge` makes of the values of all.
  static Block acrossLanes(const std::vector<Var> &vars,
                           llvm::function_ref<Block(const std::vector<Var> &others)> merge) {
    Block block, round;
    const Var apart = define(block, "apart", constant(Type::I32, warpSize / 2));
    std::vector<Var> others;
    for (const Var &var : vars)
      round.push_back(Invoke{"parcc_shuffle_down",
                             {var, apart},
                             others.emplace_back(makeVar(var->name + "_other", var->type))});
    append(round, merge(others));
    round.push_back(Assign{apart, apart / constant(Type::I32, 2)});
    append(block, {repeatWhile(less(constant(Type::I32, 0), apart), round),
                   Invoke{"parcc_shuffle_first", {vars.front()}, vars.front()}});
    return block;
  }

  /// The range of an `I64` that stands for a loop's counter, and the counter's value.
  struct Counting {
    Expr begin, end, value;
  };

  /// The lanes step past the end, which must not wrap. Bounds of 64 bits that come from data can be
  /// anything, so such a loop counts its trips.
  Counting countingOf(const For &loop, const Var &counter) const {
    const Type type = loop.counter->type;
    if (sizeOf(type) < 8 || affine.contains(loop.counter))
      return {cast(Type::I64, loop.begin), cast(Type::I64, loop.end), cast(type, counter)};
    const Expr end = cast(type, loop.end);
    return {i64(0), select(less(loop.begin, end), cast(Type::I64, end - loop.begin), i64(0)),
            loop.begin + cast(type, counter)};
  }

  bool shareOut(For loop, Block &block) {
    // The first value is needed again after the loop, which may change what it is computed from.
    if (hasLoad(loop.begin) || llvm::any_of(assignedVars(loop.body),
                                            [&](const Var &var) { return reads(loop.begin, var); }))
      loop.begin = define(block, "begin", loop.begin);
    const std::optional<LaneSharing> sharing = shareAmongLanes(
        lowering.model, lowering.settings.floatMode, loop,
        affine.contains(loop.counter) ? affine.at(loop.counter) : Carries::Anything, whole);
    if (!sharing)
      return false;
    const Var counter = makeVar(loop.counter->name, Type::I64);
    const auto [begin, end, value] = countingOf(loop, counter);
    Block body = substitute(sharing->body, {{loop.counter, value}}), after;
    for (const auto &[var, comparison] : sharing->selections) {
      const Expr test = substitute(comparison, {{loop.counter, value}});
      // Of equal values, such as 0.0 and -0.0, the first counts.
      const Var position = define(block, var->name + "_position", i64(INT64_MIN));
      body = rewriteStmts(body, [&](const Stmt &stmt) {
        return targetOf(stmt) == var
                   ? when(test, {Assign{var, storedValueOf(stmt)[1]}, Assign{position, counter}})
                   : Block{stmt};
      });
      append(after, acrossLanes({var, position}, [&](const std::vector<Var> &others) {
               const Expr isBetter =
                   test[0] == Expr(var) ? less(var, others[0]) : less(others[0], var);
               return when(either(isBetter, both(equal(var, others[0]), less(others[1], position))),
                           {Assign{var, others[0]}, Assign{position, others[1]}});
             }));
    }
    for (const Accumulator &each : sharing->accumulators) {
      const Type type = each.target.type();
      if (rounds(each.fold, type))
        regrouped.push_back(nameOf(each));
      const Var part = define(block, "part", emptyFold(each.fold, type));
      body = redirect(body, each.target, part);
      append(after, acrossLanes({part}, [&](const std::vector<Var> &others) -> Block {
               return {Assign{part, applyFold(each.fold, part, others[0])}};
             }));
      Block result = once(assignTo(each.target, applyFold(each.fold, each.target, part)));
      const bool isTested =
          rounds(each.fold, type) && lowering.settings.floatMode != FloatMode::Fast;
      if (auto inOrder = isTested ? repeatInOrder(loop, each.target) : std::nullopt) {
        append(inOrder->again, once(assignTo(each.target, inOrder->sum)));
        result = {If{isFinite(part), result, inOrder->again}};
      }
      append(after, when(less(loop.begin, cast(loop.begin.type(), loop.end)), result));
    }
    append(block, {meet(), For{counter, begin + lane, end, warpSize, body}, meet()});
    append(block, after);
    return true;
  }
};

} // namespace

std::optional<Block> launchWarps(Session &session, const Phase &phase) {
  Lowering &lowering = session.lowering;
  std::vector<Window> windows;
  for (const Axis &axis : phase.axes)
    windows.push_back(makeWindow(axis, true));
  std::unordered_map<Var, Carries> affine;
  const Block code = Loops(lowering, phase, windows)
                         .write([&](StatementId id) { return lowering.model.statements[id].body; },
                                [&](const For &loop, const ScheduleTree &tree) {
                                  affine[loop.counter] = carriedBy(tree);
                                  return Block{loop};
                                });
  WarpWriter writer(lowering, affine, code);
  const std::optional<Block> shared = writer.write(code);
  if (!shared)
    return std::nullopt;
  for (const std::string &name : writer.regrouped)
    lowering.noteRegrouped(name);

  lowering.note(applied::WarpPerIteration{});

  const std::int64_t warpsPerBlock = blockSizeFor(lowering, *shared) / warpSize;
  Block block, body, each;
  std::vector<Range> ranges = rangesOf(lowering, phase, block);
  std::ranges::reverse(ranges);
  const Expr points = let(block, "points", pointsOf(ranges));
  const Var point =
      define(body, "point", builtIn("blockIdx") * i64(warpsPerBlock) + builtIn("threadIdx", 1));
  for (const auto &[window, value] :
       llvm::zip(llvm::reverse(windows), coordinatesOf(point, ranges)))
    each.push_back(Assign{window.first, value});
  append(each, *shared);
  append(body, withBroadcasts(lowering,
                              {point, less(point, points),
                               builtIn("threadIdx", 1) * i64(warpSize) + builtIn("threadIdx"),
                               warpsPerBlock * warpSize},
                              each));
  block.push_back(session.launch(
      "rows", "A warp for each iteration of " + describe(lowering.model, phase) + '.',
      Partials(lowering, phase, false).withScalars(body), {ceilDiv(points, i64(warpsPerBlock))},
      {i64(warpSize), i64(warpsPerBlock)}));
  return block;
}

} // namespace parcc::lowering
