// Writes a `SplitReduction`.
#include "Filling.h"
#include "Session.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

constexpr std::int64_t blockThreads = 256;

class Splitter {
public:
  Splitter(Session &session, const Phase &phase, const std::vector<Range> &ranges)
      : session(session), lowering(session.lowering), model(lowering.model), phase(phase),
        split(phase.split.value()), ranges(ranges) {
    for (const Axis &axis : phase.axes)
      windows.push_back(makeWindow(axis, true));
    for (const Accumulator &each : split.accumulators) {
      const Type type = each.target.type();
      parts.push_back(makeVar("part", type));
      slots.push_back(
          session.reserve("parts", type, i64(fillingThreadsOf(lowering) * sizeOf(type))));
      if (rounds(each.fold, type))
        lowering.noteRegrouped(nameOf(each));
    }
    lowering.note(applied::ReductionSplitting{model.loops[split.loop].name});
  }

  Block run(const Expr &sliceCount) {
    Block block;
    points = let(block, "points", pointsOf(ranges));
    slices = let(block, "slices", sliceCount);
    Phase loop = phase;
    loop.statements = split.inside;
    loop.axes = {{hyperplaneOf(model, split.loop, split.inside)}};
    const Range range = rangesOf(lowering, loop, block).front();
    const std::string name = describe(model, phase);
    const Partials scalars(lowering, phase, false);
    const Expr threads = i64(blockThreads);
    block.push_back(session.launch("slices",
                                   "A thread for each slice of an iteration of " + name + '.',
                                   scalars.withScalars(reduceSlices(loop.axes.front(), range)),
                                   {ceilDiv(points * slices, threads)}, {threads}));
    block.push_back(session.launch(
        "merge", "A thread for each iteration of " + name + ", which merges its slices.",
        withEpilogue(lowering, phase, scalars.withScalars(mergeSlices())),
        {ceilDiv(points, threads)}, {threads}));
    return block;
  }

private:
  Session &session;
  Lowering &lowering;
  const Model &model;
  const Phase &phase;
  const SplitReduction &split;
  const std::vector<Range> &ranges;
  std::vector<Window> windows;
  std::vector<Var> parts, slots; ///< of each accumulator: in one thread, and of all
  Expr points, slices;
  const Expr gridThread = builtIn("blockIdx") * i64(blockThreads) + builtIn("threadIdx");

  /// At one point, in the order of the source.
  Block instancesOf(const std::vector<StatementId> &statements,
                    const std::vector<Limit> &limits = {}) const {
    if (statements.empty())
      return {};
    return Loops(lowering, phase, windows, sourceForest(model, statements, phase.depth), limits)
        .write([&](StatementId id) {
          Block body = model.statements[id].body;
          if (!limits.empty())
            for (const auto &[each, part] : llvm::zip(split.accumulators, parts))
              body = redirect(body, each.target, part);
          return body;
        });
  }

  /// Goes to the point, with nothing accumulated yet.
  Block startAt(const Expr &point) const {
    Block block;
    for (const auto &[window, value] :
         llvm::zip(llvm::reverse(windows), coordinatesOf(point, {ranges.rbegin(), ranges.rend()})))
      block.push_back(Assign{window.first, value});
    for (const auto &[each, part] : llvm::zip(split.accumulators, parts))
      block.push_back(Assign{part, emptyFold(each.fold, part->type)});
    return block;
  }

  Block reduceSlices(const Axis &loop, const Range &range) const {
    Block body, own;
    const Expr thread = let(body, "thread", gridThread);
    const Expr slice = let(own, "slice", thread / points);
    const Window window = makeWindow(loop);
    append(own, startAt(let(own, "point", thread % points)));
    append(own, {Assign{window.first, range.first + cutAt(range.count, slice, slices)},
                 Assign{window.last,
                        range.first + cutAt(range.count, slice + i64(1), slices) - i64(1)}});
    Block code = instancesOf(split.before);
    append(code, instancesOf(split.inside, {{loop.hyperplane, window}}));
    VarSet wanted;
    for (const Var &part : parts)
      wanted.insert(part);
    append(own, sliceFor(code, wanted));
    for (const auto &[part, slot] : llvm::zip(parts, slots))
      own.push_back(setElement(slot, thread, part));
    append(body, when(less(thread, points * slices), own));
    return body;
  }

  Block mergeSlices() const {
    Block body, results;
    const Expr point = let(body, "point", gridThread);
    Block own = startAt(point);
    append(own, instancesOf(split.before));
    own.push_back(repeat("slice", i64(0), slices, [&](const Var &slice) {
      Block folds;
      for (const auto &[each, part, slot] : llvm::zip(split.accumulators, parts, slots))
        folds.push_back(
            Assign{part, applyFold(each.fold, part, elementOf(slot, slice * points + point))});
      return folds;
    }));
    Substitution dimensions;
    for (const auto &[loop, window] : llvm::zip(split.axes, windows))
      dimensions[model.loops[loop].dimension] = window.first;
    Expr isSound = boolean(true);
    for (const auto &[each, part] : llvm::zip(split.accumulators, parts)) {
      // The loop may have no iteration at this point, and the element then need not exist.
      const Expr target = substitute(each.target, dimensions);
      append(results, when(target.is(Op::Load) ? differs(part, emptyFold(each.fold, part->type))
                                               : boolean(true),
                           {assignTo(target, applyFold(each.fold, target, part))}));
      if (rounds(each.fold, part->type) && lowering.settings.floatMode != FloatMode::Fast)
        isSound = both(isSound, isFinite(part));
    }
    // A slice may overflow where the serial sum does not.
    append(own,
           branch(isSound, [&] { return results; }, [&] { return instancesOf(split.inside); }));
    append(own, instancesOf(split.after));
    append(body, when(less(point, points), own));
    return body;
  }
};

} // namespace

Block launchSplit(Session &session, const Phase &phase, llvm::function_ref<Block()> whole) {
  Lowering &lowering = session.lowering;
  Block block;
  const std::vector<Range> ranges = rangesOf(lowering, phase, block);
  const Slicing slicing = slicingFor(lowering, phase, cappedProduct(countsOf(ranges)), phase.depth);
  const Phase loop{Phase::Kind::Single, phase.depth, phase.split.value().inside, {}};
  append(block, branch(
                    both(hasInstances(lowering, loop), slicing.pays),
                    [&] { return Splitter(session, phase, ranges).run(slicing.slices); }, whole));
  return block;
}

} // namespace parcc::lowering
