// The innermost part of a contraction: a tile of targets in vector registers.
#pragma once
#include "../Lowering.h"

namespace parcc::lowering {

/// The compiler of the generated code knows them. Rows divide 12, and columns 128 bytes.
Expr tileRows();
Expr tileColumns(Type element);

/// A left panel holds, for each step, `tileRows` values of each left operand and then of the guard;
/// a right panel `tileColumns` values of each right operand.
std::int64_t leftSlotsOf(const Contraction &contraction);

struct Panels {
  Expr steps, left, right;
  Expr tile; ///< the targets, row after row
};
/// Outlines the update of a tile, and calls it.
Stmt updateTile(Lowering &lowering, const Contraction &contraction, const Panels &panels);

} // namespace parcc::lowering
