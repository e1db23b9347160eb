#pragma once
#include "Lowering.h"

namespace parcc::lowering {

/// Code that leaves for the original loop unless the model's assumptions hold and no areas overlap,
/// and all that the plans read ahead is readable.
Block writeChecks(Lowering &lowering, const AliasChecks &checks, llvm::ArrayRef<Plan> plans);

/// Whether `test` holds for a load that `expr` makes. It evaluates only what `expr` would, and no
/// load for which the test holds.
Expr holdsForSomeLoad(const Expr &expr, llvm::function_ref<Expr(const Expr &load)> test);

/// The numbers of the entries that lie within bytes `[low, high)` of a table of rows.
std::pair<Expr, Expr> entriesWithin(const RowTable &rows, const Expr &low, const Expr &high);
/// Where the table keeps the pointer of that row.
Expr entryAt(const RowTable &rows, const Expr &table, const Expr &number);

/// Bytes `[low, high)` from `base`. For a row, `entry` is where its table keeps `base`.
struct Piece {
  Expr base, low, high;
  Expr entry = {};
  std::optional<Span::Rows> rows = {};
};
/// Runs the code for the footprint of an array in memory, or for that of each row.
Block forEachPiece(const Model &model, ArrayId array,
                   llvm::function_ref<Block(const Piece &)> code);

} // namespace parcc::lowering
