// Passes running values from block to block within one kernel, by decoupled look-back (Merrill and
// Garland, 2016). A block publishes the total of its own tile at once. It then folds the totals of
// the tiles before it, back to the nearest that has published its running value too.
#pragma once
#include "Session.h"

namespace parcc::lowering {

class LookBack {
public:
  LookBack(Session &session, const Partials &partials, std::int64_t threads, const Expr &mostTiles);

  /// The launch that must come before each run of the kernel.
  Stmt reset(const Expr &tiles) const;
  /// Blocks take their tiles in the order in which they start, so none waits for one that cannot
  /// run yet. Appends the code, and returns the number of the tile.
  Expr takeTile(Block &body) const;
  /// Each thread has its part of the tile's total in the `scanned` variables. Appends the code that
  /// finds their running values before the tile.
  std::unordered_map<Var, Var> findCarries(const Expr &tile, Block &body) const;

private:
  Session &session;
  const Partials &partials;
  std::int64_t threads;
  Var ticket, states;
  std::unordered_map<Var, Var> totals, runningValues; ///< of each tile

  Expr emptyOf(const Var &var) const { return partials.startOf(var, boolean(false)); }
  Block foldEarlierTiles(const Expr &tile, const std::unordered_map<Var, Var> &sums,
                         Block &declarations) const;
};

} // namespace parcc::lowering
