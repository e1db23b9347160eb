// The code that every rank runs for the phases of a nest.
#pragma once
#include "Footprints.h"

namespace parcc::lowering {

struct Ranks {
  explicit Ranks(Lowering &lowering) : lowering(lowering) {}

  /// Sets the pointers of the arrays that the code uses to this rank's, before the code.
  Block withPointers(const Block &code) const;

  Lowering &lowering;
  Var lanesFrom = makeVar("lanes_from", Type::I64);
  std::set<ArrayId> overread, overwritten; ///< in any phase; see `Footprint`
  /// The copies of each array that a phase sums into follow the model's arrays. Rank 0 computes
  /// their sizes after `sizing`.
  std::vector<Expr> bytesOfCopies;
  Block sizing;
};

Block lowerOnRanks(Ranks &ranks, const Phase &phase);

/// For the report.
applied::RankSharing describeSharing(const Model &model, const Phase &phase,
                                     const std::set<ArrayId> &inspected);

} // namespace parcc::lowering
