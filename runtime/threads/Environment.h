// What the process and the machine allow, read once.
#pragma once
#include <cerrno>
#include <pthread.h>

namespace parcc::runtime {

constexpr long mostThreads = 1024;

struct Environment {
  long cores = 1; ///< that the affinity mask and the cgroup quota allow
  long threads = 1;
  bool force = false;
  bool pins = false;
  const char *profilePath = nullptr;
  cpu_set_t places = {}; ///< that OpenMP binds its threads to
};
const Environment &environment();

/// Those of the caller's affinity mask, and OpenMP's places. Fails if the mask is unknown.
bool findProcessors(cpu_set_t &allowed);

/// Whether the variable is set, and not to 0.
bool isOn(const char *variable);

/// The cores' worth of time, rounded up, that the cgroups of a process grant; 0 if it is unlimited.
/// `membership` is a file like /proc/self/cgroup, and `root` a folder like /sys/fs/cgroup.
/// One thread at a time may call it.
long coresOfQuota(const char *membership, const char *root);

/// Monotonic.
double secondsNow();

/// A loop leaves `errno` alone, and so must what replaces it.
class ErrnoKeeper {
public:
  ErrnoKeeper() = default;
  ErrnoKeeper(const ErrnoKeeper &) = delete;
  ErrnoKeeper &operator=(const ErrnoKeeper &) = delete;
  ~ErrnoKeeper() { errno = saved; }

private:
  int saved = errno;
};

/// A loop is no cancellation point, and neither is what replaces it.
class CancellationGuard {
public:
  CancellationGuard() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved); }
  CancellationGuard(const CancellationGuard &) = delete;
  CancellationGuard &operator=(const CancellationGuard &) = delete;
  ~CancellationGuard() { pthread_setcancelstate(saved, nullptr); }

private:
  int saved = 0;
};

/// Writes one line to the standard error. Unlike `fprintf` on that stream, it takes little stack.
__attribute__((format(printf, 1, 2))) void warn(const char *format, ...);

} // namespace parcc::runtime
