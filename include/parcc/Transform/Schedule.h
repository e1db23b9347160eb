// Orders of statement instances, and the dependences that they have left to respect.
#pragma once
#include "parcc/Analysis/Dependences.h"

namespace parcc {

/// The value of a loop for each statement in it: { S[i] -> [value] }.
struct Hyperplane {
  std::string name;
  std::map<StatementId, isl::aff> values;
};

/// A statement, or a loop around a sequence of trees.
struct ScheduleTree {
  std::optional<StatementId> statement = {};
  Hyperplane hyperplane = {};
  std::int64_t tile = 0; ///< if set, the loop counts tiles of so many values of the hyperplane
  std::vector<ScheduleTree> children = {};

  // Of loops that hold only statements:
  bool carriesMemory = true; ///< some iteration depends on another through memory
  bool mayRegroup = false;   ///< it does so only in updates, which may take any order
  bool carriesValue = true;  ///< an iteration must wait for the result of another
  enum class Strategy : std::uint8_t {
    Plain,
    VectorAccumulators,
    Screening,
    BranchlessCompaction,
    ScalarRows
  };
  Strategy strategy = Strategy::Plain;
  bool hidesStrides = false; ///< from a compiler that vectorizes only some constant ones
  // Of loops that hold only statements and short loops:
  bool peelsBorders = false;
  // Of loops that hold only an innermost one:
  std::int64_t unrollAndJam = 0;     ///< the factor, if any
  std::int64_t prefetchDistance = 0; ///< in iterations
};
using ScheduleForest = std::vector<ScheduleTree>;

/// What the tree's loop counts, for a statement: the hyperplane, or the number of its tile.
isl::aff counterOf(const ScheduleTree &tree, StatementId statement);
std::vector<StatementId> statementsOf(const ScheduleForest &forest);

Hyperplane hyperplaneOf(const Model &model, LoopIndex loop,
                        const std::vector<StatementId> &statements);
/// The statements under their own loops, from `depth` inwards.
ScheduleForest sourceForest(const Model &model, const std::vector<StatementId> &statements,
                            unsigned depth);

/// The statement's instances in one iteration of its `depth` outer loops, which are parameters.
isl::set instancesAt(const Model &model, StatementId statement, unsigned depth);
/// Some of what is known of the parameters in such an iteration; convex.
isl::set contextAt(const Model &model, StatementId statement, unsigned depth);
/// The first and the last value of the loop's dimension, in the outer ones.
poly::Bounds boundsOf(const AffineLoop &loop);

/// Dependences, cut down to the pairs that the loops so far leave unordered.
using Edges = std::vector<Dependence>;

/// Those between two of the statements, that no loop outside `depth` carries.
Edges edgesAmong(const Edges &edges, const std::vector<StatementId> &statements,
                 unsigned depth = 0);
/// The pairs whose ends are in that order in the hyperplane.
Edges edgesWhere(const Edges &edges, const Hyperplane &hyperplane, poly::Order order);
Edges edgesWhere(const Edges &edges, const ScheduleTree &loop, poly::Order order);
/// Whether the ends of every pair have one value of the hyperplane.
bool isParallel(const Edges &edges, const Hyperplane &hyperplane);
/// The smallest groups that can run one after another, in such an order.
std::vector<std::vector<StatementId>> componentsOf(const std::vector<StatementId> &statements,
                                                   const Edges &edges);

/// Whether the order runs the source of every edge before its sink.
bool respects(const ScheduleForest &forest, const Edges &edges);

/// The innermost loop under the tree, if that is all that it holds; else null.
const ScheduleTree *innermostUnder(const ScheduleTree &outer);
/// Whether the copies of `inner` from several iterations of a loop around it may be fused, and stay
/// independent. `edges` are those within one run of the outer loop.
bool canUnrollAndJam(const Model &model, const ScheduleTree &inner, const Edges &edges);

/// Loops that may be nested in any order and tiled: no edge goes backwards in any of them.
using Band = std::vector<Hyperplane>;
/// The outermost band of isl's schedule; empty if that does not start with one.
Band findBand(const Model &model, const std::vector<StatementId> &statements, unsigned depth,
              const Edges &edges);

/// The hyperplanes in the given order, with the last one distributed as far as the edges allow,
/// around the source order of what they leave open.
ScheduleForest nest(const Model &model, const std::vector<StatementId> &statements, unsigned depth,
                    const Edges &edges, const Band &order);

/// Wraps each run of statements in the loops.
ScheduleForest sinkInto(const ScheduleForest &forest, const Band &loops);

/// Follows the directions in which a statement's instances can still move under some loops.
class NullSpace {
public:
  using Direction = std::vector<std::int64_t>;
  NullSpace(const Statement &statement, unsigned depth);
  /// Returns the direction in which a loop over `value` moves; nothing if it has one iteration.
  std::optional<Direction> fix(const isl::aff &value);
  bool isFixed() const { return basis.empty(); }
  static std::int64_t change(const isl::aff &value, const Direction &direction);

private:
  std::vector<Direction> basis;
};

} // namespace parcc
