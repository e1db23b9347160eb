#include "Refinement.h"
#include "../InnerLoops.h"
#include "Packing.h"
#include "parcc/Transform/Accumulators.h"
#include "parcc/Transform/Borders.h"
#include "parcc/Transform/GuardedLoops.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

constexpr std::int64_t jammedRows = 4, prefetchedRows = 8;
/// More statements than this would not stay in registers when they are jammed.
constexpr std::size_t mostJammedStatements = 4;
/// A strip up to this wide takes a line or two of each row.
constexpr std::int64_t narrowStrip = 16;

using Strategy = ScheduleTree::Strategy;

/// One innermost loop, and the loop around it.
class InnerLoopPlanner {
public:
  InnerLoopPlanner(const Problem &problem, const Phase &phase, bool isExpanded,
                   const MovingLoop &inner)
      : problem(problem), model(problem.model), machine(problem.machine), phase(phase),
        inner(inner), outline(outlineOf(model, inner)) {
    for (const ArrayId array : isExpanded ? phase.expanded : std::vector<ArrayId>())
      expanded.insert(model.arrays[array].source);
    for (const StatementId id : llvm::make_first_range(inner.directions))
      cycles += cyclesOf(model.statements[id], machine);
  }

  Strategy chooseStrategy() const {
    const CoreModel &core = machine.core;
    const double waiting = std::max(cycles * core.integerRecurrenceLoss, core.additionLatency);
    for (const Relaxation &relaxation : phase.relaxations) {
      if (relaxation.kind == Relaxation::Kind::Selection && matchSelection(model, outline) &&
          cycles / core.vectorGain < waiting)
        return Strategy::Screening;
      // Half of the branches may be mispredicted. Each element is copied once more instead.
      if (relaxation.kind == Relaxation::Kind::Compaction &&
          matchFilter(model, relaxation, outline) &&
          movingCycles() < machine.operations.mispredictedBranch / 2)
        return Strategy::BranchlessCompaction;
    }
    if (scattersFewRows())
      return Strategy::ScalarRows;
    const double inLanes = cycles / core.vectorGain + core.laneFoldCycles / inner.trips;
    return canSumInLanes() && inLanes < waiting ? Strategy::VectorAccumulators : Strategy::Plain;
  }

  /// Whether it reads fields of records, and computes enough to repay gathering them into vectors.
  bool gathersFields() const {
    constexpr std::int64_t leastFields = 5;
    constexpr double cyclesPerField = 3;
    double fields = 0;
    for (const auto &[id, direction] : inner.directions) {
      if (!canVectorize(model.statements[id]))
        return false;
      for (const Access &access : model.statements[id].accesses)
        if (const Stride stride = strideAlong(access, direction);
            !access.isWrite && !isPacked(phase, access))
          fields += stride >= leastFields * sizeOf(access.type) &&
                    double(*stride) < machine.core.columnStrideBytes;
    }
    return fields > 0 && cycles >= cyclesPerField * fields;
  }

  bool hasBorders() const { return findInterior(outline).has_value(); }

  /// What unroll-and-jam of `outer` saves in each iteration, if the dependences allow it.
  double savedByJamming(const MovingLoop &outer) const {
    const auto isPlain = [](const Stmt &stmt) { return stmt.is<Assign>() || stmt.is<Store>(); };
    const VarSet assigned = assignedVars(outline.body);
    const auto isCarried = [&](const Var &var) {
      return assigned.contains(var) && !expanded.contains(var);
    };
    // Compilers unroll a loop of a few trips whole.
    if (outer.trips < 2 * jammedRows || outline.body.size() > mostJammedStatements ||
        !llvm::all_of(outline.body, isPlain) || callsLibrary() ||
        llvm::any_of(flowOf(outline.body).exposed, isCarried) || !keepsItsElements(outer))
      return 0;
    const auto kept = llvm::count_if(outline.body, [&](const Stmt &stmt) {
      return stmt.is<Store>() || expanded.contains(targetOf(stmt));
    });
    return double(kept) * movingCycles() * (jammedRows - 1) / jammedRows;
  }

