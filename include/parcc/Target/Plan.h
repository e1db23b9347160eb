// Who runs which statement instances, in what order, and where they wait for one another.
#pragma once
#include "parcc/Target/Distribution.h"
#include "parcc/Target/Kernels.h"
#include "parcc/Transform/Contraction.h"
#include "parcc/Transform/Relaxation.h"
#include "parcc/Transform/ReverseSkew.h"
#include "parcc/Transform/Schedule.h"

namespace parcc {

/// A hyperplane whose range is cut up, and handed to the phase's body piece by piece.
struct Axis {
  Hyperplane hyperplane;
  std::int64_t strip = 0; ///< if set, the body gets at most this many values at a time
  std::optional<ReverseSkew> reverseSkew = {};
};

/// Another order for a piece, in which some statements are contractions and run as such.
struct ContractionSchedule {
  ScheduleForest body; ///< a contraction is a tree of its own
  std::vector<Contraction> contractions;
  /// The pairs that it may break. The values of the last axis that hold both ends of one are left
  /// to the ordinary body.
  Edges violations = {};
};
const Contraction *contractionOf(const ContractionSchedule &contracted, const ScheduleTree &tree);

/// An operand whose elements for one strip are first copied side by side.
struct PackedOperand {
  StatementId statement;
  ir::Expr load;
  /// The one loop inside the strip's that its address moves with, by its place in the statement's.
  std::optional<unsigned> inner;
};

/// The cells of a pipeline's tile, as a loop along each anti-diagonal computes them.
struct DiagonalSweep {
  /// How far up or to the left a neighbour may lie.
  static constexpr std::int64_t reach = 3;
  struct Neighbour {
    ir::Var value;
    std::int64_t up, left;
  };
  /// An array of which each cell writes one element.
  struct Table {
    ir::Expr address;
    ir::Var value;
    std::vector<Neighbour> neighbours = {};
  };
  /// What every cell reads, and the tile does not change.
  struct Operand {
    ir::Expr load;
    ir::Var value;
  };
  /// The cells that run `cell`, and whose neighbours do too.
  isl::set interior;
  ir::Block cell = {}; ///< sets the values of the tables from the others
  std::vector<Table> tables = {};
  std::vector<Operand> operands = {};
};

/// Work between two points at which all workers meet.
struct Phase {
  enum class Kind : std::uint8_t {
    Single,   ///< one worker runs it
    Forall,   ///< pieces of the axes run at the same time
    Pipeline, ///< a piece runs after those before it on both of the two axes
    /// The first axis is time, and the other shared ones have reverse skews. For some steps at a
    /// time, all workers start on blocks that narrow from both sides, and then fill the gaps
    /// between them.
    Trapezoids,
  };
  /// Whether equal pieces have equal work, or later ones more.
  enum class Load : std::uint8_t { Even, Uneven, Rising };
  Kind kind;
  unsigned depth; ///< how many loops of the plan are around it
  std::vector<StatementId> statements;
  ScheduleForest body;
  /// On CUDA they are the grid's x and y, and the rest share z.
  std::vector<Axis> axes = {};
  /// So many are shared out. A worker goes through the strips of the others in order.
  unsigned sharedAxes = 0;
  std::optional<ContractionSchedule> contracted = {};
  /// For the dependences that the `relaxedLoops` loops from `depth` on carry.
  Relaxations relaxations = {};
  unsigned relaxedLoops = 0;
  /// Private scalars that have a copy for each point of the strips; only in the contraction
  /// schedule, if any.
  std::vector<ArrayId> expanded = {};
  std::vector<PackedOperand> packed = {};
  std::optional<DiagonalSweep> diagonals = {};
  Load load = Load::Even;
  std::optional<Kernel> kernel = {}; ///< on a GPU
  std::optional<SplitReduction> split = {};
  std::optional<Distribution> distribution = {}; ///< among ranks
  /// If set, the chunks of a reduction are tiles of so many axes, which fit the blocks of ranks.
  unsigned tiledAxes = 0;
  /// The body of the next phase, if one thread of this phase's last kernel runs that too.
  ScheduleForest epilogue = {};
  Transforms transforms = {}; ///< how its order differs from that of the source
};

/// What one instance of a statement takes, as it is written.
struct StatementCost {
  double cycles;
  double perTrip; ///< more, for each trip of its own loops where only the data tells their number
};
/// A phase, or a loop of the source that all workers step through together.
struct Step {
  std::optional<Phase> phase = {};
  LoopIndex loop = 0;
  std::vector<Step> steps = {};
  bool barrierBefore = false; ///< of a phase
};
using Steps = std::vector<Step>;

class Target;

struct Plan {
  const Target *target;
  const Model &model;
  Steps steps;
  double cost;                      ///< in cycles, for typical sizes
  std::vector<StatementCost> costs; ///< of each statement
};

/// In the order of the plan.
std::vector<const Phase *> phasesOf(const Steps &steps);
const Relaxation *relaxationOf(const Phase &phase, ArrayId array);
/// Whether the dependence is one that the phase's relaxations stand in for.
bool isRelaxed(const Phase &phase, const Dependence &dependence);

/// Whether workers have results to merge, or arrays of their own.
bool hasPartialResults(const Model &model, const Phase &phase);
/// Whether the workers' values of some scalar are merged when all have finished.
bool mergesScalars(const Model &model, const Phase &phase);
/// Whether workers fold into copies of an array.
bool reducesArray(const Model &model, const Phase &phase);
/// Whether any phase runs its instances in another order than the source does.
bool isReordered(const Plan &plan);
/// Whether the lanes of a warp can share every innermost loop of the phase.
bool canShareAmongLanes(const Model &model, const Settings &settings, const Phase &phase);

/// How far a plan may depart from the source's order.
enum class Reordering {
  Full,
  SourceLoops,     ///< loops may be shared, split and tiled, but no new ones are sought
  WholeIterations, ///< only the outermost loop is shared, and each iteration keeps its order
};

/// Chooses the cheapest plan by the target's cost model. Refuses unless each outermost loop has
/// parallel work. Down to `sharedDepth`, any parallel plan beats a serial one.
Refusable<Plan> makePlan(const poly::Context &context, const Dependences &dependences,
                         const Target &target, const Settings &settings, Reordering reordering,
                         unsigned sharedDepth = 0);

/// Shows, from the dependences alone, that each is ordered within one worker, crosses a barrier or
/// a wait, or is removed by a valid relaxation. Throws `InternalError` if not.
void verifyPlan(const Dependences &dependences, const Plan &plan, const Settings &settings);

/// Whether the plan orders these further dependences too, without any relaxation.
bool respects(const Plan &plan, const Edges &further);

void print(llvm::raw_ostream &out, const Plan &plan);

} // namespace parcc
