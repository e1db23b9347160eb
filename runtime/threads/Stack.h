// A loop fits the smallest stack. Generated code, hwloc and the CUDA driver do not.
#pragma once
#include <cstdint>
#include <pthread.h>

namespace parcc::runtime {

/// That of a usual main thread.
constexpr long usualStackBytes = 8 << 20;

/// Whether the caller's stack has room for a nest. That of a coroutine is unknown, and so has none.
bool hasRoomyStack();

/// Whether the bytes overlap the caller's stack, or the variables of a loaded program or library.
bool mayHoldVariables(std::uintptr_t begin, std::uintptr_t end);

/// The stack that another thread needs to run whatever this one could. Without a limit, it is
/// capped.
long stackBytesOfCaller();

/// Whether so many bytes of stacks leave the program most of the addresses that it may use.
bool canSpareAddresses(long bytes);

/// Starts a thread with so much stack, or the usual if that is more, and no signal but those that
/// it causes.
bool startThread(pthread_t &thread, pthread_attr_t &attributes, long stackBytes,
                 void *(*run)(void *), void *argument);

/// Returns whether it could call the function, on a new thread that it waits for. The caller gets
/// the floating-point flags.
bool callOnNewStack(void (*function)(void *), void *argument, long stackBytes = 0);

/// Waits for a thread, which unlike `pthread_join` cannot cancel the caller.
void join(pthread_t thread);

} // namespace parcc::runtime
