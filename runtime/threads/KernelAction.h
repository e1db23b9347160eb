// A signal's action, set past the C library and past any sanitizer that stands in for it.
#pragma once
#include <csignal>
#include <cstdint>
#include <sys/syscall.h>
#include <unistd.h>

namespace parcc::runtime {

struct KernelAction {
  void (*handler)(int, siginfo_t *, void *);
  unsigned long flags;
  void (*restorer)();
  std::uint64_t mask;
};

inline void exchangeAction(int signal, const KernelAction *next, KernelAction *last) {
  syscall(SYS_rt_sigaction, signal, next, last, sizeof(KernelAction::mask));
}

} // namespace parcc::runtime
