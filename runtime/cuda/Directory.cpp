#include "Directory.h"
#include "Device.h"
#include <array>

namespace parcc::runtime {
namespace {

bool continues(const Entry &first, const Entry &second) {
  return first.range.end == second.range.begin && first.state == second.state &&
         first.storeBytes == second.storeBytes && first.isDoubtful == second.isDoubtful;
}

} // namespace

Entry Directory::firstIn(Range range) const {
  const std::span found = overlapping(entries, range);
  Entry entry = found.empty() ? Entry() : found.front();
  entry.range = found.empty() ? Range() : entry.range & range;
  return entry;
}

std::size_t Directory::bytesIn(Range range, bool onlyDirty) const {
  std::size_t bytes = 0;
  for (const Entry &entry : overlapping(entries, range))
    bytes += !onlyDirty || entry.isDirty() ? (entry.range & range).size() : 0;
  return bytes;
}

void Directory::set(const Entry &entry) { replace(entry.range, &entry); }

void Directory::replace(Range range, const Entry *entry) {
  if (range.isEmpty())
    return;
  // With the neighbours, which the new entry may join.
  const std::span old = overlapping(
      entries, {range.begin - (range.begin > 0), range.end + (range.end < UINTPTR_MAX)});
  std::array<Entry, 3> parts;
  std::size_t count = 0;
  const auto add = [&](Entry part, Range within) {
    part.range = part.range & within;
    if (part.range.isEmpty())
      return;
    if (count > 0 && continues(parts[count - 1], part))
      parts[count - 1].range.end = part.range.end;
    else
      parts[count++] = part;
  };
  if (!old.empty())
    add(old.front(), {0, range.begin});
  if (entry)
    add(*entry, range);
  if (!old.empty())
    add(old.back(), {range.end, UINTPTR_MAX});
  if (!entries.splice(old.data() - entries.begin(), old.size(), {parts.data(), count}))
    stopForLostData(noHostMemory);
}

} // namespace parcc::runtime
