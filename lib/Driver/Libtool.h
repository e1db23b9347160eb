// libtool links a shared library with the compiler that it was configured for, whichever one make
// names later. That link gets no runtime from parcc, so each object must bring its own.
#pragma once
#include "Command.h"

namespace parcc::driver {

/// Whether the call compiles for such a library, under a libtool that does not know of parcc.
bool isLinkedWithoutParcc(const Command &command);

/// Adds to the object what it needs of the archive `runtime`, with weak symbols. Throws `Failure`.
void embedRuntime(const std::string &object, const Words &compiler, const std::string &runtime);

} // namespace parcc::driver
