#include "Verify.h"
#include "Environment.h"
#include "List.h"
#include "Readable.h"
#include "parcc/runtime.h"
#include <algorithm>
#include <atomic>
#include <cfenv>
#include <cmath>
#include <cstring>
#include <memory>
#include <utility>

using namespace parcc::runtime;

int parcc_verifying = 0;

namespace {

template <class T> T read(const char *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// A scalar, an array, or one row of an array.
struct Watch {
  const char *name;
  char kind; ///< `f`, `i` or `u`
  long width;
  char *home = nullptr;
  long bytes = 0;
  long firstIndex = 0;
  bool isScalar = false;
  char *copy = nullptr; ///< what the home held before the run, and then what the run left

  long double valueAt(const char *at) const {
    if (kind == 'f')
      return width == 4 ? read<float>(at) : width == 8 ? read<double>(at) : read<long double>(at);
    unsigned long bits = 0;
    std::memcpy(&bits, at, width);
    const long unused = 64 - 8 * width;
    return kind == 'u' ? static_cast<long double>(bits)
                       : static_cast<long>(bits << unused) >> unused;
  }

  /// Half of the digits of the largest value.
  long double tolerance(const char *original) const {
    long double largest = 0;
    for (long at = 0; at + width <= bytes; at += width)
      if (std::isfinite(valueAt(original + at)))
        largest = std::max(largest, std::fabs(valueAt(original + at)));
    return largest * (width == 4 ? 0x1p-12 : 0x1p-26);
  }

  /// The offset of the first element that differs, or -1.
  long firstDifference(const char *original, bool isExact) const {
    if (std::memcmp(copy, original, bytes) == 0)
      return -1;
    const long double allowed = kind == 'f' && !isExact ? tolerance(original) : 0;
    for (long at = 0; at + width <= bytes; at += width) {
      const long double ours = valueAt(copy + at), theirs = valueAt(original + at);
      if (ours != theirs && !(std::isnan(ours) && std::isnan(theirs)) &&
          !(std::fabs(ours - theirs) <= allowed))
        return at;
    }
    return -1;
  }
};

/// One run of a nest. The original loop may hold other nests, so trials form a stack.
struct Trial {
  Trial *outer = nullptr;
  const char *id = nullptr;
  const char *key = nullptr; ///< set once the run has been undone
  bool isExact = false;
  bool differs = false;
  List<Watch> watches = {};
};

constinit thread_local Trial *top = nullptr;
constinit thread_local bool isIncomplete = false; ///< some effect of the run is not watched
constinit std::atomic<long> agreed = 0, differed = 0, skipped = 0;
constexpr long mostMessages = 10;

void add(Watch watch, const void *content) {
  const ErrnoKeeper keeper;
  if (!top || top->key)
    if (auto *trial = static_cast<Trial *>(std::malloc(sizeof(Trial))))
      top = new (trial) Trial{.outer = top};
  watch.copy = static_cast<char *>(std::malloc(watch.bytes));
  if (top && !top->key && watch.copy && top->watches.add(watch)) {
    std::memcpy(watch.copy, content, watch.bytes);
    return;
  }
  std::free(watch.copy);
  isIncomplete = true;
}

void popTrial() {
  Trial *trial = top;
  top = trial->outer;
  for (const Watch &watch : trial->watches)
    std::free(watch.copy);
  std::destroy_at(trial);
  std::free(trial);
}

void compare(const Watch &watch, const char *original) {
  const ErrnoKeeper keeper;
  std::fenv_t environment;
  std::feholdexcept(&environment);
  const long at = top->differs ? -1 : watch.firstDifference(original, top->isExact);
  top->differs |= at >= 0;
  if (at >= 0 && differed++ < mostMessages) {
    warn("parcc: verify: nest %s differs: ", top->id);
    if (!watch.isScalar)
      warn("element %ld of ", watch.firstIndex + at / watch.width);
    const int digits = watch.kind != 'f' ? 20 : watch.width == 4 ? 9 : 17;
    warn("'%s' is %.*Lg, but %.*Lg in the original loop\n", watch.name, digits,
         watch.valueAt(watch.copy + at), digits, watch.valueAt(original + at));
  }
  std::fesetenv(&environment);
}

__attribute__((constructor(101))) void readSwitch() { parcc_verifying = isOn("PARCC_VERIFY"); }

__attribute__((destructor(101))) void printSummary() {
  if (agreed + differed + skipped > 0)
    warn("parcc: verify: %ld agreed, %ld differed, %ld not compared\n", agreed.load(),
         differed.load(), skipped.load());
}

} // namespace

bool parcc::runtime::isInReferenceRun() { return top && top->key; }

void parcc_watch(const char *name, const char *type, const void *base, long low, long high) {
  unsigned long begin = 0, end = 0;
  if (low >= high)
    return;
  // A row that the nest skips may be null.
  if (!parcc_locate(base, low, &begin) || !parcc_locate(base, high, &end) ||
      hasUnreadablePage(reinterpret_cast<char *>(begin), end - begin)) {
    isIncomplete = true;
    return;
  }
  const long width = std::strtol(type + 1, nullptr, 10);
  auto *home = reinterpret_cast<char *>(begin);
  add({name, type[0], width, home, high - low, low / width}, home);
}

void parcc_expect(const char *name, const char *type, const void *home, const void *value) {
  const long width = std::strtol(type + 1, nullptr, 10);
  add({name, type[0], width, static_cast<char *>(const_cast<void *>(home)), width, 0, true}, value);
}

int parcc_rewind(const char *id, const char *key, int ran, int isExact) {
  const ErrnoKeeper keeper;
  const bool hasTrial = top && !top->key;
  static constinit std::atomic<const char *> lastSkipped = nullptr;
  if (ran && isIncomplete && skipped++ < mostMessages && lastSkipped.exchange(id) != id)
    warn("parcc: verify: nest %s is not compared: what it writes has no known bounds\n", id);
  if (std::exchange(isIncomplete, false) || !ran || !hasTrial) {
    if (hasTrial)
      popTrial();
    return ran;
  }
  top->id = id;
  top->key = key;
  top->isExact = isExact != 0;
  // Only bytes that have changed are written, as the others may be read-only.
  for (const Watch &watch : top->watches)
    for (long at = 0; at < watch.bytes && !watch.isScalar; ++at)
      if (watch.home[at] != watch.copy[at])
        std::swap(watch.home[at], watch.copy[at]);
  return 0;
}

int parcc_is_rewound(const char *key) {
  return isInReferenceRun() && std::strcmp(top->key, key) == 0;
}

void parcc_found_copy(const void *value) {
  Watch *watch = std::ranges::find_if(top->watches,
                                      [](const Watch &each) { return !each.home && each.bytes; });
  compare(*watch, static_cast<const char *>(value));
  watch->bytes = 0;
}

void parcc_compare() {
  for (const Watch &watch : top->watches)
    if (watch.home)
      compare(watch, watch.home);
  agreed += top->differs ? 0 : 1;
  popTrial();
}
