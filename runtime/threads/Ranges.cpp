#include "Environment.h"
#include "List.h"
#include "parcc/runtime.h"
#include <algorithm>
#include <climits>
#include <memory>

using namespace parcc::runtime;

namespace {

struct Range {
  unsigned long begin, end;
  bool isWritten;
};

struct RangeSet {
  List<Range> ranges;
  bool isComplete = true;
};

bool writesAreApart(const List<Range> &ranges) {
  if (!std::ranges::is_sorted(ranges, {}, &Range::begin))
    std::ranges::sort(ranges, {}, &Range::begin);
  unsigned long endOfAll = 0, endOfWritten = 0;
  for (const Range &range : ranges) {
    if (range.begin < (range.isWritten ? endOfAll : endOfWritten))
      return false;
    endOfAll = std::max(endOfAll, range.end);
    if (range.isWritten)
      endOfWritten = range.end;
  }
  return true;
}

} // namespace

void *parcc_ranges_begin() {
  const ErrnoKeeper keeper;
  auto *set = static_cast<RangeSet *>(std::malloc(sizeof(RangeSet)));
  return set ? std::construct_at(set) : nullptr;
}

void parcc_ranges_add(void *handle, const void *base, long low, long high, int written) {
  auto *set = static_cast<RangeSet *>(handle);
  if (!set || low >= high)
    return;
  const ErrnoKeeper keeper;
  Range range{0, 0, written != 0};
  if (!parcc_locate(base, low, &range.begin) || !parcc_locate(base, high, &range.end))
    range = {0, ULONG_MAX, written != 0};
  if (!set->ranges.add(range))
    set->isComplete = false;
}

int parcc_ranges_end(void *handle) {
  auto *set = static_cast<RangeSet *>(handle);
  if (!set)
    return 0;
  const bool apart = set->isComplete && writesAreApart(set->ranges);
  std::destroy_at(set);
  std::free(set);
  return apart ? 1 : 0;
}
