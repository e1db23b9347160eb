#include "Profile.h"
#include "CriticalSection.h"
#include "Crowding.h"
#include "Environment.h"
#include "Json.h"
#include "Sampler.h"
#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <sys/stat.h>
#include <utility>

/// Of all copies of the runtime in a process, the dynamic linker lets one answer to this name.
extern "C" __attribute__((weak)) void parcc_begin_profile();

namespace parcc::runtime {
namespace {

constexpr long mostCountedFallbacks = 10'000;
/// A nest with more runs than this, of fewer seconds each, has one in so many of them timed.
constexpr long frequentRuns = 1000, runsPerTimedRun = 17;
constexpr double shortRunSeconds = 20e-6;
constexpr const char *littleWork = "too little work";

struct Reason {
  char *text;
  Reason *next;
  long calls;
  bool isOfFallback;
};

/// Of a loop, over the calls of its nest. Each call counts as much as its work.
struct Trips {
  char *text;
  Trips *next;
  double sum, weight;
};

/// Nests with one id, such as the instantiations of a template, share a record. It owns its texts,
/// as their library may be unloaded before the exit.
struct Record {
  char *text;
  Record *next;
  long runs, parallelRuns, gpuRuns, mpiRuns, fallbacks;
  long bytesCopied, bytesSent;
  double seconds, parallelSeconds;
  double busySeconds;                 ///< of all threads together
  double evenSeconds, longestSeconds; ///< of the average thread of each run, and of the busiest
  Reason *reasons;
  Trips *trips;
  long starts;

