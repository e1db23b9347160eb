// glibc takes a thread's local data out of its stack. CUDA's is aligned to a page, and leaves a
// stack of 16 KiB too little, so that the thread does not start. A link with CUDA therefore passes
// --wrap=pthread_create, and the stack gets that room back.
#include <cstddef>
#include <pthread.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

// Weak, for links that take all of the runtime and wrap nothing. A static link needs
// --undefined=pthread_create to find it.
__attribute__((weak)) decltype(pthread_create) __real_pthread_create;

__attribute__((visibility("hidden"))) int __wrap_pthread_create(pthread_t *thread,
                                                                const pthread_attr_t *attributes,
                                                                void *(*run)(void *),
                                                                void *argument) {
  constexpr std::size_t roomForCuda = 32 << 10, smallStack = 1 << 20;
  void *lowest = nullptr;
  std::size_t bytes = 0;
  if (attributes)
    pthread_attr_getstack(attributes, &lowest, &bytes);
  // glibc reports a stack that the program has not supplied as one that ends at address 0.
  if (bytes == 0 || bytes > smallStack || reinterpret_cast<std::size_t>(lowest) + bytes != 0)
    return __real_pthread_create(thread, attributes, run, argument);
  // The copy shares what the original owns, and so is not destroyed.
  pthread_attr_t larger = *attributes;
  pthread_attr_setstacksize(&larger, bytes + roomForCuda);
  return __real_pthread_create(thread, &larger, run, argument);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
