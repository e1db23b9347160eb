#pragma once
#include "parcc/Emit/Emit.h"

namespace parcc::emit {

/// The tests of their premises, and the marks by which files tell one another of them.
std::string declareScopes(const File &file);

/// All that stands in the user's text of one file, from the innermost to the outermost.
std::vector<ir::Guard> guardsIn(const File &file, const std::string &path);
bool isInScope(const File &file, const ir::Site &site);

} // namespace parcc::emit
