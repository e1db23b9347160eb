#include "Hosted.h"
#include <csignal>
#include <sys/time.h>
#include <unistd.h>

namespace parcc::driver {
namespace {

void giveUp(int) {
  constexpr std::string_view message = "parcc: error: out of time; --time-limit allows more\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(1);
}

void setTimer(long microseconds) {
  const itimerval timer{{}, {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

} // namespace

Deadline::Deadline(double seconds) {
  std::signal(SIGALRM, giveUp);
  setTimer(static_cast<long>(seconds * 1e6) + 1);
}

Deadline::~Deadline() { setTimer(0); }

} // namespace parcc::driver
