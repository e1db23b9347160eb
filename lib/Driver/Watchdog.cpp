#include "parcc/Driver/Watchdog.h"
#include "Timer.h"
#include <csignal>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace parcc {
namespace {

/// As opposed to a wish of the user's. SIGKILL is what the kernel sends when memory runs out.
bool isFault(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGABRT || signal == SIGILL ||
         signal == SIGFPE || signal == SIGTRAP || signal == SIGPROF || signal == SIGKILL;
}

[[noreturn]] void endLike(int status) {
  if (WIFSIGNALED(status)) {
    std::signal(WTERMSIG(status), SIG_DFL);
    std::raise(WTERMSIG(status));
  }
  _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

} // namespace

void Watchdog::start(double secondsPerTry) {
  void *shared =
      mmap(nullptr, sizeof *current, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED)
    return;
  current = new (shared) std::atomic<long>(0);
  std::signal(SIGCHLD, SIG_DFL);
  for (pid_t child = 0; (child = fork()) > 0; *current = 0) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
      if (errno != EINTR)
        _exit(1);
    if (!WIFSIGNALED(status) || !isFault(WTERMSIG(status)) || *current == 0 ||
        !fatalSignals.emplace(current->load(), WTERMSIG(status)).second)
      endLike(status);
  }
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  limit = secondsPerTry;
}

Watchdog::Try::Try(Watchdog &watchdog) : watchdog(watchdog) {
  if (!watchdog.current)
    return;
  *watchdog.current = ++watchdog.tries;
  if (!watchdog.fatalSignals.contains(watchdog.tries))
    driver::setTimer(ITIMER_PROF, watchdog.limit);
}

Watchdog::Try::~Try() {
  if (!watchdog.current)
    return;
  driver::setTimer(ITIMER_PROF, 0);
  *watchdog.current = 0;
}

std::optional<Refusal> Watchdog::Try::refusal() const {
  const auto fatal = watchdog.fatalSignals.find(watchdog.tries);
  if (fatal == watchdog.fatalSignals.end())
    return std::nullopt;
  if (fatal->second == SIGPROF)
    return Refusal{
        Reason::Limit, {}, "analysing the nest takes too long; --time-limit allows more"};
  return Refusal{
      Reason::InternalError, {}, "parcc crashed on this nest; please report it with this file"};
}

} // namespace parcc
