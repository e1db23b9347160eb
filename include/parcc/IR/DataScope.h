// What must be added to the user's functions, so that arrays may stay on a GPU between their nests.
#pragma once
#include "parcc/IR/Site.h"
#include <set>

namespace parcc::ir {

/// Text around bytes `[begin, end)` of a file. Two ranges are equal, disjoint, or one inside the
/// other. Of equal ones, the later is the outer.
struct Guard {
  std::size_t begin = 0, end = 0;
  std::string before, after;
  bool replaces = false; ///< `before` stands in the place of the range
};

/// A function whose code tells the runtime what it touches.
struct DataScope {
  std::string name; ///< unique in the file, and a valid C name
  std::string file;
  std::size_t start = 0; ///< just after the brace that opens its body
  Premises premises = {};
  std::vector<Guard> guards = {};
  /// The ranges of the sites that may leave data on the GPU, or that fetch what they touch.
  std::set<std::pair<std::size_t, std::size_t>> sites = {};
  /// Symbols by which files tell one another that a function has such code.
  std::string mark = {};
  std::set<std::string> calleeMarks = {};
};

} // namespace parcc::ir
