#include "Stack.h"
#include "Environment.h"
#include <algorithm>
#include <atomic>
#include <cfenv>
#include <csignal>
#include <cstdint>
#include <initializer_list>
#include <link.h>
#include <span>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/// Defined only under AddressSanitizer, which may move local variables to the heap.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" __attribute__((weak)) void *__asan_get_current_fake_stack();

namespace parcc::runtime {
namespace {

constexpr std::size_t leastRoom = 128 << 10;
/// For the runtime's own frames, and a chunk's function whose frame is larger than the loop's.
constexpr std::size_t spareStack = 256 << 10;
constexpr rlim_t unlimitedStack = 1L << 30;

struct Bounds {
  std::uintptr_t low = 0, high = 0;
  bool grows = false; ///< up to a limit that the program can change
};

/// Only a main thread without /proc has none, and its stack is taken to be large.
Bounds boundsOfOwnStack() {
  const ErrnoKeeper keeper;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return {0, UINTPTR_MAX, true};
  void *low = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<std::uintptr_t>(low), reinterpret_cast<std::uintptr_t>(low) + size,
          syscall(SYS_gettid) == getpid()};
}

const Bounds &ownBounds() {
  static thread_local constinit Bounds bounds;
  if (bounds.high == 0)
    bounds = boundsOfOwnStack();
  return bounds;
}

/// The C library takes these from the stack of each thread that it starts.
std::size_t threadLocalBytes() {
  std::size_t bytes = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *module, std::size_t, void *sum) {
        for (const auto &segment : std::span(module->dlpi_phdr, module->dlpi_phnum))
          if (segment.p_type == PT_TLS)
            *static_cast<std::size_t *>(sum) += segment.p_memsz + segment.p_align;
        return 0;
      },
      &bytes);
  return bytes;
}

/// Found early, as the child of a `fork` may never get the loader's lock. Libraries that are loaded
/// later take nothing from a stack.
constinit std::size_t extraStack = spareStack;
__attribute__((constructor(101))) void measureThreadLocals() { extraStack += threadLocalBytes(); }

struct Call {
  void (*function)(void *);
  void *argument;
  int floatFlags = 0;
};

/// A new thread has the floating-point environment of its parent.
void *makeCall(void *untyped) {
  Call &call = *static_cast<Call *>(untyped);
  call.function(call.argument);
  call.floatFlags = fetestexcept(FE_ALL_EXCEPT);
  return nullptr;
}

} // namespace

bool hasRoomyStack() {
  const Bounds &bounds = ownBounds();
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  return bounds.low + leastRoom <= here && here < bounds.high;
}

bool mayHoldVariables(std::uintptr_t begin, std::uintptr_t end) {
  Bounds asked = {begin, end};
  const auto overlapsModule = [](dl_phdr_info *module, std::size_t, void *untyped) {
    const Bounds &asked = *static_cast<Bounds *>(untyped);
    return int(std::ranges::any_of(
        std::span(module->dlpi_phdr, module->dlpi_phnum), [&](const auto &segment) {
          const std::uintptr_t low = module->dlpi_addr + segment.p_vaddr;
          return segment.p_type == PT_LOAD && low < asked.high && asked.low < low + segment.p_memsz;
        }));
  };
  return __asan_get_current_fake_stack || (begin < ownBounds().high && ownBounds().low < end) ||
         dl_iterate_phdr(overlapsModule, &asked) != 0;
}

long stackBytesOfCaller() {
  const Bounds &bounds = ownBounds();
  if (!bounds.grows)
    return static_cast<long>(bounds.high - bounds.low);
  rlimit limit = {usualStackBytes, usualStackBytes};
  getrlimit(RLIMIT_STACK, &limit);
  if (limit.rlim_cur <= unlimitedStack)
    return static_cast<long>(limit.rlim_cur);
  // Linux refuses a mapping that is larger than the memory.
  static constinit std::atomic<rlim_t> halfOfMemory = 0;
  if (halfOfMemory == 0)
    halfOfMemory = sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE);
  const rlim_t wanted = limit.rlim_cur == RLIM_INFINITY ? unlimitedStack : limit.rlim_cur;
  return static_cast<long>(std::min(wanted, halfOfMemory.load()));
}

bool canSpareAddresses(long bytes) {
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA})
    if (rlimit limit; getrlimit(resource, &limit) == 0 && limit.rlim_cur / 4 < rlim_t(bytes))
      return false;
  return true;
}

bool startThread(pthread_t &thread, pthread_attr_t &attributes, long stackBytes,
                 void *(*run)(void *), void *argument) {
  const std::size_t leastStack = std::max(stackBytes, usualStackBytes) + extraStack;
  if (std::size_t size = 0; pthread_attr_getstacksize(&attributes, &size) || size < leastStack)
    pthread_attr_setstacksize(&attributes, leastStack);
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
    sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  const bool started = pthread_create(&thread, &attributes, run, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return started;
}

bool callOnNewStack(void (*function)(void *), void *argument, long stackBytes) {
  Call call{function, argument};
  pthread_t thread{};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  const bool started = startThread(thread, attributes, stackBytes, makeCall, &call);
  pthread_attr_destroy(&attributes);
  if (!started)
    return false;
  join(thread);
  feraiseexcept(call.floatFlags & ~fetestexcept(FE_ALL_EXCEPT));
  return true;
}

void join(pthread_t thread) {
  const CancellationGuard guard;
  pthread_join(thread, nullptr);
}

} // namespace parcc::runtime
