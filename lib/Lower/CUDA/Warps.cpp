// A warp for each iteration. Its lanes share the innermost loops, and all repeat the rest.
#include "../Accumulators.h"
#include "../Stores.h"
#include "../Work.h"
#include "Session.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

constexpr std::int64_t leastTrips = 16;

/// Whether more loads follow the unit stride across an innermost loop than across the grid's x.
bool coalescesBetter(const Lowering &lowering, const Phase &phase) {
  int gain = 0;
  for (const StatementId id : phase.statements) {
    const Statement &statement = lowering.model.statements[id];
    const bool isDeep = statement.loops.size() > phase.depth + phase.axes.size();
    if (isDeep &&
        tripsOf(lowering, statement.loops.back(), 0).asInteger().value_or(leastTrips) < leastTrips)
      return false;
    for (const Access &access : statement.accesses) {
      std::int64_t alongX = 0;
      for (unsigned loop = phase.depth; loop < statement.loops.size(); ++loop)
        alongX += poly::coefficient(phase.axes.front().hyperplane.values.at(id), loop) *
                  access.strides[loop].value_or(INT32_MAX);
      const auto hasGaps = [&](std::int64_t stride) {
        return std::abs(stride) > sizeOf(access.type) ? 1 : 0;
      };
      if (isDeep)
        gain += hasGaps(alongX) - hasGaps(access.strides.back().value_or(INT32_MAX));
      else if (hasLoop(statement.body) && !access.isAffine)
        ++gain; // as in the rows of a sparse matrix
    }
  }
  return gain > 0;
}

class WarpWriter {
public:
  WarpWriter(Lowering &lowering, const VarSet &affine, const VarSet &independent,
             const VarSet &accumulating, const Block &whole)
      : lowering(lowering), affine(affine), independent(independent), accumulating(accumulating),
        whole(whole) {}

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
  const VarSet &affine, &independent, &accumulating; ///< the counters of such loops
  const Block &whole;
  const Expr lane = builtIn("threadIdx");

  static Stmt meet() { return Invoke{"__syncwarp", {}}; }
  Block once(const Stmt &stmt) const {
    return stmt.is<Store>() ? Block{meet(), If{equal(lane, i64(0)), {stmt}}, meet()} : Block{stmt};
  }

  static unsigned countReads(const Block &block, const Var &var) {
    unsigned count = 0;
    forEachExpr(block, [&](const Expr &expr) { count += expr.var() == var; });
    return count;
  }

  /// `best = best < x ? x : best` as the only use of `best`; the comparison.
  static Expr selectionOf(const Block &body, const Var &best) {
    const auto update =
        llvm::find_if(body, [&](const Stmt &stmt) { return targetOf(stmt) == best; });
    if (update == body.end() || !update->is<Assign>() || countReads(body, best) != 2 ||
        assignedVars({body.begin(), update}).contains(best) ||
        assignedVars({update + 1, body.end()}).contains(best))
      return {};
    const Expr value = storedValueOf(*update);
    const bool matches =
        value.is(Op::Select) && value[0].is(Op::Less) && value[2] == Expr(best) &&
        std::ranges::is_permutation(value[0].operands(), value.operands().drop_front());
    return matches ? value[0] : Expr();
  }

  /// `if (c) v = x;` as `v = c ? x : v`.
  static Block withSelections(Block body) {
    for (Stmt &stmt : body)
      if (const auto *branch = stmt.as<If>();
          branch && branch->otherwise.empty() && branch->then.size() == 1)
        if (const auto *choice = branch->then.front().as<Assign>();
            choice && reads(branch->condition, choice->var))
          stmt = Assign{choice->var, select(branch->condition, choice->value, choice->var)};
    return body;
  }

