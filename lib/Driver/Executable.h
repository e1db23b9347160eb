// `parcc a.c b.c -o program`: one program, built with knowledge of all its files.
#pragma once
#include "Toolchain.h"
#include "parcc/Support/Remarks.h"

namespace parcc::driver {

/// Writes the program and the report, and returns the remarks of all files. Throws `Failure`.
Remarks buildExecutable(const Options &options, const Toolchain &toolchain);

} // namespace parcc::driver
