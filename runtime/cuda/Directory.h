// Which of the host's bytes have a valid copy on the device, as in a directory protocol for cache
// coherence. A byte that is not listed is valid on the host alone.
#pragma once
#include "Range.h"
#include "threads/List.h"

namespace parcc::runtime {

struct Entry {
  enum class State : std::uint8_t {
    Shared,     ///< both copies are valid
    Changed,    ///< kernels may have stored to some elements. The mirror's shadow has the old ones
    Overwritten ///< kernels have stored to every byte
  };
  Range range;
  State state = State::Shared;
  std::uint8_t storeBytes = 0; ///< of the smallest store that may have changed it
  /// It came with an estimate, and may belong to some other object, whose writes nobody reports.
  bool isDoubtful = false;

  bool isDirty() const { return state != State::Shared; }
};

class Directory {
public:
  bool isEmpty() const { return entries.size() == 0; }
  /// The first entry that overlaps the range, cut to it. Its range is empty if there is none.
  Entry firstIn(Range range) const;
  std::size_t bytesIn(Range range, bool onlyDirty) const;
  void set(const Entry &entry);
  void erase(Range range) { replace(range, nullptr); }

  /// `visit` may change the directory within the entry that it gets.
  template <class Visit> void forEach(Range range, Visit visit) const {
    for (Entry entry; !(entry = firstIn(range)).range.isEmpty(); range.begin = entry.range.end)
      visit(entry);
  }
  /// The parts of the range that are not listed.
  template <class Visit> void forEachHole(Range range, Visit visit) const {
    while (!range.isEmpty()) {
      const Range next = firstIn(range).range;
      const Range hole = {range.begin, next.isEmpty() ? range.end : next.begin};
      if (!hole.isEmpty())
        visit(hole);
      range.begin = next.isEmpty() ? range.end : next.end;
    }
  }

private:
  List<Entry> entries; ///< sorted and disjoint

  void replace(Range range, const Entry *entry);
};

} // namespace parcc::runtime
