#include "../Work.h"
#include "Packing.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// Rows whose length is a power of two would compete for the same sets of the cache.
constexpr std::int64_t rowPadding = 16;
/// Of one expanded scalar, and of all. The runtime leaves a task twice the second.
constexpr std::int64_t largestOnStack = 8192, mostOnStack = 65536;
/// Gives each expanded scalar an element for each point of the strips.
class Expansion {
public:
  Expansion(Team &team, const Phase &phase, const std::vector<Window> &strips, Block &block) {
    const Model &model = team.lowering.model;
    if (phase.expanded.empty())
      return;
    // The axes of such a phase are its outermost loops, and the longest strip is the innermost.
    const std::vector<LoopIndex> &loops = model.statements[phase.statements.front()].loops;
    std::multimap<std::int64_t, Expr> offsets;
    for (const auto &[number, axis] : llvm::enumerate(phase.axes))
      if (axis.strip > 1)
        offsets.emplace(axis.strip, Expr(model.loops[loops[phase.depth + number]].dimension) -
                                        strips[number].first);
    std::int64_t points = 1;
    for (const auto &[strip, within] : offsets) {
      const std::int64_t pitch = strip + (points > 1 ? rowPadding : 0);
      index = index * i64(pitch) + within;
      points *= pitch;
    }
    for (const auto &[number, id] : llvm::enumerate(phase.expanded)) {
      const Var &scalar = model.arrays[id].source;
      const std::int64_t bytes = points * sizeOf(scalar->type);
      storage[scalar] = bytes <= largestOnStack && bytes * std::ssize(phase.expanded) <= mostOnStack
                            ? allocate(block, scalar->name, scalar->type, points)
                            : define(block, scalar->name,
                                     team.workspace("expanded" + std::to_string(number + 1), bytes),
                                     scalar->type);
    }
  }

  Block apply(const Block &body) const { return inElements(body, storage, index); }

private:
  Expr index = i64(0);
  std::unordered_map<Var, Var> storage;
};

Expr withVectorMaths(const Expr &expr) {
  return expr.is(Op::Call) && hasVectorForm(expr)
             ? call(expr.type(), "parcc_fast_" + expr.name(), expr.operands())
             : expr;
}

For withOpaqueStrides(For loop) {
  const auto hide = [&](const Expr &part) {
    for (const int side : {0, 1})
      if (part.is(Op::Mul) && part.type() == Type::I64 && part[side].asInteger() > 1 &&
          reads(part[1 - side], loop.counter))
        return call(Type::I64, "parcc_opaque", {part[side]}) * part[1 - side];
    return part;
  };
  loop.body = rewriteExprs(loop.body, [&](const Expr &expr) {
    return expr.is(Op::Load) ? expr.with({rewrite(expr[0], hide)}) : expr;
  });
  return loop;
}

/// A compiler unrolls these blocks of trips before it could vectorize them.
Stmt withoutVectors(const For &loop) {
  constexpr std::int64_t trips = 8;
  const auto block = [&](const Var &first) -> Block {
    return {unrolled("row", i64(trips), [&](const Var &row) {
      const Expr counter = first + row * i64(loop.step);
      return when(less(counter, loop.end), substitute(loop.body, {{loop.counter, counter}}));
    })};
  };
  return repeat("rows", loop.begin, loop.end, block, trips * loop.step);
}

/// The code for one strip of each axis.
class StripWriter {
public:
  StripWriter(Team &team, const Phase &phase, const std::vector<Window> &strips,
              Loops::BodyOf bodyOf, const std::vector<Limit> &further, const Peaks &peaks,
              Block &declarations)
      : team(team), lowering(team.lowering), phase(phase), strips(strips), bodyOf(bodyOf),
        further(further), peaks(peaks), expansion(team, phase, strips, declarations) {}

  Block run() {
    if (!phase.packed.empty())
      return writePacked();
    if (phase.diagonals)
      return sweepDiagonals(team, phase, strips, [&](const std::vector<Window> &part) {
        return write(phase.body, part, true);
      });
    if (!phase.contracted)
      return write(phase.body, strips, true);
    if (phase.contracted->violations.empty())
      return {If{isLarge(lowering, phase, phase.depth), writeContracted(strips),
                 write(phase.body, strips, false)}};
    return aroundViolations();
  }

private:
  Team &team;
  Lowering &lowering;
  const Phase &phase;
  const std::vector<Window> &strips;
  Loops::BodyOf bodyOf;
  const std::vector<Limit> &further;
  const Peaks &peaks;
  Expansion expansion;

