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

std::size_t Directory::bytesIn(const Rows &rows, bool onlyDirty) const {
  std::size_t bytes = 0;
  for (const Entry &entry : overlapping(entries, rows.hull))
    if (!onlyDirty || entry.isDirty())
      bytes += (rows & entry.range).bytes();
  return bytes;
}

void Directory::setAll(std::span<const Entry> changes) {
  if (changes.size() <= 1)
    return changes.empty() ? void() : set(changes.front());
  // A change at the end of the list moves nothing, so the list is built again around the changes.
  const List<Entry> old = std::move(entries);
  const Entry *next = old.begin();
  const auto keepUpTo = [&](Address end) {
    for (; next != old.end() && next->range.begin <= end; ++next)
      if (!entries.add(*next))
        stopForLostData(noHostMemory);
  };
  for (const Entry &change : changes) {
    keepUpTo(change.range.end);
    set(change);
  }
  keepUpTo(UINTPTR_MAX);
}

void Directory::erase(const Rows &rows) {
  if (!rows.hasGaps())
    return set({rows.hull, Entry::State::Absent});
  List<Entry> changes;
  forEach(rows, [&](const Entry &entry) {
    if (!changes.add({entry.range, Entry::State::Absent}))
      stopForLostData(noHostMemory);
  });
  setAll(changes);
}

void Directory::set(const Entry &entry) {
  const Range range = entry.range;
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
  if (entry.state != Entry::State::Absent)
    add(entry, range);
  if (!old.empty())
    add(old.back(), {range.end, UINTPTR_MAX});
  if (!entries.splice(old.data() - entries.begin(), old.size(), {parts.data(), count}))
    stopForLostData(noHostMemory);
}

} // namespace parcc::runtime
