// A loop that rotates buffers is unrolled by their period. Reports speak of the loop as written.
#include "Relaxations.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {

std::int64_t unrolledCopyOf(const Model &model, const AffineLoop &loop, const AccessId &access) {
  const Access &own = accessAt(model, access);
  const auto isCopy = [&](const Access &other) {
    return other.where.place == own.where.place && other.isWrite == own.isWrite;
  };
  std::int64_t earlier = 0, all = 0;
  for (const StatementId id : loop.statements) {
    const auto &accesses = model.statements[id].accesses;
    all += llvm::count_if(accesses, isCopy);
    if (id <= access.statement)
      earlier +=
          std::count_if(accesses.data(),
                        id == access.statement ? &own : accesses.data() + accesses.size(), isCopy);
  }
  return earlier * loop.source.period / all;
}

DistanceVector distancesAsWritten(const Model &model, const Dependence &dependence) {
  using Sign = Distance::Sign;
  DistanceVector distances = distancesOf(model, dependence);
  for (auto [distance, index] :
       llvm::zip(distances, model.statements[dependence.source.statement].loops)) {
    const AffineLoop &loop = model.loops[index];
    if (loop.source.period == 1)
      continue;
    const std::int64_t copies = unrolledCopyOf(model, loop, dependence.sink) -
                                unrolledCopyOf(model, loop, dependence.source);
    if (distance.sign == Sign::Constant)
      distance.value = distance.value * loop.source.period + copies;
    else if ((distance.sign == Sign::NonNegative && copies < 0) ||
             (distance.sign == Sign::NonPositive && copies > 0))
      distance.sign = Sign::Any;
  }
  return distances;
}

} // namespace parcc
