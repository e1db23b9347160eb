#include "../Work.h"
#include "Filling.h"
#include "Session.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// About how many values the axis takes: the trips of the longest loop that it moves with.
Expr lengthOf(const Lowering &lowering, const Phase &phase, const Axis &axis) {
  Expr length = i64(1);
  for (const StatementId id : phase.statements)
    for (const auto &[level, loop] : llvm::enumerate(lowering.model.statements[id].loops))
      if (level >= phase.depth && poly::coefficient(axis.hyperplane.values.at(id), level) != 0)
        if (const Expr trips = tripsOf(lowering, loop, 0); !contains(length, trips))
          length = max(length, trips);
  return length;
}

struct Estimator {
  const Lowering &lowering;
  const Phase &phase;
  std::vector<Expr> counts; ///< of the axes

  Expr points() const { return cappedProduct(counts); }

  Parallelism operator()(const SerialKernel &kernel) const {
    return {real(kernel.follows.empty() ? 1 : 0), real(1)};
  }
  Parallelism operator()(const MapKernel &) const { return {real(1), real(points())}; }
  Parallelism operator()(const StagedKernel &) const { return {real(1), real(points())}; }
  Parallelism operator()(const ReductionKernel &) const {
    return {real(double(launchesWithPartials(lowering, phase))), real(points())};
  }
  Parallelism operator()(const WarpKernel &kernel) const {
    return {real(1), real(points() * lanesFor(lowering, kernel, points(), 0))};
  }
  Parallelism operator()(const ContractionKernel &kernel) const {
    const Expr each =
        select(isLarge(lowering, phase, 0), registerTileFor(lowering, kernel, counts), i64(1));
    return {real(1), real(points()) / real(each * each)};
  }
  Parallelism operator()(const WavefrontKernel &kernel) const {
    const Expr side = i64(kernel.side);
    const Expr diagonals = real(ceilDiv(counts[0], side) + ceilDiv(counts[1], side) - i64(1));
    const Expr steps = real(min(counts[0], side) + min(counts[1], side) - i64(1));
    return {diagonals, real(counts[0]) * real(counts[1]) / (diagonals * steps)};
  }
};

} // namespace

Parallelism parallelismOf(const Lowering &lowering, const Phase &phase) {
  Estimator estimator{lowering, phase, {}};
  for (const Axis &axis : phase.axes)
    estimator.counts.push_back(lengthOf(lowering, phase, axis));
  const Parallelism whole = std::visit(estimator, phase.kernel.value());
  if (!phase.split)
    return whole;
  const auto [slices, pays] = slicingFor(lowering, phase, estimator.points(), 0);
  return {select(pays, real(2), whole.launches),
          select(pays, real(estimator.points() * slices), whole.threads)};
}

} // namespace parcc::lowering
