#pragma once
#include "parcc/Analysis/Model.h"

namespace parcc {

/// Why the device cannot have these rows, behind a table of its own pointers; or empty.
std::string findObstacleToRows(const Model &model, ArrayId rows);

} // namespace parcc
