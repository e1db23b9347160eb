// What a quick look at a loop shows, before any analysis of its dependences.
#pragma once
#include "parcc/IR/Region.h"

namespace parcc {

struct Survey {
  std::size_t statements = 0; ///< with those of callees
  /// Its counter is the first subscript of an array such as `double u[][64][64]`.
  bool stepsThroughPlanes = false;
};

Survey surveyOf(const ir::Region &region);

} // namespace parcc
