// Writes a `WarpKernel`.
#include "Collectives.h"
#include "Filling.h"
#include "parcc/Transform/LaneSharing.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// What one thread would run for a point.
struct PointCode {
  std::vector<Window> windows;
  Block body;
  std::unordered_map<Var, Carries> affine; ///< the plan's loops, by their counters
};

class WarpWriter {
public:
  WarpWriter(Lowering &lowering, const PointCode &code, std::int64_t lanes)
      : lowering(lowering), affine(code.affine), whole(code.body), lanes(lanes) {}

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
  const std::unordered_map<Var, Carries> &affine;
  const Block &whole;
  std::int64_t lanes;
  const Expr lane = builtIn("threadIdx");

  Stmt meet() const { return syncLanes(lanes); }
  Block once(const Stmt &stmt) const {
    return stmt.is<Store>() ? Block{meet(), If{equal(lane, i64(0)), {stmt}}, meet()} : Block{stmt};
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
      append(after, acrossLanes(lanes, {var, position}, [&](const std::vector<Var> &others) {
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
      append(after, acrossLanes(lanes, {part}, [&](const std::vector<Var> &others) -> Block {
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
    append(block, {meet(), For{counter, begin + lane, end, lanes, body}, meet()});
    append(block, after);
    return true;
  }
};

Block launchLanes(Session &session, const Phase &phase, const std::vector<Range> &ranges,
                  const PointCode &code, std::int64_t lanes) {
  Lowering &lowering = session.lowering;
  WarpWriter writer(lowering, code, lanes);
  const Block shared = writer.write(code.body).value();
  for (const std::string &name : writer.regrouped)
    lowering.noteRegrouped(name);
  lowering.note(applied::WarpPerIteration{lanes});

  const std::int64_t perBlock = std::max<std::int64_t>(blockSizeFor(lowering, shared) / lanes, 1);
  Block block, body, each;
  const Expr points = let(block, "points", pointsOf(ranges));
  const Var point =
      define(body, "point", builtIn("blockIdx") * i64(perBlock) + builtIn("threadIdx", 1));
  for (const auto &[window, value] : llvm::zip(
           llvm::reverse(code.windows), coordinatesOf(point, {ranges.rbegin(), ranges.rend()})))
    each.push_back(Assign{window.first, value});
  append(each, shared);
  const BlockShape shape{point, less(point, points),
                         builtIn("threadIdx", 1) * i64(lanes) + builtIn("threadIdx"),
                         perBlock * lanes};
  append(body,
         lanes == warpSize ? withBroadcasts(lowering, shape, each) : when(shape.isInside, each));
  const auto [role, team] = lanes < warpSize   ? std::pair("short_rows", "A part of a warp")
                            : lanes > warpSize ? std::pair("long_rows", "A block")
                                               : std::pair("rows", "A warp");
  block.push_back(session.launch(
      role, team + (" for each iteration of " + describe(lowering.model, phase)) + '.',
      withEpilogue(lowering, phase, Partials(lowering, phase, false).withScalars(body)),
      {ceilDiv(points, i64(perBlock))}, {i64(lanes), i64(perBlock)}));
  return block;
}

} // namespace

Block launchWarps(Session &session, const Phase &phase, const WarpKernel &kernel) {
  Lowering &lowering = session.lowering;
  PointCode code;
  for (const Axis &axis : phase.axes)
    code.windows.push_back(makeWindow(axis, true));
  code.body = Loops(lowering, phase, code.windows)
                  .write([&](StatementId id) { return lowering.model.statements[id].body; },
                         [&](const For &loop, const ScheduleTree &tree) {
                           code.affine[loop.counter] = carriedBy(tree);
                           return Block{loop};
                         });
  // isl may have split a loop into parts that the lanes cannot share.
  if (!WarpWriter(lowering, code, warpSize).write(code.body))
    return launchMap(session, phase);
  Block block;
  const std::vector<Range> ranges = rangesOf(lowering, phase, block);
  const Expr choice = lanesFor(lowering, kernel, cappedProduct(countsOf(ranges)), phase.depth);
  append(block, branchOn(choice, [&](std::int64_t lanes) {
           return lanes > 1 ? launchLanes(session, phase, ranges, code, lanes)
                            : launchMap(session, phase);
         }));
  return block;
}

} // namespace parcc::lowering
