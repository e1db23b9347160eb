#include "Hosted.h"
#include "Timer.h"
#include <csignal>
#include <unistd.h>

namespace parcc::driver {
namespace {

void giveUp(int) {
  constexpr std::string_view message = "parcc: error: out of time; --time-limit allows more\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(1);
}

} // namespace

Deadline::Deadline(double seconds) {
  std::signal(SIGALRM, giveUp);
  setTimer(ITIMER_REAL, seconds);
}

Deadline::~Deadline() { setTimer(ITIMER_REAL, 0); }

} // namespace parcc::driver
