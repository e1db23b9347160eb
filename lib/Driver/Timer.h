#pragma once
#include <cmath>
#include <sys/time.h>

namespace parcc::driver {

/// Starts one of the process's interval timers for a single shot; 0 seconds stop it.
inline void setTimer(decltype(ITIMER_REAL) which, double seconds) {
  const auto microseconds = static_cast<long>(std::ceil(seconds * 1e6));
  const itimerval timer{{}, {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(which, &timer, nullptr);
}

} // namespace parcc::driver
