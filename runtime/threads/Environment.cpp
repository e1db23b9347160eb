#include "Environment.h"
#include <algorithm>
#include <array>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

// NOLINTBEGIN(readability-identifier-naming): OpenMP's names, null in a program without it
extern "C" __attribute__((weak)) int omp_get_num_places();
extern "C" __attribute__((weak)) int omp_get_place_num_procs(int);
extern "C" __attribute__((weak)) void omp_get_place_proc_ids(int, int *);
// NOLINTEND(readability-identifier-naming)

namespace parcc::runtime {
namespace {

/// These are static, as the first caller may have a small stack.
using Text = std::array<char, PATH_MAX>;

/// The first two numbers of a file. One that is missing, or is a word such as `max`, is 0.
std::array<long, 2> readNumbers(const char *root, const char *group, const char *name) {
  static constinit Text text{};
  if (std::snprintf(text.data(), text.size(), "%s%s/%s", root, group, name) >= PATH_MAX)
    return {};
  std::FILE *file = std::fopen(text.data(), "re");
  if (!file)
    return {};
  const bool hasLine = std::fgets(text.data(), text.size(), file) != nullptr;
  std::fclose(file);
  if (!hasLine)
    return {};
  char *rest = nullptr;
  const long first = std::strtol(text.data(), &rest, 10);
  return {first, std::strtol(rest, nullptr, 10)};
}

long coresOfGroup(const char *root, const char *group, bool isVersion1) {
  auto [quota, period] = readNumbers(root, group, isVersion1 ? "cpu.cfs_quota_us" : "cpu.max");
  if (isVersion1)
    period = readNumbers(root, group, "cpu.cfs_period_us")[0];
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

/// The smaller of two limits, where 0 is none.
long tighter(long a, long b) { return a == 0 || b == 0 ? a + b : std::min(a, b); }

/// A line is `0::/group`, or in version 1 `4:cpu,cpuacct:/group`. Each ancestor may set a limit.
long coresOfMembership(char *line, const char *root) {
  strsep(&line, ":");
  char *controllers = strsep(&line, ":");
  char *group = strsep(&line, "\n");
  if (!group)
    return 0;
  const bool isVersion1 = *controllers != '\0';
  bool limitsCpu = !isVersion1;
  while (const char *controller = strsep(&controllers, ","))
    limitsCpu |= std::strcmp(controller, "cpu") == 0;
  if (!limitsCpu)
    return 0;
  static constinit Text hierarchy{};
  std::snprintf(hierarchy.data(), hierarchy.size(), "%s%s", root, isVersion1 ? "/cpu" : "");
  long cores = coresOfGroup(hierarchy.data(), group, isVersion1);
  while (char *slash = std::strrchr(group, '/')) {
    *slash = '\0';
    cores = tighter(cores, coresOfGroup(hierarchy.data(), group, isVersion1));
  }
  return cores;
}

/// OpenMP has bound the main thread to the first of these, which are all that the process may use.
cpu_set_t placesOfOpenMp() {
  cpu_set_t all;
  CPU_ZERO(&all);
  const bool binds = std::ranges::any_of(
      std::array{"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"}, isOn);
  if (!binds || !omp_get_num_places || !omp_get_place_num_procs || !omp_get_place_proc_ids)
    return all;
  static constinit std::array<int, CPU_SETSIZE> processors{};
  for (int place = 0; place < omp_get_num_places(); ++place)
    if (const int count = omp_get_place_num_procs(place); count <= CPU_SETSIZE) {
      omp_get_place_proc_ids(place, processors.data());
      for (int index = 0; index < count; ++index)
        CPU_SET(processors[index], &all);
    }
  return all;
}

constinit Environment theEnvironment;

long countCores() {
  cpu_set_t mask;
  const long allowed =
      findProcessors(mask) ? CPU_COUNT(&mask) : std::max(1L, sysconf(_SC_NPROCESSORS_ONLN));
  return tighter(allowed, coresOfQuota("/proc/self/cgroup", "/sys/fs/cgroup"));
}

const char *valueOf(const char *variable) {
  const char *value = secure_getenv(variable);
  return value && *value != '\0' ? value : nullptr;
}

/// 0 if the variable does not say. OpenMP's may list a number for each level of nesting.
long threadsFrom(const char *variable) {
  const char *value = valueOf(variable);
  if (!value)
    return 0;
  char *rest = nullptr;
  const long count = std::strtol(value, &rest, 10);
  if (count > 0 && (*rest == '\0' || *rest == ','))
    return count;
  warn("parcc: ignoring %s=%s, which is not a positive number\n", variable, value);
  return 0;
}

void readEnvironment() {
  const ErrnoKeeper keeper;
  const CancellationGuard guard;
  theEnvironment.places = placesOfOpenMp();
  theEnvironment.cores = countCores();
  long threads = threadsFrom("PARCC_NUM_THREADS");
  if (threads == 0)
    threads = threadsFrom("OMP_NUM_THREADS");
  theEnvironment.threads = std::min(threads == 0 ? theEnvironment.cores : threads, mostThreads);
  theEnvironment.force = isOn("PARCC_FORCE");
  theEnvironment.pins = isOn("PARCC_PIN");
  if (const char *path = valueOf("PARCC_PROFILE"))
    theEnvironment.profilePath = strdup(path);
}

} // namespace

bool findProcessors(cpu_set_t &allowed) {
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return false;
  CPU_OR(&allowed, &allowed, &theEnvironment.places);
  return true;
}

bool isOn(const char *variable) {
  const char *value = valueOf(variable);
  return value && std::strcmp(value, "0") != 0;
}

long coresOfQuota(const char *membership, const char *root) {
  std::FILE *file = std::fopen(membership, "re");
  if (!file)
    return 0;
  long cores = 0;
  for (static constinit Text line{}; std::fgets(line.data(), line.size(), file);)
    cores = tighter(cores, coresOfMembership(line.data(), root));
  std::fclose(file);
  return cores;
}

const Environment &environment() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, readEnvironment);
  return theEnvironment;
}

void warn(const char *format, ...) {
  const CancellationGuard guard;
  std::va_list arguments;
  va_start(arguments, format);
  vdprintf(STDERR_FILENO, format, arguments);
  va_end(arguments);
}

double secondsNow() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

} // namespace parcc::runtime
