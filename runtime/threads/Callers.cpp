#include "Callers.h"
#include "Pool.h"
#include <atomic>
#include <pthread.h>

namespace parcc::runtime {
namespace {

struct Callers {
  pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_key_t key = 0; ///< is set in each of them, so that its destructor runs
  std::atomic<bool> hasKey = false;
  std::atomic<long> count = 0;
};
constinit Callers callers;

void noteEnd(void *) {
  if (--callers.count == 0)
    retireHelpers();
}

/// Only the thread that called `fork` lives on in the child.
void recount() { callers.count = callers.hasKey && pthread_getspecific(callers.key) ? 1 : 0; }

void createKey() {
  callers.hasKey = pthread_atfork(nullptr, nullptr, recount) == 0 &&
                   pthread_key_create(&callers.key, noteEnd) == 0;
}

/// While the main thread lives, short-lived callers then share one set of helpers.
__attribute__((constructor(101))) void enlistFirstThread() { enlistCaller(); }

/// `dlclose` may be about to unmap the key's destructor.
__attribute__((destructor(101))) void deleteKey() {
  if (callers.hasKey.exchange(false))
    pthread_key_delete(callers.key);
}

} // namespace

bool enlistCaller() {
  pthread_once(&callers.once, createKey);
  if (!callers.hasKey)
    return false;
  if (pthread_getspecific(callers.key))
    return true;
  if (pthread_setspecific(callers.key, &callers) != 0)
    return false;
  ++callers.count;
  return true;
}

} // namespace parcc::runtime
