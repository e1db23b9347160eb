#include "Device.h"
#include "threads/Environment.h"
#include "threads/FloatModes.h"
#include "threads/Stack.h"
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <sysexits.h>

namespace parcc::runtime {
namespace {

constinit std::atomic<bool> hasNoGpu = false;

/// CUDA leaves calls from static constructors and destructors undefined.
constinit std::atomic<bool> isInMain = false;

struct Opener {
  std::atomic<bool> hasBegun = false, isJoinable = false;
  pthread_t thread = {};

  void join() {
    if (isJoinable.exchange(false))
      runtime::join(thread);
  }
};
constinit Opener opener;

void leaveMain() {
  isInMain = false;
  opener.join();
}

/// This library is linked after the user's files, so their constructors have run. Their
/// destructors were registered before this handler, and run after it.
__attribute__((constructor)) void enterMain() {
  isInMain = true;
  std::atexit(leaveMain);
}

/// CUDA registers its own handlers as it starts. This one comes later, and so runs before them.
Error createContext(const parcc_cuda_driver &driver) {
  static constinit std::atomic<bool> isWatched = false;
  const Error error = driver.open_();
  if (!isWatched.exchange(true))
    std::atexit(leaveMain);
  return error;
}

void sayOnce(std::atomic<bool> &said, const char *what, Error error) {
  if (!said.exchange(true))
    warn("parcc: %s (%s); running on the CPU\n", what, error);
}

} // namespace

const char *findObstacleToGpu() {
  return hasNoGpu    ? "no GPU"
         : !isInMain ? "CUDA is undefined outside 'main'"
         : trapsFloatExceptions() || !roundsToNearest()
             ? "a GPU lacks the caller's floating-point mode"
         : !hasRoomyStack() ? "the caller's stack is too small for CUDA"
                            : nullptr;
}

void openInBackground(const parcc_cuda_driver &driver) {
  if (opener.hasBegun.exchange(true))
    return;
  // The child of a `fork` has no such thread to wait for.
  pthread_atfork([] { opener.join(); }, nullptr, nullptr);
  const auto run = [](void *untyped) -> void * {
    createContext(*static_cast<const parcc_cuda_driver *>(untyped));
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  opener.isJoinable =
      startThread(opener.thread, attributes, 0, run, const_cast<parcc_cuda_driver *>(&driver));
  pthread_attr_destroy(&attributes);
}

bool open(const parcc_cuda_driver &driver) {
  static thread_local constinit bool isOpen = false;
  if (isOpen || hasNoGpu)
    return !hasNoGpu;
  opener.hasBegun = true;
  opener.join();
  if (const Error error = createContext(driver))
    sayOnce(hasNoGpu, "there is no GPU to use", error);
  return isOpen = !hasNoGpu;
}

void warnOfFailure(Error error) {
  static constinit std::atomic<bool> said = false;
  sayOnce(said, "the GPU cannot run a nest", error);
}

void stopForLostData(Error error) {
  std::fflush(nullptr);
  warn("parcc: the GPU has failed (%s), and results that only it held are lost; stopping\n", error);
  // A handler of `exit` could see stale data.
  std::_Exit(EX_UNAVAILABLE);
}

} // namespace parcc::runtime
