#pragma once
#include "Code.h"
#include "parcc/IR/Program.h"

namespace parcc::emit {

/// How the sites of a file reach the entries of its nests.
struct Linkage {
  /// Empty where the entries are static. Otherwise it sets their names apart from other files'.
  std::string suffix;

  std::string entryName(const ir::Program &program) const;
};

/// The nest's record and all its functions.
Lines define(const ir::Program &program, const Dialect &dialect, const Linkage &linkage);
/// The function that a site calls last. It always stands in the user's own file.
Lines defineVerifier(const ir::Program &program);
std::string verifierName(const ir::Program &program);
/// The prototype of an entry that another file defines.
Lines declareEntry(const ir::Program &program, const Dialect &dialect, const Linkage &linkage);

} // namespace parcc::emit
