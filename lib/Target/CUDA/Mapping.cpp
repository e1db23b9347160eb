#include "../Contractions.h"
#include "Kernels.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

namespace parcc {
namespace {

constexpr std::size_t gridDimensions = 3;
/// An access in one more loop counts so many times as much.
constexpr double weightOfLoop = 24;
constexpr std::int64_t wavefrontTile = WavefrontKernel::widestSide;

/// How many of the statement's accesses leave gaps between threads that lie so far apart. A load
/// can be staged, and a store cannot, so that counts twice.
double uncoalescedAlong(const Statement &statement, const NullSpace::Direction &apart) {
  double gaps = 0;
  for (const Access &access : statement.accesses)
    if (strideAlong(access, apart).value_or(INT64_MAX) > sizeOf(access.type))
      gaps += access.isWrite ? 2 : 1;
  return gaps;
}

/// For a thread at each point.
double uncoalescedIn(const Model &model, const Phase &phase, StatementId id) {
  const Statement &statement = model.statements[id];
  NullSpace nullSpace(statement, phase.depth);
  for (const Axis &axis : llvm::drop_begin(phase.axes))
    nullSpace.fix(axis.hyperplane.values.at(id));
  const std::optional<NullSpace::Direction> x =
      nullSpace.fix(phase.axes.front().hyperplane.values.at(id));
  return x ? uncoalescedAlong(statement, *x) : 0;
}

/// The cycles of all lanes of a warp for one instance. They share only the innermost loops.
double cyclesInWarp(const Problem &problem, const Phase &phase, const Statement &statement) {
  const double cycles = cyclesOf(statement, problem.machine);
  if (ir::hasLoop(statement.body))
    return cycles;
  const AffineLoop &loop = problem.model.loops[statement.loops.back()];
  if (statement.loops.size() == phase.depth + phase.axes.size() ||
      llvm::any_of(loop.children, std::mem_fn(&Node::isLoop)))
    return cycles * warpSize;
  NullSpace::Direction innermost(statement.loops.size());
  innermost.back() = 1;
  return cycles + (uncoalescedAlong(statement, innermost) * problem.machine.gpu.uncoalescedCycles);
}

/// One phase for each choice of x. The innermost of the other hyperplanes becomes y, and the rest
/// share z. The one that coalesces best comes first, as the launch hides the difference in the cost
/// of a small phase.
std::vector<Phase> withEachX(const Model &model, const Phase &phase, const Band &parallel) {
  std::vector<Phase> phases;
  for (std::size_t x = parallel.size(); x-- > 0;) {
    phases.push_back(phase);
    std::vector<Axis> &axes = phases.back().axes;
    axes.push_back({parallel[x], 1});
    for (std::size_t other = parallel.size(); other-- > 0;)
      if (other != x)
        axes.push_back({parallel[other], 1});
    phases.back().sharedAxes = axes.size();
  }
  const auto gapsOf = [&](const Phase &each) {
    double gaps = 0;
    for (const StatementId id : each.statements)
      gaps += uncoalescedIn(model, each, id) *
              std::pow(weightOfLoop, model.statements[id].loops.size());
    return gaps;
  };
  if (const auto best = std::ranges::min_element(phases, {}, gapsOf); best != phases.end())
    std::rotate(phases.begin(), best, best + 1);
  return phases;
}

/// A contraction's axes are its columns, its rows, and then its batch.
void addProduct(const Model &model, Phase phase, const Band &parallel, std::size_t row,
                std::size_t column, std::vector<Phase> &phases) {
  phase.axes = {{parallel[column], 1}, {parallel[row], 1}};
  for (std::size_t other = parallel.size(); other-- > 0;)
    if (other != row && other != column)
      phase.axes.push_back({parallel[other], 1});
  phase.sharedAxes = phase.axes.size();
  const auto fits = [&](const Contraction &contraction) {
    return !contraction.guard && contraction.batch.size() + 2 == parallel.size() &&
           loopsOfAxes(model, phase, contraction.statement);
  };
  const ContractionSchedule &contracted = phase.contracted.value();
  if (contracted.contractions.size() != 1 || !contracted.violations.empty() ||
      !fits(contracted.contractions.front()))
    return;
  phase.transforms.push_back(transformOf(model, contracted.contractions.front(),
                                         applied::Contraction::Means::SharedMemory));
  phases.push_back(phase);
}

void forEachPair(std::size_t count,
                 llvm::function_ref<void(std::size_t row, std::size_t column)> visit) {
  for (std::size_t column = count; column-- > 0;)
    for (std::size_t row = count; row-- > 0;)
      if (row != column)
        visit(row, column);
}

std::vector<Phase> mapChain(const Model &model, const Chain &chain) {
  const auto dependsOnOrder = [&](const Relaxation &relaxation) {
    return relaxation.kind != Relaxation::Kind::Reduction &&
           (relaxation.kind != Relaxation::Kind::Private || relaxation.keepsLast);
  };
  if (llvm::none_of(chain.relaxations, dependsOnOrder)) {
    std::vector<Phase> phases = withEachX(model, plainPhase(chain), chain.hyperplanes);
    forEachPair(chain.hyperplanes.size(), [&](std::size_t row, std::size_t column) {
      if (const std::optional<Phase> phase = contractionsOf(model, chain, row, column))
        addProduct(model, *phase, chain.hyperplanes, row, column, phases);
    });
    return phases;
  }
  // The position in the grid must then be the position in the loop.
  Phase phase = plainPhase(chain);
  for (const Hyperplane &hyperplane :
       llvm::reverse(llvm::ArrayRef(chain.hyperplanes).take_front(gridDimensions)))
    phase.axes.push_back({hyperplane, 1});
  phase.sharedAxes = phase.axes.size();
  return {phase};
}

std::vector<Phase> mapBand(const Model &model, const std::vector<StatementId> &statements,
                           unsigned depth, const Edges &edges, const Band &band) {
  Phase phase{Phase::Kind::Forall, depth, statements, sourceForest(model, statements, depth)};
  Band parallel;
  llvm::copy_if(band, std::back_inserter(parallel),
                [&](const Hyperplane &hyperplane) { return isParallel(edges, hyperplane); });
  if (!parallel.empty() || band.size() < 2) {
    std::vector<Phase> phases = withEachX(model, phase, parallel);
    forEachPair(parallel.size(), [&](std::size_t row, std::size_t column) {
      phase.contracted =
          contractionsOf(model, statements, depth, edges, parallel[row], parallel[column]);
      addProduct(model, phase, parallel, row, column, phases);
    });
    return phases;
  }
  // A stencil's step is parallel as it is, and far wider than any of its diagonals.
  if (reverseSkewOf(band[0], band[1], edges))
    return {};
  phase.kind = Phase::Kind::Pipeline;
  phase.sharedAxes = 2;
  phase.axes = {{band[0], wavefrontTile}, {band[1], wavefrontTile}};
  phase.transforms.emplace_back(
      applied::Wavefront{namesOf({band[0], band[1]}), applied::Wavefront::Means::Launches});
  return {phase};
}

double costOf(const Problem &problem, const Phase &phase) {
  const Model &model = problem.model;
  const Sizes &sizes = problem.sizes;
  const GpuCosts &gpu = problem.machine.gpu;
  const bool inWarps = suitsWarps(problem, phase);
  double cycles = 0, threads = inWarps ? warpSize : 1, launches = 1, folding = 0, waiting = 0;
  for (const StatementId id : phase.statements) {
    const Statement &statement = model.statements[id];
    const double gaps = phase.axes.empty() ? 0 : uncoalescedIn(model, phase, id);
    const bool isStaged =
        phase.contracted && phase.contracted->contractions.front().statement == id;
    cycles += sizes.instancesOf(statement, phase.depth) *
              (inWarps    ? cyclesInWarp(problem, phase, statement)
               : isStaged ? gpu.stagedUpdateCycles + gaps * gpu.stagedGapCycles
                          : cyclesOf(statement, problem.machine) + gaps * gpu.uncoalescedCycles);
  }
  if (phase.kind == Phase::Kind::Pipeline) {
    const double rows =
        sizes.extentOf(model, phase.axes[0].hyperplane, phase.depth) / wavefrontTile;
    const double columns =
        sizes.extentOf(model, phase.axes[1].hyperplane, phase.depth) / wavefrontTile;
    launches = rows + columns;
    // A tile takes twice as many steps as it has rows.
    threads = std::max(rows * columns / launches, 1.0) * wavefrontTile / 2;
    waiting = launches * 2 * wavefrontTile * gpu.barrierCycles;
  } else {
    for (const Axis &axis : phase.axes)
      threads *= sizes.extentOf(model, axis.hyperplane, phase.depth);
  }
  for (const Relaxation &relaxation : phase.relaxations)
    if (relaxation.kind != Relaxation::Kind::Private ||
        model.arrays[relaxation.array].kind != Array::Kind::Scalar) {
      launches += 1;
      if (model.arrays[relaxation.array].kind != Array::Kind::Memory)
        continue;
      cycles *= gpu.arrayCopyLoss;
      // Unless updates are atomic, one thread prepares and folds an element of all the copies.
      if (relaxation.fold &&
          (relaxation.fold != Fold::Sum || !isInteger(elementTypeOf(model, relaxation.array))))
        folding += gpu.foldCycles * std::min(threads, gpu.residentThreads);
    }
  return (cycles / std::min(threads, gpu.residentThreads)) + folding + waiting +
         (launches * gpu.launchCycles);
}

class CudaTarget final : public Target {
public:
  std::string_view name() const override { return "a GPU"; }
  bool runsOnHost() const override { return false; }
  bool runsOnCpus() const override { return false; }
  const Target *fallback() const override { return &threadsTarget(); }
  std::optional<Refusal> findObstacle(const Model &model, FloatMode mode) const override {
    return findGpuObstacle(model, mode);
  }
  bool ordersInnerLoops() const override { return false; }
  std::vector<Phase> mapChain(const Model &model, const Chain &chain) const override {
    return parcc::mapChain(model, chain);
  }
  std::vector<Phase> mapBand(const Model &model, const std::vector<StatementId> &statements,
                             unsigned depth, const Edges &edges, const Band &band) const override {
    return parcc::mapBand(model, statements, depth, edges, band);
  }
  double costOf(const Problem &problem, const Phase &phase) const override {
    return parcc::costOf(problem, phase);
  }
  void refine(const Problem &problem, Phase &phase, const Edges &edges) const override {
    phase.kernel = chooseKernel(problem, phase);
    phase.split = planSplitting(problem.model, problem.settings.floatMode, phase, edges);
    if (const auto *wavefront = std::get_if<WavefrontKernel>(&*phase.kernel))
      for (Axis &axis : phase.axes)
        axis.strip = wavefront->side;
  }
  void joinPhases(const Dependences &dependences, Steps &steps) const override {
    joinEpilogues(dependences.model, steps);
  }
};

} // namespace

const Target &cudaTarget() {
  static const CudaTarget target;
  return target;
}

} // namespace parcc
