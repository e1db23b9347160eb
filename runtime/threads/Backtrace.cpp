// The compiler's unwinder is made for calls, and not for any instruction. Where an epilogue has
// just undone the alignment of its stack, GCC's tables lead it to a wild address. So it runs with
// handlers that catch its faults.
#include "Backtrace.h"
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <csetjmp>
#include <cstring>
#include <execinfo.h>
#include <link.h>
#include <sys/auxv.h>

// Of the C++ library, if the program has that.
extern "C" __attribute__((weak)) void *exceptionGlobals() __asm__("__cxa_get_globals");

namespace parcc::runtime {
namespace {

constexpr std::size_t unwinderStackBytes = 1 << 15, mostFrames = 80;
constexpr std::array faults = {SIGSEGV, SIGBUS};

/// As the Itanium C++ ABI lays it out.
struct Exceptions {
  void *caught;
  unsigned uncaught;
};

struct Unwinder {
  bool isLoaded = false;
  const Exceptions *exceptions = nullptr; ///< of the thread
  std::uintptr_t begin = 0, end = 0;      ///< of its library

  KernelAction guard = {};
  std::array<KernelAction, faults.size()> displaced = {};
  std::atomic<pid_t> guardedThread = 0;
  sigjmp_buf afterFault = {};
  std::array<void *, mostFrames> frames = {};
};
constinit Unwinder unwinder;

std::uintptr_t addressIn(const ucontext_t &context) {
#if defined __x86_64__
  return context.uc_mcontext.gregs[REG_RIP];
#elif defined __aarch64__
  return context.uc_mcontext.pc;
#else
  return 0;
#endif
}

/// A thread that is being unwound may hold the unwinder's lock. The program may also have given
/// signals a small stack.
bool mayUnwind(const ucontext_t &context) {
  const std::uintptr_t address = addressIn(context);
  return unwinder.isLoaded && context.uc_stack.ss_size >= unwinderStackBytes &&
         (unwinder.exceptions ? unwinder.exceptions->uncaught == 0
                              : address < unwinder.begin || address >= unwinder.end);
}

/// Keeps an action that another thread has set meanwhile.
void removeGuards() {
  for (std::size_t index = 0; index < faults.size(); ++index) {
    KernelAction found = {};
    exchangeAction(faults[index], &unwinder.displaced[index], &found);
    if (found.handler != unwinder.guard.handler)
      exchangeAction(faults[index], &found, nullptr);
  }
}

/// Another thread's fault happens again, until the program's own action is back.
void catchFault(int, siginfo_t *, void *) {
  if (unwinder.guardedThread == gettid())
    siglongjmp(unwinder.afterFault, 1);
  if (unwinder.guardedThread == 0)
    removeGuards();
}

void unwindGuarded() {
  for (std::size_t index = 0; index < faults.size(); ++index) {
    exchangeAction(faults[index], &unwinder.guard, &unwinder.displaced[index]);
    // The return from the handler brings back the program's mask.
    const std::uint64_t mask = std::uint64_t{1} << (faults[index] - 1);
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &mask, nullptr, sizeof mask);
  }
  unwinder.frames = {};
  if (sigsetjmp(unwinder.afterFault, 0) == 0)
    backtrace(unwinder.frames.data(), unwinder.frames.size());
  removeGuards();
}

int noteUnwinder(dl_phdr_info *library, std::size_t, void *) {
  if (!std::strstr(library->dlpi_name, "/libgcc_s."))
    return 0;
  unwinder.begin = library->dlpi_addr;
  for (const auto &segment : std::span(library->dlpi_phdr, library->dlpi_phnum))
    unwinder.end = std::max(unwinder.end, unwinder.begin + segment.p_vaddr + segment.p_memsz);
  return 1;
}

} // namespace

void prepareBacktraces(const KernelAction &action) {
  // The first call loads the unwinder, which a handler must not do. In a static program it locks.
  void *frame = nullptr;
  unwinder.isLoaded = getauxval(AT_BASE) != 0 && backtrace(&frame, 1) != 0;
  dl_iterate_phdr(noteUnwinder, nullptr);
  if (exceptionGlobals)
    unwinder.exceptions = static_cast<const Exceptions *>(exceptionGlobals());
  unwinder.guard = action;
  unwinder.guard.handler = catchFault;
}

int takeBacktrace(const ucontext_t &interrupted, std::span<void *> frames) {
  frames[0] = std::bit_cast<void *>(addressIn(interrupted));
  if (pid_t none = 0;
      !mayUnwind(interrupted) || !unwinder.guardedThread.compare_exchange_strong(none, gettid()))
    return 1;
  unwindGuarded();
  // The first frames are those of the handler.
  const auto first = std::ranges::find(unwinder.frames, frames[0]);
  const auto count =
      std::min(std::find(first, unwinder.frames.end(), nullptr) - first, std::ssize(frames));
  std::copy_n(first, count, frames.begin());
  unwinder.guardedThread = 0;
  return std::max(static_cast<int>(count), 1);
}

} // namespace parcc::runtime
