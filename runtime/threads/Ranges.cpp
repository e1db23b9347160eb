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
};

struct RangeSet {
  List<Range> read, written;
  bool isComplete = true;
};

/// Far more rows are read than written, as a rule, so only the latter are sorted.
bool writesAreApart(const RangeSet &set) {
  if (!std::ranges::is_sorted(set.written, {}, &Range::begin))
    std::ranges::sort(set.written, {}, &Range::begin);
  const auto overlap = [](const Range &one, const Range &next) { return next.begin < one.end; };
  return std::ranges::adjacent_find(set.written, overlap) == set.written.end() &&
         std::ranges::none_of(set.read, [&](const Range &read) {
           const Range *next = std::ranges::upper_bound(set.written, read.begin, {}, &Range::end);
           return next != set.written.end() && next->begin < read.end;
         });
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
  Range range{0, 0};
  if (!parcc_locate(base, low, &range.begin) || !parcc_locate(base, high, &range.end))
    range = {0, ULONG_MAX};
  if (!(written ? set->written : set->read).add(range))
    set->isComplete = false;
}

int parcc_ranges_end(void *handle) {
  auto *set = static_cast<RangeSet *>(handle);
  if (!set)
    return 0;
  const bool apart = set->isComplete && writesAreApart(*set);
  std::destroy_at(set);
  std::free(set);
  return apart ? 1 : 0;
}
