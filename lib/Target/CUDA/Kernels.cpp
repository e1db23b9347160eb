#include "Kernels.h"
#include "../InnerLoops.h"
#include "parcc/Transform/LaneSharing.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// With fewer on a multiprocessor, no block computes while another waits at its barrier.
constexpr std::int64_t wantedBlocks = 2;

/// `results` is the number of values that a thread holds for each of its points.
Resources resourcesOf(const ContractionKernel &kernel, std::int64_t results) {
  const std::int64_t forAddresses = 24 + (8 * kernel.operands);
  const std::int64_t values =
      (results * kernel.each * kernel.each) + (kernel.operands * (kernel.each + kernel.fetches()));
  return {ContractionKernel::threads, forAddresses + (values * ((sizeOf(kernel.type) + 3) / 4)),
          2 * kernel.operands * kernel.bufferSize() * sizeOf(kernel.type)};
}

/// The largest register tile that leaves enough blocks resident; nothing if none fits.
std::optional<ContractionKernel> planContraction(const Problem &problem, const Phase &phase) {
  const Contraction &contraction = phase.contracted.value().contractions.front();
  ContractionKernel kernel{contraction.target.name->type,
                           std::ssize(contraction.left) + std::ssize(contraction.right), 8};
  const auto residentBlocks = [&] {
    return occupancyOf(multiprocessorOf(problem.settings.cudaArch),
                       resourcesOf(kernel, std::max<std::int64_t>(std::ssize(phase.expanded), 1)))
        .blocks;
  };
  if (residentBlocks() < wantedBlocks)
    kernel.each = 4;
  kernel.residentBlocks = std::min(residentBlocks(), wantedBlocks);
  return kernel.residentBlocks > 0 ? std::optional(kernel) : std::nullopt;
}

/// How many more accesses coalesce across the innermost loops than across the grid's x.
int coalescedByWarps(const Problem &problem, const Phase &phase) {
  int gain = 0;
  for (const StatementId id : phase.statements) {
    const Statement &statement = problem.model.statements[id];
    const bool isDeep = statement.loops.size() > phase.depth + phase.axes.size();
    if (isDeep &&
        problem.sizes.tripsOf(statement.loops.back()) < double(problem.machine.gpu.leastWarpTrips))
      return 0;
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
  return gain;
}

} // namespace

bool canShareAmongLanes(const Model &model, const Settings &settings, const Phase &phase) {
  if (hasUncheckedArrays(model))
    return false;
  const Problem problem(model, settings);
  Block whole;
  std::map<const Variable *, Carries> carries;
  std::vector<StatementId> placed;
  forEachInnermost(phase.body, [&](llvm::ArrayRef<const ScheduleTree *> path) {
    const std::vector<MovingLoop> loops = movingLoopsOf(problem, phase, path);
    if (loops.empty() || loops.back().tree != path.back())
      return;
    const For outline = outlineOf(model, loops.back());
    carries[outline.counter.get()] = carriedBy(*path.back());
    whole.push_back(outline);
    llvm::append_range(placed, llvm::make_first_range(loops.back().directions));
  });
  for (const StatementId id : phase.statements)
    if (!llvm::is_contained(placed, id))
      append(whole, model.statements[id].body);
  bool can = true;
  forEachStmt(whole, [&](const Stmt &stmt) {
    const auto *loop = stmt.as<For>();
    const auto known = carries.find(targetOf(stmt).get());
    can &= !stmt.is<Allocate>() && !stmt.is<ir::Loop>() &&
           (!loop || hasLoop(loop->body) ||
            shareAmongLanes(model, settings.floatMode, *loop,
                            known == carries.end() ? Carries::Anything : known->second, whole));
  });
  return can;
}

Kernel chooseKernel(const Problem &problem, const Phase &phase) {
  if (phase.kind == Phase::Kind::Single)
    return SerialKernel();
  if (phase.kind == Phase::Kind::Pipeline)
    return WavefrontKernel();
  if (hasPartialResults(problem.model, phase))
    return ReductionKernel();
  if (phase.contracted) {
    const std::optional<ContractionKernel> kernel = planContraction(problem, phase);
    return kernel ? Kernel(*kernel) : MapKernel();
  }
  if (const std::optional<StagedKernel> kernel = planStaging(problem, phase))
    return *kernel;
  if (coalescedByWarps(problem, phase) > 0 &&
      canShareAmongLanes(problem.model, problem.settings, phase))
    return WarpKernel();
  return MapKernel();
}

} // namespace parcc