  /// Whether the loop crosses a narrow strip of long rows, down which `outer` walks.
  bool walksDownColumns(const MovingLoop &outer) const {
    const auto isNarrow = [&](const Axis &axis) {
      return axis.strip > 1 && axis.strip <= narrowStrip && isAlong(axis);
    };
    return llvm::any_of(phase.axes, isNarrow) && !hasLoop(outline.body) &&
           anyAccess(outer, [&](const Access &, auto down, auto across) {
             return down && across && double(*down) >= machine.core.pageStrideBytes &&
                    double(*across) < machine.core.lineBytes;
           });
  }

private:
  using Stride = std::optional<std::int64_t>;
  const Problem &problem;
  const Model &model;
  const Machine &machine;
  const Phase &phase;
  const MovingLoop &inner;
  const For outline;
  VarSet expanded;
  double cycles = 0; ///< of one plain iteration

  double movingCycles() const { return machine.operations.load + machine.operations.store; }

  bool isAlong(const Axis &axis) const {
    return llvm::any_of(inner.directions, [&](const auto &each) {
      return NullSpace::change(axis.hyperplane.values.at(each.first), each.second) != 0;
    });
  }

  /// Whether the ends of the loop depend on how many workers there are. They do not if the phase is
  /// cut into the fixed chunks of a sum.
  bool isCutByWorkers() const {
    return !hasRoundedSum(model, phase) &&
           llvm::any_of(llvm::ArrayRef(phase.axes).take_front(phase.sharedAxes),
                        [&](const Axis &axis) { return isAlong(axis); });
  }

  bool callsLibrary() const {
    bool calls = false;
    forEachExpr(outline.body, [&](const Expr &expr) {
      calls |= expr.is(Op::Call) && !isSingleInstruction(expr);
    });
    return calls;
  }

  /// Whether it advances a few rows side by side. Vectors would be taken apart for each store, and
  /// put together again for the next step.
  bool scattersFewRows() const {
    constexpr std::int64_t fewRows = 8;
    const auto isFewRows = [&](const Axis &axis) {
      return axis.strip > 1 && axis.strip <= fewRows &&
             axis.hyperplane.name == inner.tree->hyperplane.name;
    };
    const auto scatters = [&](const Access &access, Stride, Stride stride) {
      return access.isWrite && stride && double(*stride) >= machine.core.columnStrideBytes;
    };
    return phase.kind == Phase::Kind::Forall && llvm::any_of(phase.axes, isFewRows) &&
           !inner.tree->carriesValue && anyAccess(inner, scatters);
  }

  /// With the strides of the access along `outer` and along the inner loop.
  bool anyAccess(const MovingLoop &outer,
                 llvm::function_ref<bool(const Access &, Stride, Stride)> test) const {
    for (const auto &[id, direction] : inner.directions)
      for (const Access &access : model.statements[id].accesses)
        if (model.arrays[access.array].kind != Array::Kind::Scalar && !isPacked(phase, access) &&
            test(access,
                 outer.directions.contains(id) ? strideAlong(access, outer.directions.at(id))
                                               : Stride(),
                 strideAlong(access, direction)))
          return true;
    return false;
  }

  /// Whether each inner iteration stores to its own elements, the same in all of `outer`.
  bool keepsItsElements(const MovingLoop &outer) const {
    const bool storesExpanded = llvm::any_of(
        assignedVars(outline.body), [&](const Var &var) { return expanded.contains(var); });
    const auto movesStrip = [&](const Axis &axis) {
      return axis.strip > 1 && llvm::any_of(outer.directions, [&](const auto &each) {
               return NullSpace::change(axis.hyperplane.values.at(each.first), each.second) != 0;
             });
    };
    return !(storesExpanded && llvm::any_of(phase.axes, movesStrip)) &&
           !anyAccess(outer, [&](const Access &access, Stride down, Stride across) {
             return model.arrays[access.array].rows ||
                    (access.isWrite && (down != 0 || across.value_or(0) == 0));
           });
  }

