// Whether a loop does better with its body kept than with it rewritten.
#pragma once
#include "Keeper.h"
#include "Rewriter.h"
#include "Survey.h"

namespace parcc {

/// A loop with fewer, as one over the sizes of a problem, seldom has even iterations.
constexpr std::int64_t fewTrips = 10;

/// In statements, with those of callees. A body of the first size is kept if rewriting would only
/// share its iterations. One of the second is kept without a try at rewriting it.
constexpr std::size_t longBody = 48, hugeBody = 240;

class BodyChoice {
public:
  BodyChoice(const SourceFile &file, const Settings &settings, Watchdog &watchdog, Keeper &keeper)
      : file(file), settings(settings), watchdog(watchdog), keeper(keeper) {}

  /// Never for a GPU, which needs a rewritten body whatever its size.
  bool canKeep(const Candidate &candidate, std::size_t leastStatements);
  /// Whether the plan is held back by a doubt that a kept body does not have.
  bool isBetterIfKept(const Candidate &candidate, const Rewriting &attempt);
  bool gainsLittleFromRewriting(const Candidate &candidate, const Rewriting &alone);
  /// Whether the rewriter has failed on the loop for want of understanding, and not for a reason
  /// that holds for a kept body too.
  static bool isBeyondRewriting(const Candidate &candidate, const Rewriting &alone,
                                bool isVouchedFor);
  /// Whether a kept body has a way around the dependence that the rewriter has found, and one that
  /// is better than the rewriter's nest, if there is one.
  bool isParallelOnlyIfKept(const Candidate &candidate, const Rewriting &alone);
  /// Whether the kept loop steps through the planes of a declared array. It then has the trips for
  /// all threads, and the loops over one plane need no nests of their own.
  bool isAxisOfGrid(const Candidate &candidate, const ir::KeptBody &kept);

private:
  const SourceFile &file;
  const Settings &settings;
  Watchdog &watchdog;
  Keeper &keeper;
  std::map<const Candidate *, Survey> surveys;

  /// 0 if the rewriter cannot read it.
  std::size_t statementsIn(const Candidate &candidate);
};

} // namespace parcc
