#include "../Work.h"
#include "Session.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

Expr real(double value) { return realConstant(Type::F64, value); }

/// About how many values the axis takes: the trips of the longest loop that it moves with.
Expr lengthOf(const Lowering &lowering, const Phase &phase, const Axis &axis) {
  Expr length = i64(1);
  for (const StatementId id : phase.statements)
    for (const auto &[depth, loop] : llvm::enumerate(lowering.model.statements[id].loops))
      if (depth >= phase.depth && poly::coefficient(axis.hyperplane.values.at(id), depth) != 0)
        if (const Expr trips = tripsOf(lowering, loop, 0); !contains(length, trips))
          length = max(length, trips);
  return cast(Type::F64, length);
}

} // namespace

Parallelism parallelismOf(const Lowering &lowering, const Phase &phase) {
  Expr points = real(1), diagonals = real(0);
  for (const Axis &axis : phase.axes) {
    const Expr pieces = lengthOf(lowering, phase, axis) / real(double(std::max(axis.strip, 1L)));
    points = points * pieces;
    diagonals = diagonals + pieces;
  }
  const Kernel &kernel = phase.kernel.value();
  if (std::holds_alternative<WavefrontKernel>(kernel))
    return {diagonals, points / diagonals};
  if (std::holds_alternative<WarpKernel>(kernel))
    return {real(1), points * real(warpSize)};
  return {real(std::holds_alternative<ReductionKernel>(kernel) ? 2 : 1), points};
}

} // namespace parcc::lowering
