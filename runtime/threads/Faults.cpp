#include "Faults.h"
#include "Environment.h"
#include "GuardedThread.h"
#include <algorithm>
#include <array>
#include <sys/syscall.h>
#include <unistd.h>

namespace parcc::runtime {
namespace {

constexpr std::array faults = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
using Action = struct sigaction;

struct Handlers {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  long users = 0;
  std::array<Action, faults.size()> before = {};
};
constinit Handlers handlers;

void unblock(int signal) {
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, signal);
  pthread_sigmask(SIG_UNBLOCK, &one, nullptr);
}

sigset_t signalsToUnblock() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : faults)
    sigaddset(&signals, signal);
  return signals;
}

void dieOf(int signal) {
  std::signal(signal, SIG_DFL);
  unblock(signal);
  raise(signal);
}

/// Does what the kernel would have done.
void passOn(int signal, siginfo_t *info, void *context) {
  Action &own = handlers.before[std::ranges::find(faults, signal) - faults.begin()];
  const Action action = own;
  if (action.sa_handler == SIG_IGN && info->si_code <= 0)
    return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
    return dieOf(signal);
  if (action.sa_flags & SA_RESETHAND)
    own.sa_handler = SIG_DFL;
  sigset_t blocked = action.sa_mask;
  if (!(action.sa_flags & SA_NODEFER))
    sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  if (action.sa_flags & SA_SIGINFO)
    action.sa_sigaction(signal, info, context);
  else
    action.sa_handler(signal);
}

void handle(int signal, siginfo_t *info, void *context) {
  GuardedThread *guarded = GuardedThread::own();
  if (!guarded || !guarded->takeSignal(*info, *static_cast<ucontext_t *>(context)))
    passOn(signal, info, context);
}

} // namespace

FaultHandlers::FaultHandlers() {
  pthread_mutex_lock(&handlers.mutex);
  if (handlers.users++ == 0) {
    Action action = {};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    for (std::size_t index = 0; index < faults.size(); ++index)
      sigaction(faults[index], &action, &handlers.before[index]);
  }
  pthread_mutex_unlock(&handlers.mutex);
}

FaultHandlers::~FaultHandlers() {
  pthread_mutex_lock(&handlers.mutex);
  if (--handlers.users == 0)
    for (std::size_t index = 0; index < faults.size(); ++index) {
      // Another thread of the program may have set a handler meanwhile.
      Action latest;
      if (sigaction(faults[index], &handlers.before[index], &latest) == 0 &&
          latest.sa_sigaction != handle)
        sigaction(faults[index], &latest, nullptr);
    }
  pthread_mutex_unlock(&handlers.mutex);
}

FaultStack::FaultStack(void *memory) {
  const stack_t stack = {.ss_sp = memory, .ss_flags = 0, .ss_size = bytes};
  hasStack = sigaltstack(&stack, &stackBefore) == 0;
  const sigset_t signals = signalsToUnblock();
  pthread_sigmask(SIG_UNBLOCK, &signals, &maskBefore);
}

void FaultStack::unblockAgain() const {
  const sigset_t signals = signalsToUnblock();
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

FaultStack::~FaultStack() {
  pthread_sigmask(SIG_SETMASK, &maskBefore, nullptr);
  if (hasStack)
    sigaltstack(&stackBefore, nullptr);
}

void raiseAgain(const siginfo_t &fault) {
  if (fault.si_signo == SIGABRT)
    unblock(SIGABRT);
  // Unlike `raise`, this tells a handler the address.
  if (syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), fault.si_signo, &fault) != 0)
    raise(fault.si_signo);
  dieOf(fault.si_signo);
  _exit(128 + fault.si_signo);
}

} // namespace parcc::runtime
