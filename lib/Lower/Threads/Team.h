// The one fork of a nest.
#pragma once
#include "../Loops.h"
#include "../Partials.h"
#include "AliasSpeculation.h"
#include "parcc/Transform/GuardedLoops.h"

namespace parcc::lowering {

/// The part of a phase that one of several ranks runs.
struct RankShare {
  /// Of the first axes, in the place of all their values.
  std::vector<Range> box = {};
  /// If the phase has partial results: the chunks of all ranks, and this rank's among them.
  Expr chunks = {};
  std::vector<Expr> grid = {};
  std::vector<Range> ownChunks = {};
  const Partials *partials = nullptr;
  Partials::Slots slots = {};
  std::map<ArrayId, Var> copies = {}; ///< of all chunks, for each array that they sum into
  /// The first pass of a scan leaves each chunk's total in its slot. The second finds the value
  /// before the chunk there, and leaves the one after it.
  bool onlyTotals = false;
};

struct Team {
  explicit Team(Lowering &lowering);

  /// Makes a worker of the code. The `Fork` needs the statements of `host` before it.
  Fork outlineWorker(const Block &code);

  /// A part of the scratch. The host computes `bytes`; the workers get the pointer.
  Var reserve(const std::string &name, std::optional<Type> element, const Expr &bytes);
  /// A thread's own memory, which it may use for one piece of any phase. Each name is one buffer.
  Expr workspace(const std::string &name, std::int64_t bytes);
  Stmt barrier() const { return Invoke{"parcc_barrier", {handle}}; }
  /// Tickets count from `tickets`, which a phase moves past those that it used.
  Stmt post(const Expr &ticket) const {
    return Invoke{"parcc_post", {handle, Expr(tickets) + ticket}};
  }
  Stmt await(const Expr &other, const Expr &ticket) const {
    return Invoke{"parcc_await", {handle, other, Expr(tickets) + ticket}};
  }

  Lowering &lowering;
  Block host;     ///< before the fork
  Block prologue; ///< of the worker
  std::optional<AliasSpeculation> speculation;
  std::optional<RankShare> share;
  Expr scratchBytes = i64(0);
  /// For each parallel phase that the host knows it of, how many threads it can keep busy.
  std::vector<Expr> mostUseful;
  std::map<std::pair<std::string, std::int64_t>, Var> workspaces;

  Var threads = makeVar("threads", Type::I64); ///< as many as the host asks for
  Var handle = makeVar("team", Type::Ptr);
  Var rank = makeVar("rank", Type::I64), size = makeVar("size", Type::I64);
  Var tickets = makeVar("tickets", Type::I64);
  /// The fewest trips for which a loop sums in lanes; `INT64_MAX` if sums keep the serial order.
  Var lanesFrom = makeVar("lanes_from", Type::I64);
};

/// For `Team::lanesFrom`, once all phases have been lowered.
Expr lanesFromOf(const Lowering &lowering, const Plan &plan);
/// Only the assignments whose variables the code needs, and then the code.
Block withNeeded(const Block &assignments, Block code);

Block lowerPhase(Team &team, const Phase &phase);
Block lowerForall(Team &team, const Phase &phase);
/// What the ranks need to know of a parallel loop with partial results, before any runs it.
struct Chunking {
  Block setup;
  Expr chunks;               ///< `least`, unless the results depend on it, or copies cost too much
  std::vector<Expr> grid;    ///< the chunks along each axis; they are numbered row by row
  std::vector<Range> ranges; ///< of the axes
  /// Sets the windows to each piece of a box of that grid, and runs the code.
  std::function<Block(const std::vector<Range> &box, const Block &code)> forEachPiece;
  std::vector<Window> windows;
  const Partials *partials;
  std::vector<Copied> copied;
};
Chunking chunkingOf(Team &team, const Phase &phase, const Expr &least);
Block lowerPipeline(Team &team, const Phase &phase);
Block lowerTrapezoids(Team &team, const Phase &phase);

/// The phase's instances within a window of each axis, which it cuts into the axis's strips.
Block writePiece(Team &team, const Phase &phase, const std::vector<Window> &windows,
                 Loops::BodyOf bodyOf, const std::vector<Limit> &further = {},
                 const Peaks &peaks = {});
/// `code` as a function, for a phase without partial results.
Invoke outlineTile(Team &team, const Phase &phase, const Block &code,
                   const Substitution &arguments = {});

/// The contraction's instances within the windows, by packed panels and register tiles. `place`
/// says where a statement's scalars are kept.
Block multiply(Team &team, const Phase &phase, const Contraction &contraction,
               const std::vector<Window> &windows, llvm::function_ref<Block(const Block &)> place);

/// A tile of a phase with a `DiagonalSweep`. `writePlain` gives the code for any other part of it.
Block sweepDiagonals(Team &team, const Phase &phase, const std::vector<Window> &tile,
                     llvm::function_ref<Block(const std::vector<Window> &)> writePlain);

/// Nothing if isl has already taken the tests out.
std::optional<Block> peelBorders(const Model &model, const Phase &phase, const ScheduleTree &tree,
                                 const For &loop);
Block screenSelection(const For &loop, const GuardedBody &guarded);
Block compactWithoutBranch(const For &loop, const Filter &filter);

/// Both take a loop that holds only an innermost one, and give nothing if isl has written that in
/// another form than the plan's.
std::optional<Block> unrollAndJam(const For &outer, std::int64_t factor);
/// Asks for the rows that a walk down the narrow `strip` of a matrix is about to reach.
std::optional<For> prefetchColumns(const For &outer, const Window &strip, std::int64_t distance);

/// Gives each floating-point sum of the loop several accumulators. It raises a sum's peak to that
/// of its lanes.
std::optional<Block> sumInLanes(Team &team, const For &loop, const Peaks &peaks);

} // namespace parcc::lowering
