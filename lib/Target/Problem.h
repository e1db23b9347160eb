// What the planner and the targets' cost models share.
#pragma once
#include "parcc/Target/Target.h"

namespace parcc {

/// Sizes are rarely known, so costs are those of a typical problem.
class Sizes {
public:
  Sizes(const Model &model, const Settings &settings);

  double tripsOf(LoopIndex loop) const { return trips[loop]; }
  /// How often the statement runs in one iteration of its `depth` outer loops.
  double instancesOf(const Statement &statement, unsigned depth) const;
  /// How many values the hyperplane takes.
  double extentOf(const Model &model, const Hyperplane &hyperplane, unsigned depth) const;

private:
  std::vector<double> trips;
};

/// A region that is being planned.
struct Problem {
  Problem(const Model &model, const Settings &settings)
      : model(model), settings(settings), machine(settings.machine), sizes(model, settings) {}

  const Model &model;
  const Settings &settings;
  const Machine &machine;
  Sizes sizes;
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

/// The chain's loops as they are, with no axes yet.
Phase plainPhase(const Chain &chain);
applied::Names namesOf(const Band &hyperplanes);
/// Whether the phase regroups a floating-point sum, whose chunks then depend on its work alone.
bool hasRoundedSum(const Model &model, const Phase &phase);
/// Whether the statements may store to what the terms of the sum are computed from.
bool overwritesTerms(const Model &model, const std::vector<StatementId> &statements, ArrayId sum);

/// The bytes that the access moves in one step in a direction; nothing for a gather.
std::optional<std::int64_t> strideAlong(const Access &access,
                                        const NullSpace::Direction &direction);
bool canVectorize(const Statement &statement);
/// For one instance, if nothing is vectorized and no load misses.
double cyclesOf(const Statement &statement, const Machine &machine);
std::vector<StatementCost> statementCostsOf(const Dependences &dependences, const Machine &machine);

} // namespace parcc
