#include "Cost.h"
#include "Packing.h"
#include "llvm/ADT/STLExtras.h"
#include <limits>
#include <set>

namespace parcc {
using namespace ir;
namespace {

/// A loop that has more than one iteration for a statement.
struct LoopSweep {
  NullSpace::Direction direction;
  double trips;
  const ScheduleTree *tree;
};

class Estimator {
public:
  Estimator(const Problem &problem, const Phase &phase)
      : model(problem.model), machine(problem.machine), core(machine.core), sizes(problem.sizes),
        phase(phase) {}

  double cyclesOf(const ScheduleForest &forest) {
    double cycles = 0;
    for (const ScheduleTree &tree : forest) {
      path.push_back(&tree);
      cycles += tree.statement ? cyclesOf(*tree.statement) : cyclesOf(tree.children);
      path.pop_back();
    }
    return cycles;
  }

private:
  const Model &model;
  const Machine &machine;
  const CoreModel &core;
  const Sizes &sizes;
  const Phase &phase;
  std::vector<const ScheduleTree *> path;
  /// The arrays that earlier statements have brought into the cache, and the loop that they share.
  std::set<std::pair<const ScheduleTree *, ArrayId>> fetched;

  /// Innermost first, as far as the innermost tile or strip.
  std::vector<LoopSweep> sweepsOf(StatementId id) const {
    const Statement &statement = model.statements[id];
    std::vector<std::pair<isl::aff, std::int64_t>> limits;
    for (const Axis &axis : phase.axes)
      if (axis.strip)
        limits.emplace_back(axis.hyperplane.values.at(id), axis.strip);
    NullSpace nullSpace(statement, phase.depth);
    std::vector<LoopSweep> sweeps;
    for (const ScheduleTree *tree : llvm::drop_end(path)) {
      if (tree->tile) {
        limits.emplace_back(tree->hyperplane.values.at(id), tree->tile);
      } else if (const std::optional<NullSpace::Direction> direction =
                     nullSpace.fix(tree->hyperplane.values.at(id))) {
        double trips = 1e18;
        for (const auto &[steps, loop] : llvm::zip(*direction, statement.loops))
          trips = steps ? std::min(trips, sizes.tripsOf(loop)) : trips;
        for (const auto &[value, size] : limits)
          if (const std::int64_t change = NullSpace::change(value, *direction))
            trips =
                std::min(trips, static_cast<double>(size) / static_cast<double>(std::abs(change)));
        if (trips > 1)
          sweeps.insert(sweeps.begin(), {*direction, trips, tree});
      }
    }
    return sweeps;
  }

  /// The bytes of cache lines that the access touches in the given loops.
  double footprintOf(const Access &access, llvm::ArrayRef<LoopSweep> sweeps) const {
    double elements = 1, bytesEach = core.lineBytes;
    for (const LoopSweep &sweep : sweeps) {
      const std::optional<std::int64_t> stride = strideAlong(access, sweep.direction);
      if (stride == 0)
        continue;
      elements *= sweep.trips;

      bytesEach = std::min(bytesEach, std::max(stride ? double(*stride) : core.gatherSpreadBytes,
                                               core.lineBytes / sweep.trips));
    }
    return elements * bytesEach;
  }

