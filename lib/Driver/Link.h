// A link under `--wrap`, at which parcc sees the whole program.
#pragma once
#include "Options.h"

namespace parcc::driver {

/// Whether an object or a library among the flags has a record that speaks of loops.
bool linksLoops(llvm::ArrayRef<Flag> flags);

/// Links as the words ask, and returns the status of that. If files gain from knowledge of the
/// others, it then links once more, with new objects in their place.
int linkWholeProgram(const Words &words, const Options &options);

/// For a program that is built with the knowledge of each file alone.
std::string separateFilesWarning(const std::string &cause);

} // namespace parcc::driver
