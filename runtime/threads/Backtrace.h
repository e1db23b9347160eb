// The callers of the code that a signal has interrupted.
#pragma once
#include "KernelAction.h"
#include <span>

namespace parcc::runtime {

/// On the thread that will be interrupted, outside any handler. `action` is the handler's own.
void prepareBacktraces(const KernelAction &action);

/// From a handler. Fills in the interrupted address and then those of its callers, as far as that
/// is safe. Returns how many there are.
int takeBacktrace(const ucontext_t &interrupted, std::span<void *> frames);

} // namespace parcc::runtime
