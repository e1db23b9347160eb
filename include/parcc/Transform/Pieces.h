#pragma once
#include "parcc/Analysis/Model.h"

namespace parcc {

/// Whether bounds on the bytes that the region touches of the array, or of each of its rows, are
/// known before it runs.
bool canListPieces(const Model &model, ArrayId array);
/// Whether those bounds are more than an estimate. A row that the region skips is listed too.
bool hasKnownPieces(const Model &model, ArrayId array);

} // namespace parcc
