#include "Storage.h"
#include "Network.h"
#include <sys/mman.h>
#include <unistd.h>

namespace parcc::runtime::mpi {
namespace {

constexpr Address windowUnit = Address{1} << 24;

/// What a loop only might have written may be read-only. Such a page has not changed.
void storeChanges(Range to, const char *from) {
  constexpr Address leastPage = 4096;
  while (!to.isEmpty()) {
    const std::size_t bytes = std::min(to.size(), leastPage - (to.begin % leastPage));
    if (std::memcmp(to.data(), from, bytes) != 0)
      std::memcpy(to.data(), from, bytes);
    to.begin += bytes;
    from += bytes;
  }
}

bool isZero(Range range) {
  return *range.data() == 0 && std::memcmp(range.data(), range.data() + 1, range.size() - 1) == 0;
}

/// In parts that each lie in one window. Two arrays may touch at the border of theirs.
template <class Visit> void forEachPart(const ByteSet &set, Visit visit) {
  for (Range range : set)
    for (Address end = 0; !range.isEmpty(); range.begin = end) {
      end = std::min(range.end, (range.begin / windowUnit + 1) * windowUnit);
      visit(Range{range.begin, end});
    }
}

} // namespace

void Storage::reserve(Range range) {
  if (network().rank == 0 || range.isEmpty())
    return;
  Window whole{range.roundedTo(windowUnit), nullptr, {}};
  const std::span old = overlapping(windows, whole.range);
  if (old.size() == 1 && old.front().range.holds(range))
    return;
  for (const Window &window : old)
    whole.range = whole.range.hull(window.range);
  void *memory = mmap(nullptr, whole.range.size(), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    fail("cannot reserve addresses for an array");
  whole.memory = static_cast<char *>(memory);
  // A huge page would also hold the other ranks' parts of each row.
  madvise(memory, whole.range.size(), MADV_NOHUGEPAGE);
  ByteSet fresh = whole.range;
  for (const Window &window : old)
    for (const Range part : window.parts) {
      if (mremap(window.memory + (part.begin - window.range.begin), part.size(), part.size(),
                 MREMAP_MAYMOVE | MREMAP_FIXED,
                 whole.memory + (part.begin - whole.range.begin)) == MAP_FAILED)
        fail("cannot move an array");
      whole.parts.push_back(part);
      fresh = fresh - part;
    }
  whole.parts.insert(whole.parts.end(), fresh.begin(), fresh.end());
  const auto first = windows.begin() + (old.data() - windows.data());
  windows.insert(windows.erase(first, first + std::ssize(old)), std::move(whole));
}

char *Storage::at(Address address) const {
  if (windows.empty())
    return reinterpret_cast<char *>(address);
  const Window &window = overlapping(windows, {address, address + 1}).front();
  return window.memory + (address - window.range.begin);
}

void Storage::release(Range range) const {
  const Address page = getpagesize();
  for (const Window &window : overlapping(windows, range)) {
    const Range part = range & window.range;
    const Range pages{(part.begin + page - 1) / page * page, part.end / page * page};
    if (!pages.isEmpty())
      madvise(at(pages.begin), pages.size(), MADV_DONTNEED);
  }
}

void Storage::pack(const ByteSet &set, Writer &out) const {
  // Many arrays start as zeros. Rank 0 has them all, and would be the bottleneck.
  constexpr std::size_t leastBlank = 256;
  ByteSet blank;
  if (network().rank == 0)
    for (const Range range : set)
      if (range.size() >= leastBlank && isZero(range))
        blank.append(range);
  const ByteSet rest = set - blank;
  out.putSet(blank);
  out.putSet(rest);
  out.bytes.reserve(out.bytes.size() + rest.bytes());
  forEachPart(rest, [&](Range part) { out.putRaw(at(part.begin), part.size()); });
}

std::size_t Storage::unpack(Reader &in) const {
  const ByteSet blank = in.takeSet(), rest = in.takeSet();
  const bool isRoot = network().rank == 0;
  if (!isRoot)
    forEachPart(blank, [&](Range part) { std::memset(at(part.begin), 0, part.size()); });
  forEachPart(rest, [&](Range part) {
    const char *data = in.takeRaw(part.size());
    if (isRoot)
      storeChanges(part, data);
    else
      std::memcpy(at(part.begin), data, part.size());
  });
  return blank.bytes() + rest.bytes();
}

} // namespace parcc::runtime::mpi