  /// Bytes from beyond the cache, for one instance.
  double trafficOf(const Statement &statement, llvm::ArrayRef<LoopSweep> sweeps) {
    std::vector<const Access *> streams;
    for (const Access &access : statement.accesses)
      if (model.arrays[access.array].kind != Array::Kind::Scalar && !isPacked(phase, access) &&
          llvm::none_of(streams, [&](const Access *other) {
            return other->array == access.array && other->strides == access.strides;
          }))
        streams.push_back(&access);
    const auto footprint = [&](std::size_t loops) {
      double bytes = 0;
      for (const Access *access : streams)
        bytes += footprintOf(*access, sweeps.take_front(loops));
      return bytes;
    };
    std::size_t loops = 0;
    double instances = 1;
    // A loop finds in the cache what its last iteration used, if that fits.
    while (loops < sweeps.size() && footprint(loops) <= core.cacheBytes)
      instances *= sweeps[loops++].trips;
    // So does a loop of the plan, if all of the phase fits.
    const double pieces = sizes.instancesOf(statement, phase.depth) / instances;
    const auto isReused = [&](const Access *access) {
      return access->strides[phase.depth - 1] == 0;
    };
    const bool staysCached =
        phase.depth > 0 &&
        llvm::any_of(streams,
                     [&](const Access *access) {
                       return isReused(access) &&
                              footprintOf(*access, sweeps) > core.lineBytes * core.streams;
                     }) &&
        pieces * footprint(loops) <= machine.team.cores * core.cacheBytes;
    const bool sharesStrips =
        llvm::any_of(phase.axes, [](const Axis &axis) { return axis.strip > 1; });
    if (loops + (sharesStrips ? 0 : 1) >= sweeps.size())
      std::erase_if(streams, [&](const Access *access) {
        return footprintOf(*access, sweeps) > core.lineBytes * core.streams &&
               llvm::count(access->strides, 0) == 0 &&
               !fetched.emplace(sharesStrips ? nullptr : path.front(), access->array).second;
      });
    return footprint(loops) / instances * (staysCached ? core.cachedTrafficShare : 1);
  }

  /// Only a loop around plain statements says whether it carries a value, but this one cannot.
  bool isSharedAroundLoops(const ScheduleTree &tree) const {
    return phase.kind == Phase::Kind::Forall &&
           llvm::any_of(tree.children,
                        [](const ScheduleTree &child) { return !child.statement; }) &&
           llvm::any_of(
               llvm::ArrayRef(phase.axes).take_front(phase.sharedAxes),
               [&](const Axis &axis) { return axis.hyperplane.name == tree.hyperplane.name; });
  }