  bool canSumInLanes() const {
    // A call or an inner loop takes longer than the addition that it feeds.
    bool isHeavy = hasLoop(outline.body);
    forEachStmt(outline.body,
                [&](const Stmt &stmt) { isHeavy |= stmt.is<Scope>() || stmt.is<Allocate>(); });
    const FloatMode mode = problem.settings.floatMode;
    forEachExpr(outline.body, [&](const Expr &expr) {
      isHeavy |= expr.is(Op::Call) && !isSingleInstruction(expr) &&
                 !(mode == FloatMode::Fast && hasVectorForm(expr));
    });
    const bool movesStrip =
        llvm::any_of(phase.axes, [&](const Axis &axis) { return axis.strip > 1 && isAlong(axis); });
    const auto isSpread = [&](const Accumulator &each) {
      // A sum that cancels in its lanes must be taken again in order.
      return canSpread(each, mode) && !(movesStrip && expanded.contains(each.target.var())) &&
             (mode == FloatMode::Fast || !mayCancel(outline.body, each.target) ||
              repeatInOrder(outline, each.target, true));
    };
    return inner.tree->mayRegroup && !isHeavy && (mode == FloatMode::Fast || !isCutByWorkers()) &&
           !storesUnchecked(model, outline.body) && llvm::any_of(accumulatorsOf(outline), isSpread);
  }
};

void refine(const Problem &problem, const Phase &phase, ScheduleForest &forest, bool isExpanded,
            const Edges &all) {
  forEachInnermost(forest, [&](llvm::ArrayRef<const ScheduleTree *> path) {
    const std::vector<MovingLoop> loops = movingLoopsOf(problem, phase, path);
    if (loops.empty() || loops.back().tree != path.back())
      return;
    // The trees are those of `forest`, which is not constant.
    const auto editable = [](const MovingLoop &loop) {
      return const_cast<ScheduleTree *>(loop.tree);
    };
    const InnerLoopPlanner planner(problem, phase, isExpanded, loops.back());
    const Strategy strategy = editable(loops.back())->strategy = planner.chooseStrategy();
    editable(loops.back())->hidesStrides =
        (strategy == Strategy::VectorAccumulators || !loops.back().tree->carriesValue) &&
        planner.gathersFields();
    // The innermost loop that is long has the borders. Shorter ones in it go through a window.
    const auto isLong = [&](const MovingLoop &loop) {
      return loop.trips > problem.machine.core.mostUnrolledTrips;
    };
    if (const auto row = llvm::find_if(llvm::reverse(loops), isLong);
        row != loops.rend() && (row != loops.rbegin() || strategy == Strategy::Plain)) {
      MovingLoop along = *row;
      std::erase_if(along.directions, [&](const auto &each) {
        return !loops.back().directions.contains(each.first);
      });
      if (!along.directions.empty() &&
          InnerLoopPlanner(problem, phase, isExpanded, along).hasBorders()) {
        editable(*row)->peelsBorders = true;
        editable(loops.back())->strategy = Strategy::Plain;
        return;
      }
    }
    if (loops.size() < 2)
      return;
    const MovingLoop &outer = loops[loops.size() - 2];
    if (innermostUnder(*outer.tree) != path.back())
      return;
    if (planner.walksDownColumns(outer))
      editable(outer)->prefetchDistance = prefetchedRows;
    Edges edges = edgesAmong(all, statementsOf(path.back()->children));
    if (path.back()->carriesMemory || planner.savedByJamming(outer) == 0)
      return;
    for (const ScheduleTree *around :
         path.take_until([&](auto *each) { return each == outer.tree; }))
      edges = edgesWhere(edges, *around, poly::Order::Equal);
    if (canUnrollAndJam(problem.model, *path.back(), edges))
      editable(outer)->unrollAndJam = jammedRows;
  });
}

} // namespace

void refineInnerLoops(const Problem &problem, Phase &phase, const Edges &edges) {
  refine(problem, phase, phase.body, !phase.contracted, edges);
  if (!phase.contracted)
    return;
  for (ScheduleTree &tree : phase.contracted->body)
    if (ScheduleForest alone = {tree}; !contractionOf(*phase.contracted, tree)) {
      refine(problem, phase, alone, true, edges);
      tree = alone.front();
    }
}

} // namespace parcc
