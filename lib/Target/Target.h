// What the planner asks of a target.
#pragma once
#include "parcc/Target/Plan.h"

namespace parcc {

/// Sizes are rarely known, so costs are those of a typical problem.
class Sizes {
public:
  explicit Sizes(const Model &model);
  double tripsOf(LoopIndex loop) const { return trips[loop]; }
  /// How often the statement runs in one iteration of its `depth` outer loops.
  double instancesOf(const Statement &statement, unsigned depth) const;
  /// How many values the hyperplane takes.
  double extentOf(const Model &model, const Hyperplane &hyperplane, unsigned depth) const;

private:
  std::vector<double> trips;
};

/// Perfectly nested loops that are all parallel, outermost first.
struct Chain {
  std::vector<StatementId> statements;
  unsigned depth;
  Band hyperplanes;
  Relaxations relaxations;
  ScheduleForest inner = {}; ///< the best order within one iteration
  Edges edges = {};          ///< that the relaxations leave
  /// Those of sums that cannot be taken again, should their terms pile up in another order.
  Edges keptInOrder = {};
};

/// Offers the phases that a target can make of parallel loops, and says what each costs in cycles.
struct Target {
  std::vector<Phase> (*mapChain)(const Model &model, const Chain &chain);
  std::vector<Phase> (*mapBand)(const Model &model, const std::vector<StatementId> &statements,
                                unsigned depth, const Edges &edges, const Band &band);
  double (*costOf)(const Model &model, const Sizes &sizes, const Phase &phase);
  /// Whether the order of the loops within one worker matters, for its caches and vectors.
  bool ordersInnerLoops;
};
Target threadsTarget();
Target cudaTarget();

/// The chain's loops as they are, with no axes yet.
Phase plainPhase(const Chain &chain);
/// As in "i, j".
std::string namesOf(const Band &hyperplanes);
/// The bytes that the access moves in one step in a direction; nothing for a gather.
std::optional<std::int64_t> strideAlong(const Access &access,
                                        const NullSpace::Direction &direction);
bool canVectorize(const Statement &statement);
/// For one instance, if nothing is vectorized and no load misses.
double cyclesOf(const Statement &statement);
std::vector<StatementCost> statementCostsOf(const Dependences &dependences);

} // namespace parcc
