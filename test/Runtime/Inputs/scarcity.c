// Linked with --wrap, it makes the runtime's requests for memory and threads fail: number $FAIL
// alone, or if that is negative, all from there on.
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static int fails(void) {
  static int requests;
  const int request = __atomic_add_fetch(&requests, 1, __ATOMIC_RELAXED);
  const int chosen = atoi(getenv("FAIL"));
  if (request == abs(chosen))
    fputs("injected failure\n", stderr);
  return request == chosen || (chosen < 0 && request >= -chosen);
}

#define WRAP(type, name, parameters, arguments, failure)                                           \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters { return fails() ? failure : __real_##name arguments; }

WRAP(void *, malloc, (size_t bytes), (bytes), NULL)
WRAP(void *, calloc, (size_t count, size_t bytes), (count, bytes), NULL)
WRAP(void *, realloc, (void *old, size_t bytes), (old, bytes), NULL)
WRAP(void *, aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes), NULL)
WRAP(int, pthread_create,
     (pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument),
     (thread, attributes, run, argument), EAGAIN)
