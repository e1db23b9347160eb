#include "Profile.h"
#include "CriticalSection.h"
#include "Environment.h"
#include <algorithm>
#include <atomic>
#include <cfenv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>

namespace parcc::runtime {
namespace {

struct Reason {
  char *text;
  Reason *next;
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
  long runs, parallelRuns, gpuRuns, fallbacks;
  long bytesCopied;
  double seconds;
  double busySeconds;                 ///< of all threads together
  double evenSeconds, longestSeconds; ///< of the average thread of each run, and of the busiest
  Reason *reasons;
  Trips *trips;
};

struct Profile {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_once_t once = PTHREAD_ONCE_INIT;
  Record *records = nullptr;
  char *path = nullptr;
  double start = 0;             ///< of the program
  bool belongsToParent = false; ///< after `fork`
};
constinit Profile profile;

__attribute__((constructor(101))) void noteStart() {
  profile.start = secondsNow();
  parcc_profiling = secure_getenv("PARCC_PROFILE") ? 1 : 0;
}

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

/// The program may change its folder before it ends.
void beginProfile() {
  const char *path = environment().profilePath;
  char *folder = path[0] == '/' ? nullptr : realpath(".", nullptr);
  if (asprintf(&profile.path, "%s%s%s", folder ? folder : "", folder ? "/" : "", path) < 0)
    profile.path = nullptr;
  std::free(folder);
  pthread_atfork(nullptr, nullptr, [] { profile.belongsToParent = true; });
}

template <class Change> void update(parcc_nest &nest, Change change) {
  if (!environment().profilePath || profile.belongsToParent)
    return;
  const ErrnoKeeper keeper;
  const CriticalSection critical;
  pthread_once(&profile.once, beginProfile);
  pthread_mutex_lock(&profile.mutex);
  const std::atomic_ref state(nest.parcc_state);
  if (void *known = state; !known || known == &nest)
    if (Record *record = findOrAdd(&profile.records, nest.parcc_id))
      state = record;
  if (void *known = state; known && known != &nest)
    change(*static_cast<Record *>(known));
  pthread_mutex_unlock(&profile.mutex);
}

void writeString(std::FILE *file, const char *text) {
  std::fputc('"', file);
  for (; *text != '\0'; ++text)
    if (*text == '"' || *text == '\\')
      std::fprintf(file, "\\%c", *text);
    else if (static_cast<unsigned char>(*text) < ' ')
      std::fprintf(file, "\\u%04x", *text);
    else
      std::fputc(*text, file);
  std::fputc('"', file);
}

/// `%f` would follow the program's locale.
void writeReal(std::FILE *file, const char *key, double value) {
  constexpr long unit = 1'000'000'000;
  const auto units = static_cast<long>(std::max(value, 0.0) * unit);
  std::fprintf(file, ", \"%s\": %ld.%09ld", key, units / unit, units % unit);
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
  std::fprintf(file, ", \"gpu_runs\": %ld, \"bytes_copied\": %ld, \"fallback_reasons\": [",
               record.gpuRuns, record.bytesCopied);
  for (const Reason *reason = record.reasons; reason; reason = reason->next) {
    writeString(file, reason->text);
    std::fputs(reason->next ? ", " : "", file);
  }
  std::fputs("], \"trips\": {", file);
  for (const Trips *trips = record.trips; trips; trips = trips->next) {
    writeString(file, trips->text);
    std::fprintf(file, ": %ld%s", std::lround(trips->sum / trips->weight), trips->next ? ", " : "");
  }
  std::fputs(record.next ? "}},\n" : "}}\n", file);
}

bool writeRecords(const char *path) {
  std::FILE *file = std::fopen(path, "we");
  if (!file)
    return false;
  std::fputs("{\"version\": 1", file);
  writeReal(file, "seconds", secondsNow() - profile.start);
  std::fputs(", \"nests\": [\n", file);
  for (const Record *record = profile.records; record; record = record->next)
    writeRecord(file, *record);
  std::fputs("]}\n", file);
  return std::fclose(file) == 0;
}

/// Runs after `atexit` handlers and static destructors, which may have nests of their own.
__attribute__((destructor(101))) void writeProfile() {
  if (profile.belongsToParent)
    return;
  std::fenv_t modes;
  std::feholdexcept(&modes); // the program may have asked for traps
  pthread_mutex_lock(&profile.mutex);
  if (profile.path && !writeRecords(profile.path))
    std::fprintf(stderr, "parcc: cannot write the profile '%s': %s\n", profile.path,
                 std::strerror(errno));
  pthread_mutex_unlock(&profile.mutex);
  std::fesetenv(&modes);
}

} // namespace

double startRun() { return environment().profilePath ? secondsNow() : 0; }

void recordRun(parcc_nest &nest, double start, const Effort &effort) {
  update(nest, [&](Record &record) {
    ++record.runs;
    record.parallelRuns += effort.threads > 1 ? 1 : 0;
    record.seconds += secondsNow() - start;
    record.busySeconds += effort.seconds;
    record.evenSeconds += effort.seconds / static_cast<double>(effort.threads);
    record.longestSeconds += effort.secondsOfBusiest;
  });
}

void recordDeviceRun(parcc_nest &nest, double start, long bytesCopied) {
  update(nest, [&](Record &record) {
    ++record.runs;
    ++record.parallelRuns;
    ++record.gpuRuns;
    record.seconds += secondsNow() - start;
    record.bytesCopied += bytesCopied;
  });
}

void recordReason(parcc_nest &nest, const char *reason) {
  update(nest, [&](Record &record) { findOrAdd(&record.reasons, reason); });
}

void recordFallback(parcc_nest &nest, const char *reason) {
  update(nest, [&](Record &record) { ++record.fallbacks; });
  if (reason)
    recordReason(nest, reason);
}

} // namespace parcc::runtime

using namespace parcc::runtime;

int parcc_profiling = 0;

// A nest points to its record, or to itself if it is marked and has none.
void parcc_mark(parcc_nest *nest) {
  const std::atomic_ref state(nest->parcc_state);
  if (void *none = nullptr; !state.load(std::memory_order_relaxed))
    state.compare_exchange_strong(none, nest);
}

void parcc_note_trips(parcc_nest *nest, double work, const char *place, long count) {
  const double weight = std::clamp(work, 1.0, 1e18);
  update(*nest, [&](Record &record) {
    if (Trips *trips = findOrAdd(&record.trips, place)) {
      trips->sum += weight * static_cast<double>(count);
      trips->weight += weight;
    }
  });
}
