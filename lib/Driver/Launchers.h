// Programs that stand before a compiler in its command, as ccache and `env` do.
#pragma once
#include "Flags.h"

namespace parcc::driver {

/// How many of the first words are launchers, their arguments and the compiler.
std::size_t countCompilerWords(const Words &command);

/// Without the launchers that only save time, as by a cache or by other machines.
Words withoutCaches(Words compiler);

/// A word by which a launcher may change the compiler's folder or clear its variables, or nothing.
std::string findLauncherOption(const Words &compiler);

/// Sets the variables that the launchers set, as `CPATH` bears on how parcc reads a file.
void adoptVariables(const Words &compiler);

} // namespace parcc::driver