  Block writePacked() {
    const Packing packing(team, phase, strips);
    Block block = packing.sizes, packed = packing.copies;
    append(packed, write(phase.body, strips, true, &packing));
    append(block, packing.fits.asInteger() == 1
                      ? packed
                      : Block{If{packing.fits, packed, write(phase.body, strips, true)}});
    return block;
  }

  Block write(const ScheduleForest &order, const std::vector<Window> &windows, bool isExpanded,
              const Packing *packing = nullptr) {
    Loops loops(lowering, phase, windows, order, further);
    return loops.write(
        [&](StatementId id) {
          Block body = packing ? packing->apply(id, bodyOf(id)) : bodyOf(id);
          if (lowering.settings.floatMode == FloatMode::Fast)
            body = rewriteExprs(body, withVectorMaths);
          return isExpanded ? expansion.apply(body) : body;
        },
        [&](const For &loop, const ScheduleTree &tree) { return refine(loop, tree); });
  }

  /// Carries out what the plan says of the loop. Where isl has split a loop, a part may lack what
  /// that needs, and stays plain.
  Block refine(const For &plain, const ScheduleTree &tree) {
    const std::string &name = tree.hyperplane.name;
    if (const std::optional<Block> peeled =
            tree.peelsBorders ? peelBorders(lowering.model, phase, tree, plain) : std::nullopt) {
      lowering.note(applied::BorderPeeling{name});
      lowering.hasFasterLoop = true;
      return *peeled;
    }
    const For loop = tree.hidesStrides ? withOpaqueStrides(plain) : plain;
    std::optional<Block> refined = applyStrategy(loop, tree);
    if (tree.unrollAndJam && (refined = unrollAndJam(loop, tree.unrollAndJam)))
      lowering.note(applied::UnrollAndJam{name, tree.unrollAndJam});
    for (const Window &strip :
         refined || !tree.prefetchDistance ? llvm::ArrayRef<Window>() : llvm::ArrayRef(strips))
      if (const std::optional<For> fetching = prefetchColumns(loop, strip, tree.prefetchDistance)) {
        lowering.note(applied::Prefetching{name, tree.prefetchDistance});
        return {*fetching};
      }
    return refined.value_or(Block{loop});
  }

  void noteLaneTrips(const ScheduleTree &tree) {
    const auto &[id, value] = *tree.hyperplane.values.begin();
    for (const auto &[depth, loop] : llvm::enumerate(lowering.model.statements[id].loops))
      if (poly::coefficient(value, depth) != 0)
        lowering.laneTrips = max(lowering.laneTrips, tripsOf(lowering, loop, 0));
  }

  std::optional<Block> applyStrategy(const For &loop, const ScheduleTree &tree) {
    const std::string &name = tree.hyperplane.name;
    switch (tree.strategy) {
    case ScheduleTree::Strategy::Plain:
      break;
    case ScheduleTree::Strategy::VectorAccumulators:
      if (std::optional<Block> inLanes = sumInLanes(team, loop, peaks)) {
        lowering.note(applied::VectorAccumulators{name});
        noteLaneTrips(tree);
        return inLanes;
      }
      break;
    case ScheduleTree::Strategy::ScalarRows:
      return Block{withoutVectors(loop)};
    case ScheduleTree::Strategy::Screening:
      if (const std::optional<GuardedBody> guarded = matchSelection(lowering.model, loop)) {
        lowering.note(applied::Screening{name});
        lowering.hasFasterLoop = true;
        return screenSelection(loop, *guarded);
      }
      break;
    case ScheduleTree::Strategy::BranchlessCompaction:
      for (const Relaxation &relaxation : phase.relaxations)
        if (const auto filter = relaxation.kind == Relaxation::Kind::Compaction
                                    ? matchFilter(lowering.model, relaxation, loop)
                                    : std::nullopt) {
          lowering.note(applied::BranchlessCompaction{name});
          lowering.hasFasterLoop = true;
          return compactWithoutBranch(loop, *filter);
        }
    }
    return std::nullopt;
  }

