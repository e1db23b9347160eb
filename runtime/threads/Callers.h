// A process ends with its last thread, so the pool's threads must not outlive the program's own.
#pragma once

namespace parcc::runtime {

/// Counts this thread among those that may use the pool, until it ends. The last of them to end
/// calls `retireHelpers`. Returns false if the thread's end cannot be seen.
bool enlistCaller();

} // namespace parcc::runtime
