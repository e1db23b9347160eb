#include "Kernels.h"
#include "../Contractions.h"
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
  const auto residentBlocks = [&](const ContractionKernel &tiling) {
    return occupancyOf(multiprocessorOf(problem.settings.cudaArch),
                       resourcesOf(tiling, std::max<std::int64_t>(std::ssize(phase.expanded), 1)))
        .blocks;
  };
  if (residentBlocks(kernel) < wantedBlocks)
    kernel.each = 4;
  kernel.residentBlocks = std::min(residentBlocks(kernel), wantedBlocks);
  for (ContractionKernel smaller = kernel;
       smaller.each > 1 && residentBlocks(smaller) >= kernel.residentBlocks; smaller.each /= 2)
    kernel.leastEach = smaller.each;
  return kernel.residentBlocks > 0 ? std::optional(kernel) : std::nullopt;
}

/// How many more accesses coalesce across the innermost loops than across the grid's x.
int coalescedByWarps(const Problem &problem, const Phase &phase) {
  int gain = 0;
  for (const StatementId id : phase.statements) {
    const Statement &statement = problem.model.statements[id];
    const bool isDeep = statement.loops.size() > phase.depth + phase.axes.size();
    const double trips = isDeep ? problem.sizes.tripsOf(statement.loops.back()) : 0;
    // A pivot that was split off is one statement more between the loops.
    if (trips == 1)
      continue;
    if (isDeep && trips < double(problem.machine.gpu.leastWarpTrips))
      return 0;
    for (const Access &access : statement.accesses) {
      std::int64_t alongX = 0;
      for (unsigned loop = phase.depth; loop < statement.loops.size(); ++loop)
        alongX += poly::coefficient(phase.axes.front().hyperplane.values.at(id), loop) *
                  access.strides[loop].value_or(INT32_MAX);
      const auto hasGaps = [&](std::int64_t stride) {
        return std::abs(stride) > sizeOf(access.type) ? 1 : 0;
      };
      // What stays the same in the innermost loop stays in a register or in the cache.
      if (isDeep && access.strides.back() != 0)
        gain += hasGaps(alongX) - hasGaps(access.strides.back().value_or(INT32_MAX));
      else if (!isDeep && hasLoop(statement.body) && !access.isAffine)
        ++gain; // as in the rows of a sparse matrix
    }
  }
  return gain;
}

WarpKernel planWarps(const Model &model, const Phase &phase) {
  WarpKernel kernel;
  for (const StatementId id : phase.statements) {
    const Statement &statement = model.statements[id];
    if (hasLoop(statement.body))
      kernel.sharesDataLoop = true;
    else if (statement.loops.size() > phase.depth + phase.axes.size() &&
             !llvm::is_contained(kernel.loops, statement.loops.back()))
      kernel.loops.push_back(statement.loops.back());
  }
  return kernel;
}

/// Whether the statements use the array's pointer only to index its elements.
bool isOnlyIndexed(const Model &model, const Phase &phase, const Array &array) {
  if (!array.pointer || !array.pointer->pointee || array.rows)
    return false;
  const std::int64_t size = sizeOf(*array.pointer->pointee);
  int otherUses = 0;
  const auto discount = [&](const Expr &element) {
    const Expr &address = element[0];
    const Expr &base = address.is(Op::Offset) && address.scale() == size ? address[0] : address;
    otherUses -= base.var() == array.pointer && sizeOf(element.type()) == size;
  };
  const Block bodies = bodiesOf(model, phase.statements);
  forEachExpr(bodies, [&](const Expr &expr) {
    otherUses += expr.var() == array.pointer;
    if (expr.is(Op::Load))
      discount(expr);
  });
  forEachStmt(bodies, [&](const Stmt &stmt) {
    if (stmt.is<Store>())
      discount(targetValueOf(stmt));
  });
  return otherUses == 0;
}

ReductionKernel planReduction(const Problem &problem, const Phase &phase) {
  const Model &model = problem.model;
  ReductionKernel kernel;
  // Vectors depend on the alignment, and so must not decide the shape of a sum.
  bool takesAnyOrder = true;
  for (const Relaxation &relaxation : phase.relaxations) {
    takesAnyOrder &= relaxation.kind != Relaxation::Kind::Scan &&
                     !(relaxation.fold && problem.settings.floatMode != FloatMode::Fast &&
                       rounds(*relaxation.fold, elementTypeOf(model, relaxation.array)));
    if (isOnlyIndexed(model, phase, model.arrays[relaxation.array]))
      kernel.interleaved.push_back(relaxation.array);
  }
  if (takesAnyOrder)
    kernel.vectors = planVectors(problem, phase);
  if (kernel.vectors &&
      llvm::any_of(kernel.vectors->streams, std::mem_fn(&Vectorization::Stream::isStored)))
    kernel.vectors.reset();
  return kernel;
}

} // namespace

Block bodiesOf(const Model &model, const std::vector<StatementId> &statements) {
  Block bodies;
  for (const StatementId id : statements)
    append(bodies, model.statements[id].body);
  return bodies;
}

std::optional<std::vector<LoopIndex>> loopsOfAxes(const Model &model, const Phase &phase,
                                                  StatementId id) {
  std::vector<LoopIndex> loops;
  for (const Axis &axis : phase.axes) {
    const isl::aff &value = axis.hyperplane.values.at(id);
    const std::optional<unsigned> loop = loopOf(model, axis.hyperplane, id, phase.depth);
    if (!loop || !value.ne_set(poly::coordinate(value.space().domain(), *loop)).is_empty())
      return std::nullopt;
    loops.push_back(model.statements[id].loops[*loop]);
  }
  return loops;
}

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

bool suitsWarps(const Problem &problem, const Phase &phase) {
  return phase.kind == Phase::Kind::Forall && !phase.contracted &&
         !hasPartialResults(problem.model, phase) && coalescedByWarps(problem, phase) > 0 &&
         canShareAmongLanes(problem.model, problem.settings, phase);
}

Kernel chooseKernel(const Problem &problem, const Phase &phase) {
  if (phase.kind == Phase::Kind::Single)
    return SerialKernel();
  if (phase.kind == Phase::Kind::Pipeline)
    return planWavefront(problem, phase);
  if (hasPartialResults(problem.model, phase))
    return planReduction(problem, phase);
  if (phase.contracted) {
    const std::optional<ContractionKernel> kernel = planContraction(problem, phase);
    return kernel ? Kernel(*kernel) : MapKernel();
  }
  if (const std::optional<StagedKernel> kernel = planStaging(problem, phase))
    return *kernel;
  if (suitsWarps(problem, phase))
    return planWarps(problem.model, phase);
  return MapKernel{planVectors(problem, phase)};
}

} // namespace parcc