  Block writeContracted(const std::vector<Window> &windows) {
    Block block;
    for (const ScheduleTree &tree : phase.contracted->body) {
      const Contraction *contraction = contractionOf(*phase.contracted, tree);
      append(block, contraction ? multiply(team, phase, *contraction, windows,
                                           [&](const Block &code) { return expansion.apply(code); })
                                : write({tree}, windows, true));
    }
    return block;
  }

  /// No violated dependence ends before the first sink, and none starts after the last source.
  Block aroundViolations() {
    const std::vector<Limit> limits = limitsOf(phase, strips);
    const isl::set context = contextOf(lowering, phase, strips);
    const auto within = [&](AccessId end) {
      return instancesWithin(lowering, phase, end.statement, limits);
    };
    const Window &whole = strips.back();
    Block block;
    const Var from = define(block, "near_from", Expr(whole.last) + i64(1)),
              to = define(block, "near_to", whole.first);
    const Expr end = Expr(whole.last) + i64(1);
    std::vector<std::pair<Expr, Expr>> known;
    const auto widen = [&](const isl::set &instances, AccessId access, bool isSink) {
      const isl::set values =
          instances
              .apply(isl::multi_aff(limits.back().hyperplane.values.at(access.statement)).as_map())
              .intersect_params(context);
      const poly::Bounds bounds = poly::boundsOf(values.coalesce());
      const isl::pw_aff bound = isSink ? bounds.first : bounds.last.add_constant(1);
      const Expr value = lowering.symbols.toExpr(bound.gist(context));
      const std::pair change(lowering.symbols.toExpr(bound.domain(), context),
                             isSink ? min(from, value) : max(to, value));
      if (!llvm::is_contained(known, change))
        append(block,
               when(known.emplace_back(change).first, {Assign{isSink ? from : to, change.second}}));
    };
    for (const Dependence &violation : phase.contracted->violations) {
      const isl::map pairs = violation.pairs.intersect_domain(within(violation.source))
                                 .intersect_range(within(violation.sink));
      widen(pairs.range(), violation.sink, true);
      widen(pairs.domain(), violation.source, false);
    }
    block.push_back(Assign{to, max(from, to)});

    std::vector<Window> parts = strips;
    parts.back() = makeWindow(phase.axes.back());
    block.push_back(Comment{
        "Instances near the diagonal depend on one another; those before and after it do not."});
    block.push_back(repeat("part", i64(0), i64(3), [&](const Var &part) {
      const auto byPart = [&](const Expr &first, const Expr &second, const Expr &third) {
        return select(equal(part, i64(0)), first, select(equal(part, i64(1)), second, third));
      };
      Block each{Assign{parts.back().first, byPart(whole.first, from, to)},
                 Assign{parts.back().last, byPart(from, to, end) - i64(1)}};
      append(each, when(atMost(parts.back().first, parts.back().last),
                        {If{both(unequal(part, i64(1)), isLarge(lowering, phase, phase.depth)),
                            writeContracted(parts), write(phase.body, parts, false)}}));
      return each;
    }));
    return block;
  }
};

} // namespace

Block writePiece(Team &team, const Phase &phase, const std::vector<Window> &windows,
                 Loops::BodyOf bodyOf, const std::vector<Limit> &further, const Peaks &peaks) {
  std::vector<Window> strips = windows;
  // A pipeline's first two windows are tiles already.
  const auto hasStrips = [&](const Axis &axis) {
    return axis.strip && (phase.kind == Phase::Kind::Forall || &axis - phase.axes.data() >= 2);
  };
  for (const auto &[axis, strip] : llvm::zip(phase.axes, strips))
    if (hasStrips(axis))
      strip = makeWindow(axis, axis.strip == 1);
  Block block;
  Block code = StripWriter(team, phase, strips, bodyOf, further, peaks, block).run();
  code = withPeaks(code, peaks);
  for (std::size_t index = windows.size(); index-- > 0;) {
    const Axis &axis = phase.axes[index];
    const Window &whole = windows[index], &strip = strips[index];
    if (!hasStrips(axis))
      continue;
    if (axis.strip > 1)
      code.insert(code.begin(),
                  Assign{strip.last, min(Expr(strip.first) + i64(axis.strip - 1), whole.last)});
    code = {For{strip.first, whole.first, Expr(whole.last) + i64(1), axis.strip, code}};
  }
  append(block, code);
  return block;
}

} // namespace parcc::lowering
