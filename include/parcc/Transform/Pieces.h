#pragma once
#include "parcc/Analysis/Model.h"

namespace parcc {

/// Whether bounds on the bytes that the region touches of the array, or of each of its rows, are
/// known before it runs.
bool canListPieces(const Model &model, ArrayId array);
/// Whether those bounds are more than an estimate. A row that the region skips is listed too.
bool hasKnownPieces(const Model &model, ArrayId array);
/// The bytes that the region may touch of the row whose pointer lies at `entry` bytes into the
/// table. Nothing if all rows are alike, or if that is not known.
std::optional<Span> spanOfRow(const Model &model, ArrayId array, const ir::Var &entry);

/// Why the rows of a table cannot be copied to other addresses; empty if they can.
std::string findObstacleToRows(const Model &model, ArrayId rows);

} // namespace parcc