  bool isFrequent() const {
    return runs > frequentRuns && seconds < shortRunSeconds * double(runs);
  }
};

struct Profile {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  Record *records = nullptr;
  char *path = nullptr;
  double start = 0; ///< of the program
  timespec startDate = {};
  bool belongsToParent = false; ///< after `fork`
  std::atomic<long> fallbacks = 0;
};
constinit Profile profile;

struct Call {
  const char *whyAlone = littleWork;
  bool isTimed = false;
};
thread_local constinit Call call;

/// Finds the text in a sorted list, or inserts it. Null if memory is short.
template <class Node> Node *findOrAdd(Node **link, const char *text) {
  while (*link && strverscmp((*link)->text, text) < 0)
    link = &(*link)->next;
  if (*link && std::strcmp((*link)->text, text) == 0)
    return *link;
  const std::size_t length = std::strlen(text) + 1;
  auto *node = static_cast<Node *>(std::calloc(1, sizeof(Node) + length));
  if (!node)
    return nullptr;
  node->text = static_cast<char *>(std::memcpy(node + 1, text, length));
  node->next = *link;
  return *link = node;
}

template <class Change> void update(parcc_nest &nest, Change change) {
  if (!environment().profilePath || profile.belongsToParent)
    return;
  const ErrnoKeeper keeper;
  const CriticalSection critical;
  parcc_begin_profile();
  pthread_mutex_lock(&profile.mutex);
  const std::atomic_ref state(nest.parcc_state);
  if (void *known = state; !known || known == &nest)
    if (Record *record = findOrAdd(&profile.records, nest.parcc_id))
      state = record;
  if (void *known = state; known && known != &nest)
    change(*static_cast<Record *>(known));
  pthread_mutex_unlock(&profile.mutex);
}

void addReason(Record &record, const char *text, long calls, bool isOfFallback) {
  if (Reason *reason = findOrAdd(&record.reasons, text)) {
    reason->calls += calls;
    reason->isOfFallback |= isOfFallback;
  }
}

/// Null until the nest has been counted once.
Record *recordOf(parcc_nest &nest) {
  void *state = std::atomic_ref(nest.parcc_state).load();
  return state == &nest ? nullptr : static_cast<Record *>(state);
}

/// Without a lock, which would cost as much as a short call. A count that threads lose is harmless.
long countCall(long &counter) {
  const std::atomic_ref shared(counter);
  const long count = shared.load(std::memory_order_relaxed) + 1;
  shared.store(count, std::memory_order_relaxed);
  return count;
}

/// How long the main thread was ready to run, but had no core.
double secondsInQueue() {
  std::array<char, 32> nanoseconds = {};
  if (std::FILE *file = std::fopen("/proc/self/schedstat", "re")) {
    if (std::fscanf(file, "%*s %31s", nanoseconds.data()) != 1)
      nanoseconds = {};
    std::fclose(file);
  }
  return double(std::strtol(nanoseconds.data(), nullptr, 10)) * 1e-9;
}

void writeReasons(std::FILE *file, const Record &record) {
  std::fputs(", \"fallback_reasons\": [", file);
  const char *comma = "";
  for (const Reason *reason = record.reasons; reason; reason = reason->next)
    if (reason->isOfFallback) {
      std::fputs(std::exchange(comma, ", "), file);
      writeString(file, reason->text);
    }
  std::fputs("], \"unshared\": {", file);
  for (const Reason *reason = record.reasons; reason; reason = reason->next) {
    writeString(file, reason->text);
    std::fprintf(file, ": %ld%s", reason->calls, reason->next ? ", " : "");
  }
  std::fputc('}', file);
}

void writeRecord(std::FILE *file, const Record &record) {
  std::fputs("  {\"id\": ", file);
  writeString(file, record.text);
  std::fprintf(file, ", \"runs\": %ld, \"parallel_runs\": %ld, \"fallbacks\": %ld", record.runs,
               record.parallelRuns, record.fallbacks);
  writeReal(file, "seconds", record.seconds);
  writeReal(file, "busy_seconds", record.busySeconds);
  writeReal(file, "imbalance",
            record.evenSeconds > 0 ? record.longestSeconds / record.evenSeconds - 1 : 0);
  std::fprintf(file, ", \"gpu_runs\": %ld, \"bytes_copied\": %ld", record.gpuRuns,
               record.bytesCopied);
  std::fprintf(file, ", \"mpi_runs\": %ld, \"bytes_sent\": %ld", record.mpiRuns, record.bytesSent);
  writeReasons(file, record);
  writeReal(file, "parallel_seconds", record.parallelSeconds);
  std::fputs(", \"trips\": {", file);
  for (const Trips *trips = record.trips; trips; trips = trips->next) {
    writeString(file, trips->text);
    std::fprintf(file, ": %ld%s", static_cast<long>((2 * trips->sum / trips->weight + 1) / 2),
                 trips->next ? ", " : "");
  }
  std::fputs(record.next ? "}},\n" : "}}\n", file);
}

bool writeRecords(const char *path) {
  std::FILE *file = std::fopen(path, "we");
  if (!file)
    return false;
  std::fputs("{\"version\": 1", file);
  writeReal(file, "seconds", secondsNow() - profile.start);
  writeReal(file, "queued_seconds", secondsInQueue());
  std::fprintf(file, ", \"threads\": %ld, \"counts_all_calls\": %s, \"nests\": [\n",
               std::min(environment().threads, environment().cores),
               profile.fallbacks < mostCountedFallbacks ? "true" : "false");
  for (const Record *record = profile.records; record; record = record->next)
    writeRecord(file, *record);
  std::fputc(']', file);
  writeSamples(file);
  std::fputs("}\n", file);
  return std::fclose(file) == 0;
}

/// A copy of the runtime that saw no nest must not overwrite what another has written.
bool mayWrite(const char *path) {
  struct stat status = {};
  return profile.records || stat(path, &status) != 0 ||
         std::pair(status.st_mtim.tv_sec, status.st_mtim.tv_nsec) <=
             std::pair(profile.startDate.tv_sec, profile.startDate.tv_nsec);
}

__attribute__((constructor(101))) void noteStart() {
  profile.start = secondsNow();
  if (const char *path = secure_getenv("PARCC_PROFILE"); path && *path != '\0')
    parcc_begin_profile();
}

/// Runs after `atexit` handlers and static destructors, which may have nests of their own.
__attribute__((destructor(101))) void writeProfile() {
  if (profile.belongsToParent || !profile.path)
    return;
  stopSampling();
  std::fenv_t modes;
  std::feholdexcept(&modes); // the program may have asked for traps
  pthread_mutex_lock(&profile.mutex);
  if (mayWrite(profile.path) && !writeRecords(profile.path))
    std::fprintf(stderr, "parcc: cannot write the profile '%s': %s\n", profile.path,
                 std::strerror(errno));
  pthread_mutex_unlock(&profile.mutex);
  std::fesetenv(&modes);
}

/// The program may change its folder before it ends.
void beginProfile() {
  const ErrnoKeeper keeper;
  const char *path = secure_getenv("PARCC_PROFILE");
  path = path ? path : environment().profilePath;
  char *folder = path[0] == '/' ? nullptr : realpath(".", nullptr);
  if (asprintf(&profile.path, "%s%s%s", folder ? folder : "", folder ? "/" : "", path) < 0)
    profile.path = nullptr;
  std::free(folder);
  profile.start = profile.start > 0 ? profile.start : secondsNow();
  clock_gettime(CLOCK_REALTIME, &profile.startDate);
  pthread_atfork(nullptr, nullptr, [] { profile.belongsToParent = true; });
  parcc_profiling = 1;
  startSampling();
}

void recordRemoteRun(parcc_nest &nest, RunStart start, long Record::*counter) {
  update(nest, [&](Record &record) {
    const double seconds =
        start.weight > 0 ? double(start.weight) * (secondsNow() - start.time) : 0;
    countCall(record.runs);
    countCall(record.parallelRuns);
    ++(record.*counter);
    record.seconds += seconds;
    record.parallelSeconds += seconds;
  });
}

} // namespace

bool countsAllCalls() {
  return environment().profilePath &&
         profile.fallbacks.load(std::memory_order_relaxed) < mostCountedFallbacks;
}

RunStart startRun(parcc_nest &nest) {
  if (!environment().profilePath)
    return {};
  Record *record = recordOf(nest);
  const long weight = !record || !record->isFrequent()                   ? 1
                      : countCall(record->starts) % runsPerTimedRun == 0 ? runsPerTimedRun
                                                                         : 0;
  call.isTimed = weight > 0;
  return {call.isTimed ? secondsNow() : 0, weight};
}

bool isRunTimed() { return environment().profilePath && call.isTimed; }

const char *explainIfAlone(double work, long proposed) {
  constexpr double workForTwo = 20000, workForMany = 1e6;
  if (!environment().profilePath)
    return littleWork;
  return call.whyAlone = proposed > 1                     ? "threads were tried, and were slower"
                         : work < workForTwo              ? littleWork
                         : environment().threads == 1     ? "the run has one thread"
                         : !isPoolFree()                  ? "the threads are busy"
                         : crowding.isCrowded(secondsNow) ? "other programs have the cores"
                         : work < workForMany
                             ? littleWork
                             : "threads would not repay their barriers or their checks";
}

void recordRun(parcc_nest &nest, RunStart start, const Effort &effort) {
  if (!environment().profilePath)
    return;
  if (Record *record = recordOf(nest); record && start.weight == 0) {
    countCall(record->runs);
    if (effort.threads > 1)
      countCall(record->parallelRuns);
    return;
  }
  const auto weight = static_cast<double>(start.weight);
  const double seconds = weight * (secondsNow() - start.time);
  update(nest, [&](Record &record) {
    countCall(record.runs);
    if (effort.threads > 1) {
      countCall(record.parallelRuns);
      record.parallelSeconds += seconds;
    } else {
      addReason(record, call.whyAlone, start.weight, false);
    }
    record.seconds += seconds;
    record.busySeconds += weight * effort.seconds;
    record.evenSeconds += weight * effort.seconds / static_cast<double>(effort.threads);
    record.longestSeconds += weight * effort.secondsOfBusiest;
  });
}

void recordDeviceRun(parcc_nest &nest, RunStart start) {
  recordRemoteRun(nest, start, &Record::gpuRuns);
}

void recordRunOnRanks(parcc_nest &nest, RunStart start) {
  recordRemoteRun(nest, start, &Record::mpiRuns);
}

void recordMessages(parcc_nest &nest, long bytes) {
  update(nest, [&](Record &record) { record.bytesSent += bytes; });
}

void recordCopies(parcc_nest &nest, long bytes) {
  update(nest, [&](Record &record) { record.bytesCopied += bytes; });
}

void recordReason(parcc_nest &nest, const char *reason) {
  update(nest, [&](Record &record) { addReason(record, reason, 1, true); });
}

void recordFallback(parcc_nest &nest, const char *reason) {
  if (!environment().profilePath)
    return;
  if (countsAllCalls())
    ++profile.fallbacks;
  Record *known = recordOf(nest);
  const long count = known ? countCall(known->fallbacks) : 1;
  const long weight = count <= frequentRuns          ? 1
                      : count % runsPerTimedRun == 0 ? runsPerTimedRun
                                                     : 0;
  if (weight > 0)
    update(nest, [&](Record &record) {
      if (!known)
        countCall(record.fallbacks);
      addReason(record, reason ? reason : littleWork, weight, reason != nullptr);
    });
}

} // namespace parcc::runtime

using namespace parcc::runtime;

int parcc_profiling = 0;

void parcc_begin_profile() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, beginProfile);
}

// A nest points to its record, or to itself if it is marked and has none.
void parcc_mark(parcc_nest *nest) {
  const std::atomic_ref state(nest->parcc_state);
  if (void *none = nullptr; !state.load(std::memory_order_relaxed))
    state.compare_exchange_strong(none, nest);
}

void parcc_note_trips(parcc_nest *nest, double work, const char *place, long count) {
  // The runs that are timed stand for the others here too.
  const Record *known = recordOf(*nest);
  const bool isFrequent = known && known->isFrequent();
  if (isFrequent && (known->starts + 1) % runsPerTimedRun != 0)
    return;
  const double weight = std::clamp(work, 1.0, 1e18) * (isFrequent ? runsPerTimedRun : 1);
  update(*nest, [&](Record &record) {
    if (Trips *trips = findOrAdd(&record.trips, place)) {
      trips->sum += weight * static_cast<double>(count);
      trips->weight += weight;
    }
  });
}
