#include "Segments.h"
#include <algorithm>
#include <bit>

namespace parcc::runtime {
namespace {

template <class Visit> void forEachEnd(const Footprints &footprints, Visit visit) {
  for (const Footprint &part : footprints.parts())
    for (const Access &access : part.accesses)
      if (access.isWrite) {
        visit(access.low);
        visit(access.low + access.bytes);
      }
}

} // namespace

std::size_t Segments::positionOf(unsigned long page) {
  Lookup &lookup = recent[page % recentPages];
  if (lookup.page != page)
    lookup = {page, std::size_t(std::ranges::lower_bound(pages, page) - pages.begin())};
  return lookup.position;
}

bool Segments::cut(const Footprints &footprints) {
  if (!recent.assign(recentPages, {}))
    return false;
  bool fits = true;
  forEachEnd(footprints, [&](unsigned long address) {
    const unsigned long page = address >> pageBits;
    if (std::exchange(recent[page % recentPages].page, page) != page)
      fits &= pages.add(page) != nullptr;
  });
  std::ranges::sort(pages);
  pages.truncate(std::unique(pages.begin(), pages.end()) - pages.begin());
  const std::size_t words = pages.size() * wordsInPage;
  if (!fits || !recent.assign(recentPages, {}) || !marks.assign(words, 0) ||
      !marksBefore.assign(words + 1, 0))
    return false;
  forEachEnd(footprints, [&](unsigned long address) {
    marks[positionOf(address >> pageBits) * wordsInPage + (address >> wordBits) % wordsInPage] |=
        1UL << address % 64;
  });
  for (std::size_t word = 0; word < words; ++word)
    marksBefore[word + 1] = ends += std::popcount(marks[word]);
  return true;
}

std::uint32_t Segments::numberAt(unsigned long address) {
  const std::size_t position = positionOf(address >> pageBits);
  if (position == pages.size() || pages[position] != address >> pageBits)
    return marksBefore[position * wordsInPage];
  const std::size_t word = position * wordsInPage + (address >> wordBits) % wordsInPage;
  return marksBefore[word] + std::popcount(marks[word] << (63 - address % 64));
}

} // namespace parcc::runtime
