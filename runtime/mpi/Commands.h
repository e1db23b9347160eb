// What rank 0 has all ranks do. It broadcasts each command, and then carries it out like the
// others.
#pragma once
#include "Arrays.h"
#include "parcc/ranks.h"
#include <optional>

namespace parcc::runtime::mpi {

/// All ranks call it before MPI loads libraries of its own. Returns a hash of the program's code.
unsigned long listModules();
/// Nothing if its library was loaded later, and so only on rank 0.
std::optional<long> numberOfCode(parcc_callback function);

/// Each rank other than 0 carries out commands until the last.
void serve();

/// On rank 0. The other ranks learn of it with the next command.
void commandDiscard(const ByteSet &bytes);
void commandFetch(const ByteSet &bytes);
void commandRun(parcc_nest &nest, parcc_callback body, std::span<char> arguments,
                std::span<char> scalars, const Arrays &arrays);
/// Raises the floating-point flags that other ranks have raised.
void commandCollectFlags();
/// Puts the ranks' counts in the profile, and lets them end.
void commandStop();

} // namespace parcc::runtime::mpi
