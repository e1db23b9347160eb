#include "Cost.h"
#include "llvm/ADT/STLExtras.h"
#include <limits>
#include <set>

namespace parcc {
using namespace ir;
namespace {

constexpr double cores = 4, vectorGain = 4, barrierCycles = 2000, pipelineEfficiency = 0.85;
constexpr double cacheBytes = 384 * 1024, lineBytes = 64, bytesPerCycle = 4;
/// What one iteration waits for the result of the last; what it costs to start an inner loop.
constexpr double recurrenceCycles = 4, loopStartCycles = 12;

/// The caches and their prefetchers follow so many rows at once.
constexpr double mostStreams = 32;

/// A loop that has more than one iteration for a statement.
struct Sweep {
  NullSpace::Direction direction;
  double trips;
  const ScheduleTree *tree;
};

class Estimator {
public:
  Estimator(const Model &model, const Sizes &sizes, const Phase &phase)
      : model(model), sizes(sizes), phase(phase) {}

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
  const Sizes &sizes;
  const Phase &phase;
  std::vector<const ScheduleTree *> path;
  /// The arrays that earlier statements have brought into the cache, and the loop that they share.
  std::set<std::pair<const ScheduleTree *, ArrayId>> fetched;

  /// Innermost first, as far as the innermost tile or strip.
  std::vector<Sweep> sweepsOf(StatementId id) const {
    const Statement &statement = model.statements[id];
    std::vector<std::pair<isl::aff, std::int64_t>> limits;
    for (const Axis &axis : phase.axes)
      if (axis.strip)
        limits.emplace_back(axis.hyperplane.values.at(id), axis.strip);
    NullSpace nullSpace(statement, phase.depth);
    std::vector<Sweep> sweeps;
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
  static double footprintOf(const Access &access, llvm::ArrayRef<Sweep> sweeps) {
    double elements = 1, bytesEach = lineBytes;
    for (const Sweep &sweep : sweeps) {
      const std::optional<std::int64_t> stride = strideAlong(access, sweep.direction);
      if (stride == 0)
        continue;
      elements *= sweep.trips;
      // Most gathers stay close to the last one.
      bytesEach = std::min(
          bytesEach, std::max(static_cast<double>(stride.value_or(16)), lineBytes / sweep.trips));
    }
    return elements * bytesEach;
  }

  /// Bytes from beyond the cache, for one instance.
  double trafficOf(const Statement &statement, llvm::ArrayRef<Sweep> sweeps) {
    std::vector<const Access *> streams;
    for (const Access &access : statement.accesses)
      if (model.arrays[access.array].kind != Array::Kind::Scalar &&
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
    while (loops < sweeps.size() && footprint(loops) <= cacheBytes)
      instances *= sweeps[loops++].trips;
    // So does a loop of the plan, if all of the phase fits.
    const double pieces = sizes.instancesOf(statement, phase.depth) / instances;
    const bool staysCached = phase.depth > 0 && pieces * footprint(loops) <= cores * cacheBytes;
    const bool sharesStrips =
        llvm::any_of(phase.axes, [](const Axis &axis) { return axis.strip > 1; });
    if (loops + (sharesStrips ? 0 : 1) >= sweeps.size())
      std::erase_if(streams, [&](const Access *access) {
        return footprintOf(*access, sweeps) > lineBytes * mostStreams &&
               llvm::count(access->strides, 0) == 0 &&
               !fetched.emplace(sharesStrips ? nullptr : path.front(), access->array).second;
      });
    return footprint(loops) / instances * (staysCached ? 0.25 : 1);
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
    const std::vector<Sweep> sweeps = sweepsOf(id);
    double cycles = parcc::cyclesOf(statement);
    // Compilers unroll the shortest loops whole, and vectorize the next.
    const auto innermost =
        llvm::find_if(sweeps, [](const Sweep &sweep) { return sweep.trips > 5; });
    if (innermost != sweeps.end()) {
      const bool isInnermost = innermost->tree == path[path.size() - 2];
      const bool waits =
          isInnermost && innermost->tree->carriesValue && !isSharedAroundLoops(*innermost->tree);
      if (waits)
        cycles = std::max(
            cycles * (llvm::any_of(statement.accesses,
                                   [](const Access &access) { return isFloat(access.type); })
                          ? 2.5
                          : 1.5),
            recurrenceCycles);
      else if (canVectorize(statement))
        cycles /= vectorGain;
      for (const Access &access : statement.accesses) {
        const std::optional<std::int64_t> stride = strideAlong(access, innermost->direction);
        // A walk down a column needs a line, and often a page, for each element.
        cycles += !stride                                            ? 0.75
                  : *stride >= 512 && innermost->trips > mostStreams ? 4
                  : *stride > sizeOf(access.type)                    ? 0.5
                                                                     : 0;
      }
      cycles += loopStartCycles / innermost->trips;
    }
    return sizes.instancesOf(statement, phase.depth) *
           (cycles + trafficOf(statement, sweeps) / bytesPerCycle);
  }
};

/// The register tiles, the packing of each operand, and the moving of the targets.
double cyclesOf(const Model &model, const Sizes &sizes, const Phase &phase,
                const Contraction &contraction) {
  constexpr double perUpdate = 0.1, tileRows = 12, tileColumns = 16, mostReuse = 256;
  const Statement &statement = model.statements[contraction.statement];
  const double rows = sizes.tripsOf(statement.loops[contraction.row]),
               columns = sizes.tripsOf(statement.loops[contraction.column]);
  double depth = 1;
  for (const unsigned loop : contraction.depth)
    depth *= sizes.tripsOf(statement.loops[loop]);
  if (rows * columns * depth < leastUpdatesToPack)
    return std::numeric_limits<double>::infinity();
  const auto written =
      llvm::find_if(statement.accesses, [](const Access &access) { return access.isWrite; });
  const bool isScattered =
      std::abs(written->strides[contraction.column].value_or(INT64_MAX)) > sizeOf(written->type);
  const double padding = std::max(tileRows / rows, 1.0) * std::max(tileColumns / columns, 1.0);
  return sizes.instancesOf(statement, phase.depth) *
         (padding * (perUpdate + (isScattered ? 8 : 1) / std::min(depth, mostReuse)) +
          2 / std::min(rows, mostReuse) + 2 / std::min(columns, mostReuse));
}

/// The bounds of an axis are variables, so a compiler can no longer unroll a short loop whole.
bool hidesShortLoop(const Model &model, const Sizes &sizes, const Phase &phase) {
  constexpr double longestUnrolled = 16;
  const auto isShort = [&](const Axis &axis) {
    return sizes.extentOf(model, axis.hyperplane, phase.depth) <= longestUnrolled;
  };
  return phase.kind == Phase::Kind::Forall && !phase.contracted && !isShort(phase.axes.front()) &&
         llvm::any_of(phase.axes,
                      [&](const Axis &axis) { return axis.strip != 1 && isShort(axis); });
}

} // namespace

double costOnThreads(const Model &model, const Sizes &sizes, const Phase &phase) {
  double cycles = Estimator(model, sizes, phase).cyclesOf(phase.body);
  if (phase.contracted) {
    // The ordinary body still runs near the violated dependences, and breaks ties.
    cycles *= phase.contracted->violations.empty() ? 0.01 : 0.07;
    for (const ScheduleTree &tree : phase.contracted->body) {
      const Contraction *contraction = contractionOf(*phase.contracted, tree);
      cycles += contraction ? cyclesOf(model, sizes, phase, *contraction)
                            : Estimator(model, sizes, phase).cyclesOf({tree});
    }
    // Its operands are packed again for each tile of accumulators.
    cycles *= phase.expanded.empty() ? 1 : 1.2;
  }
  if (phase.kind == Phase::Kind::Single)
    return cycles;
  if (hidesShortLoop(model, sizes, phase))
    cycles *= 2;
  double pieces = 1;
  for (const Axis &axis : llvm::ArrayRef(phase.axes).take_front(phase.sharedAxes))
    pieces *= sizes.extentOf(model, axis.hyperplane, phase.depth);
  for (const Relaxation &relaxation : phase.relaxations) {
    const Array &array = model.arrays[relaxation.array];
    if (relaxation.kind == Relaxation::Kind::Scan)
      cycles *= 1.5;
    // A copy of a matrix for each worker is a last resort.
    else if (phase.kind == Phase::Kind::Forall && array.kind == Array::Kind::Memory &&
             relaxation.kind != Relaxation::Kind::Compaction)
      cycles *= array.sizes.empty() ? 1.08 : 2.5;
  }
  const double efficiency = phase.kind == Phase::Kind::Forall ? 1 : pipelineEfficiency;
  return (cycles / (std::min(cores, pieces) * efficiency)) + barrierCycles;
}

} // namespace parcc