  double cyclesOf(StatementId id) {
    const Statement &statement = model.statements[id];
    const std::vector<LoopSweep> sweeps = sweepsOf(id);
    double cycles = parcc::cyclesOf(statement, machine);
    // Compilers unroll the shortest loops whole, and vectorize the next.
    const auto innermost = llvm::find_if(
        sweeps, [&](const LoopSweep &sweep) { return sweep.trips > core.unrolledTrips; });
    if (innermost != sweeps.end()) {
      const bool isInnermost = innermost->tree == path[path.size() - 2];
      const bool waits =
          isInnermost && innermost->tree->carriesValue && !isSharedAroundLoops(*innermost->tree);
      if (waits)
        cycles = std::max(
            cycles * (llvm::any_of(statement.accesses,
                                   [](const Access &access) { return isFloat(access.type); })
                          ? core.floatRecurrenceLoss
                          : core.integerRecurrenceLoss),
            core.additionLatency);
      else if (canVectorize(statement))
        cycles /= core.vectorGain;
      for (const Access &access : statement.accesses) {
        const std::optional<std::int64_t> stride = strideAlong(access, innermost->direction);
        if (isPacked(phase, access))
          continue;
        // A walk down a column needs a line, and often a page, for each element.
        cycles += !stride ? core.gatherCycles
                  : double(*stride) >= core.columnStrideBytes && innermost->trips > core.streams
                      ? core.columnCycles
                  : *stride > sizeOf(access.type) ? core.stridedCycles
                                                  : 0;
      }
      cycles += core.loopStartCycles / innermost->trips;
    }
    return sizes.instancesOf(statement, phase.depth) *
           (cycles + trafficOf(statement, sweeps) / core.bytesPerCycle);
  }
};

/// The register tiles, the packing of each operand, and the moving of the targets.
double cyclesOf(const Problem &problem, const Phase &phase, const Contraction &contraction) {
  const Model &model = problem.model;
  const Sizes &sizes = problem.sizes;
  const ContractionCosts &costs = problem.machine.contraction;
  const Statement &statement = model.statements[contraction.statement];
  const double rows = sizes.tripsOf(statement.loops[contraction.row]),
               columns = sizes.tripsOf(statement.loops[contraction.column]);
  double depth = 1;
  for (const unsigned loop : contraction.depth)
    depth *= sizes.tripsOf(statement.loops[loop]);
  const auto written =
      llvm::find_if(statement.accesses, [](const Access &access) { return access.isWrite; });
  const bool isScattered =
      std::abs(written->strides[contraction.column].value_or(INT64_MAX)) > sizeOf(written->type);
  // Plain loops hold a few steps in registers too, without padding or gathering the targets.
  const bool isShallow = depth < costs.tileRows && (isScattered || !phase.expanded.empty() ||
                                                    std::min(rows, columns) < costs.tileRows);
  if (isShallow || rows * columns * depth < double(costs.leastUpdates))
    return std::numeric_limits<double>::infinity();
  const double padding =
      std::max(costs.tileRows / rows, 1.0) * std::max(costs.tileColumns / columns, 1.0);
  return sizes.instancesOf(statement, phase.depth) *
         (padding * (costs.updateCycles +
                     (isScattered ? costs.scatteredTargetCycles : costs.targetCycles) /
                         std::min(depth, costs.mostReuse)) +
          costs.packingCycles / std::min(rows, costs.mostReuse) +
          costs.packingCycles / std::min(columns, costs.mostReuse));
}

/// The bounds of an axis are variables, so a compiler can no longer unroll a short loop whole.
bool hidesShortLoop(const Problem &problem, const Phase &phase) {
  const auto isShort = [&](const Axis &axis) {
    return problem.sizes.extentOf(problem.model, axis.hyperplane, phase.depth) <=
           problem.machine.core.mostUnrolledTrips;
  };
  return phase.kind == Phase::Kind::Forall && !phase.contracted && !isShort(phase.axes.front()) &&
         llvm::any_of(phase.axes,
                      [&](const Axis &axis) { return axis.strip != 1 && isShort(axis); });
}

/// As the centres are in k-means, beside the search for the nearest. Its copies then cost little.
bool isSeldomUsed(const Problem &problem, const Phase &phase, ArrayId array) {
  constexpr double seldom = 0.01;
  double all = 0, uses = 0;
  for (const StatementId id : phase.statements) {
    const Statement &statement = problem.model.statements[id];
    const double instances = problem.sizes.instancesOf(statement, phase.depth);
    all += instances;
    if (llvm::any_of(statement.accesses,
                     [&](const Access &access) { return access.array == array; }))
      uses += instances;
  }
  return uses < seldom * all;
}

} // namespace

double costOnThreads(const Problem &problem, const Phase &phase) {
  const Model &model = problem.model;
  const Machine &machine = problem.machine;
  double cycles = Estimator(problem, phase).cyclesOf(phase.body);
  if (phase.contracted) {
    // The ordinary body still runs near the violated dependences, and breaks ties.
    cycles *= phase.contracted->violations.empty() ? machine.contraction.tieBreakShare
                                                   : machine.contraction.diagonalShare;
    for (const ScheduleTree &tree : phase.contracted->body) {
      const Contraction *contraction = contractionOf(*phase.contracted, tree);
      cycles += contraction ? cyclesOf(problem, phase, *contraction)
                            : Estimator(problem, phase).cyclesOf({tree});
    }
    // Its operands are packed again for each tile of accumulators.
    cycles *= phase.expanded.empty() ? 1 : machine.contraction.repackingLoss;
  }
  if (phase.kind == Phase::Kind::Single)
    return cycles;
  if (hidesShortLoop(problem, phase))
    cycles *= machine.core.unrolledGain;
  double pieces = 1;
  for (const Axis &axis : llvm::ArrayRef(phase.axes).take_front(phase.sharedAxes))
    pieces *= problem.sizes.extentOf(model, axis.hyperplane, phase.depth);
  for (const Relaxation &relaxation : phase.relaxations) {
    const Array &array = model.arrays[relaxation.array];
    if (relaxation.kind == Relaxation::Kind::Scan)
      cycles *= machine.team.scanLoss;
    // A copy of a matrix for each worker is a last resort.
    else if (phase.kind == Phase::Kind::Forall && array.kind == Array::Kind::Memory &&
             relaxation.kind != Relaxation::Kind::Compaction)
      cycles *= array.sizes.empty() || isSeldomUsed(problem, phase, relaxation.array)
                    ? machine.team.vectorCopyLoss
                    : machine.team.matrixCopyLoss;
  }
  const double efficiency =
      phase.kind == Phase::Kind::Pipeline ? machine.team.pipelineEfficiency : 1;
  return (cycles / (std::min(machine.team.cores, pieces) * efficiency)) +
         machine.team.barrierCycles;
}

} // namespace parcc
