// A loop fits the smallest stack. Generated code, hwloc and the CUDA driver do not.
#pragma once
#include <pthread.h>

namespace parcc::runtime {

/// Whether the caller's stack has room for a nest. That of a coroutine is unknown, and so has none.
bool hasRoomyStack();

/// Starts a thread with the stack of a usual main thread, and no signal but those that it causes.
bool startThread(pthread_t &thread, pthread_attr_t &attributes, void *(*run)(void *),
                 void *argument);

/// Returns whether it could call the function, on a new thread that it waits for. The caller gets
/// the floating-point flags.
bool callOnNewStack(void (*function)(void *), void *argument);

/// Waits for a thread, which unlike `pthread_join` cannot cancel the caller.
void join(pthread_t thread);

} // namespace parcc::runtime
