// Numbers the stretches of memory between the ends of all writes. A write covers whole segments, so
// two accesses, of which one is a write, overlap exactly if they share a segment.
#pragma once
#include "Footprints.h"

namespace parcc::runtime {

class Segments {
public:
  /// Takes memory for the pages that are written, and for no others.
  bool cut(const Footprints &footprints);

  std::uint32_t count() const { return ends + 1; }
  std::uint32_t numberAt(unsigned long address);

private:
  static constexpr unsigned pageBits = 12, wordBits = 6;
  static constexpr std::size_t wordsInPage = 1 << (pageBits - wordBits), recentPages = 1024;

  struct Lookup {
    unsigned long page = ~0UL;
    std::size_t position = 0; ///< of the first page that is not before it
  };
  List<unsigned long> pages;
  List<Lookup> recent;
  List<unsigned long> marks;       ///< a bit for each byte of the pages
  List<std::uint32_t> marksBefore; ///< each word of those
  std::uint32_t ends = 0;

  std::size_t positionOf(unsigned long page);
};

} // namespace parcc::runtime