  /// Whether the loop touches the array of this element nowhere else.
  bool isOnlyAccess(const For &loop, const Expr &element) const {
    const std::optional<ArrayId> array = arrayOf(lowering.model, element[0]);
    unsigned accesses = 0;
    forEachExpr(Block{loop}, [&](const Expr &expr) {
      accesses += expr.is(Op::Load) && arrayOf(lowering.model, expr[0]) == array;
    });
    forEachStmt(loop.body, [&](const Stmt &stmt) {
      accesses += stmt.is<Store>() && arrayOf(lowering.model, stmt.as<Store>()->address) == array;
    });
    return array && accesses == 2;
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
    const std::vector<Accumulator> accumulators = accumulatorsOf(loop);
    const auto isAccumulator = [&](const Expr &target) {
      return llvm::any_of(accumulators,
                          [&](const Accumulator &each) { return each.target == target; });
    };
    bool isPossible = loop.step == 1 && loop.end.type() == loop.counter->type;
    forEachStmt(loop.body, [&](const Stmt &stmt) {
      const bool isSafeStore =
          independent.contains(loop.counter) ||
          (stmt.is<Store>() && isAccumulator(targetValueOf(stmt)) &&
           (accumulating.contains(loop.counter) || isOnlyAccess(loop, targetValueOf(stmt))));
      isPossible = isPossible && !stmt.is<Exit>() && !stmt.is<Allocate>() &&
                   (!stmt.is<Store>() || isSafeStore);
    });
    const Var counter = makeVar(loop.counter->name, Type::I64);
    const auto [begin, end, value] = countingOf(loop, counter);
    Block body = withSelections(substitute(loop.body, {{loop.counter, value}})), after;
    const VarFlow flow = flowOf(loop.body);
    for (const Var &var : assignedVars(loop.body)) {
      if (isAccumulator(var) ||
          (!flow.exposed.contains(var) && countReads(whole, var) == countReads(loop.body, var)))
        continue;
      const Expr test = selectionOf(body, var);
      isPossible = isPossible && test;
      if (!isPossible)
        return false;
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
    for (const Accumulator &each : accumulators) {
      const Type type = each.target.type();
      isPossible = isPossible && each.fold != Fold::All && each.fold != Fold::Any &&
                   isRegroupable(each.fold, type, lowering.settings.floatMode);
      if (rounds(each.fold, type))
        regrouped.push_back(nameOf(each));
      const Var part = define(block, "part", emptyFold(each.fold, type));
      body = redirect(body, each.target, part);
      append(after, acrossLanes({part}, [&](const std::vector<Var> &others) -> Block {
               return {Assign{part, applyFold(each.fold, part, others[0])}};
             }));
      Block result = once(assignTo(each.target, applyFold(each.fold, each.target, part)));
      if (rounds(each.fold, type) && lowering.settings.floatMode != FloatMode::Fast) {
        if (std::optional<Repetition> inOrder = repeatInOrder(loop, each.target)) {
          append(inOrder->again, once(assignTo(each.target, inOrder->sum)));
          result = {If{isFinite(part), result, inOrder->again}};
        } else if (mayCancel(loop.body, each.target)) {
          return false;
        }
      }
      append(after, when(less(loop.begin, cast(loop.begin.type(), loop.end)), result));
    }
    append(block, {meet(), For{counter, begin + lane, end, warpSize, body}, meet()});
    append(block, after);
    return isPossible;
  }
};

} // namespace

std::optional<Block> launchWarps(Session &session, const Phase &phase) {
  Lowering &lowering = session.lowering;
  if (hasUncheckedArrays(lowering.model) || !coalescesBetter(lowering, phase))
    return std::nullopt;
  std::vector<Window> windows;
  for (const Axis &axis : phase.axes)
    windows.push_back(makeWindow(axis, true));
  VarSet affine, independent, accumulating;
  const Block code =
      Loops(lowering, phase, windows)
          .write([&](StatementId id) { return lowering.model.statements[id].body; },
                 [&](const For &loop, const ScheduleTree &tree) {
                   affine.insert(loop.counter);
                   if (!tree.carriesMemory || tree.mayRegroup)
                     (tree.carriesMemory ? accumulating : independent).insert(loop.counter);
                   return Block{loop};
                 });
  WarpWriter writer(lowering, affine, independent, accumulating, code);
  const std::optional<Block> shared = writer.write(code);
  if (!shared)
    return std::nullopt;
  for (const std::string &name : writer.regrouped)
    lowering.noteRegrouped(name);

  lowering.noteTransform("a warp for each iteration, whose lanes share its innermost loops");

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
