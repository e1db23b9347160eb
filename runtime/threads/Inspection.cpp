#include "Inspection.h"
#include "Environment.h"
#include "parcc/runtime.h"
#include <algorithm>
#include <span>
#include <sys/mman.h>

namespace parcc::runtime {
namespace {

/// In bytes, on either side of an array's start.
constexpr long reach = 1L << 27;

enum class Shadow : unsigned char { Untouched, ReadFirst, Written };
enum class Verdict : long { Unknown, Private, Shared };

/// Lies in the memo, after the verdict and the inputs.
struct Pattern {
  long low, high;
  int hasGaps, writesParts; ///< of aligned words
};
static_assert(sizeof(Pattern) == 3 * sizeof(long));

Pattern *patternsOf(const parcc_work_arrays &work) {
  return reinterpret_cast<Pattern *>(work.parcc_memo + 1 + work.parcc_input_count);
}

struct Trace {
  std::span<Pattern> patterns;
  Shadow *shadows;

  Shadow *shadowOf(long array) const { return shadows + (2 * array + 1) * reach; }
};

/// Only the pages of the shadows that are touched take memory.
Verdict runInspector(const parcc_work_arrays &work) {
  const ErrnoKeeper keeper;
  const long bytes = 2 * reach * work.parcc_count;
  void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    return Verdict::Shared;
  Trace trace{{patternsOf(work), static_cast<std::size_t>(work.parcc_count)},
              static_cast<Shadow *>(memory)};
  std::ranges::fill(trace.patterns, Pattern{reach, -reach, false, false});
  const bool isPrivate = work.parcc_inspector(work.parcc_inspector_inputs, &trace) != 0;
  for (long array = 0; Pattern &pattern : trace.patterns) {
    const Shadow *shadow = trace.shadowOf(array++);
    pattern.high = std::max(pattern.high, pattern.low);
    pattern.hasGaps = std::any_of(shadow + pattern.low, shadow + pattern.high,
                                  [](Shadow each) { return each != Shadow::Written; });
  }
  munmap(memory, bytes);
  return isPrivate ? Verdict::Private : Verdict::Shared;
}

/// The inspector is a pure function of its inputs.
bool areWrittenFirst(const parcc_work_arrays &work) {
  const std::span inputs(work.parcc_inspector_inputs, work.parcc_input_count);
  long *memo = work.parcc_memo;
  if (memo[0] == long(Verdict::Unknown) || !std::equal(inputs.begin(), inputs.end(), memo + 1)) {
    std::ranges::copy(inputs, memo + 1);
    memo[0] = long(runInspector(work));
  }
  return memo[0] == long(Verdict::Private);
}

} // namespace

const char *inspect(const parcc_work_arrays &work) {
  if (work.parcc_inspector && !areWrittenFirst(work))
    return "an iteration writes each element of its work arrays before it reads it";
  const std::span arrays(work.parcc_arrays, work.parcc_count);
  for (long index = 0; index < work.parcc_count; ++index) {
    parcc_work_array &array = arrays[index];
    if (array.parcc_use == PARCC_USE_INSPECTED) {
      array.parcc_low = patternsOf(work)[index].low;
      array.parcc_high = patternsOf(work)[index].high;
    }
    if (array.parcc_high < array.parcc_low)
      return "the sizes of its work arrays are not negative";
    if (array.parcc_start == 0)
      return "its work arrays are not null";
    for (parcc_work_array &other : arrays.first(index))
      if (array.parcc_holder == other.parcc_holder)
        array.parcc_holder_bytes = other.parcc_holder_bytes =
            std::max(array.parcc_holder_bytes, other.parcc_holder_bytes);
    for (const parcc_work_array &other : arrays.first(index))
      if (array.parcc_start == other.parcc_start ||
          !parcc_are_apart(
              array.parcc_start + array.parcc_low, array.parcc_start + array.parcc_high,
              other.parcc_start + other.parcc_low, other.parcc_start + other.parcc_high))
        return "its work arrays do not overlap";
  }
  return nullptr;
}

bool needsCopyIn(const parcc_work_arrays &work, long array) {
  return patternsOf(work)[array].hasGaps != 0;
}

bool writesWholeWords(const parcc_work_arrays &work, long array) {
  const Pattern &pattern = patternsOf(work)[array];
  return pattern.writesParts == 0 && pattern.low % long(sizeof(long)) == 0;
}

} // namespace parcc::runtime

int parcc_touch(void *handle, unsigned long address, unsigned long bytes, int writes) {
  using namespace parcc::runtime;
  Trace &trace = *static_cast<Trace *>(handle);
  const unsigned long array = (address + reach) / PARCC_INSPECTED(0) - 1;
  const unsigned long place = (address + reach) % PARCC_INSPECTED(0);
  if (bytes == 0)
    return 1;
  if (array >= trace.patterns.size() || bytes > reach || place + bytes > 2 * reach)
    return 0;
  const long offset = static_cast<long>(place) - reach;
  Pattern &pattern = trace.patterns[array];
  pattern.writesParts |= writes && (place | bytes) % sizeof(long) != 0;
  pattern.low = std::min(pattern.low, offset);
  pattern.high = std::max(pattern.high, offset + static_cast<long>(bytes));
  for (Shadow &shadow : std::span(trace.shadowOf(static_cast<long>(array)) + offset, bytes)) {
    if (writes && shadow == Shadow::ReadFirst)
      return 0;
    if (writes || shadow == Shadow::Untouched)
      shadow = writes ? Shadow::Written : Shadow::ReadFirst;
  }
  return 1;
}
