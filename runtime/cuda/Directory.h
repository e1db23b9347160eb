// Which of the host's bytes have a valid copy on the device, as in a directory protocol for cache
// coherence. A byte that is not listed is valid on the host alone.
#pragma once
#include "scopes/Rows.h"
#include "threads/List.h"

namespace parcc::runtime {

struct Entry {
  enum class State : std::uint8_t {
    Absent,     ///< only as an argument: the bytes are not to be listed
    Shared,     ///< both copies are valid
    Changed,    ///< kernels may have stored to some elements. The mirror's shadow has the old ones
    Overwritten ///< kernels have stored to every byte
  };
  Range range;
  State state = State::Shared;
  std::uint8_t storeBytes = 0; ///< of the smallest store that may have changed it
  /// It came with an estimate, and may belong to some other object, whose writes nobody reports.
  bool isDoubtful = false;

  bool isDirty() const { return state > State::Shared; }
};

class Directory {
public:
  bool isEmpty() const { return entries.size() == 0; }
  /// The first entry that overlaps the range, cut to it. Its range is empty if there is none.
  Entry firstIn(Range range) const;
  std::size_t bytesIn(const Rows &rows, bool onlyDirty) const;
  void set(const Entry &entry);
  /// The same for each, in one pass if they are sorted.
  void setAll(std::span<const Entry> changes);
  void erase(const Rows &rows);

  /// `visit` may change the directory within the entry that it gets.
  template <class Visit> void forEach(const Rows &rows, Visit visit) const {
    Range rest = rows.hull;
    for (Entry entry; !(entry = firstIn(rest)).range.isEmpty(); rest.begin = entry.range.end)
      (rows & entry.range).forEach([&](Range row) {
        visit(Entry{row, entry.state, entry.storeBytes, entry.isDoubtful});
      });
  }
  /// The parts of the rows that are not listed.
  template <class Visit> void forEachHole(const Rows &rows, Visit visit) const {
    for (Range range = rows.hull; !range.isEmpty();) {
      const Range next = firstIn(range).range;
      const Range hole = {range.begin, next.isEmpty() ? range.end : next.begin};
      (rows & hole).forEach(visit);
      range.begin = next.isEmpty() ? range.end : next.end;
    }
  }

private:
  List<Entry> entries; ///< sorted and disjoint
};

} // namespace parcc::runtime
