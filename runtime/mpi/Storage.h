// Where a rank keeps the bytes of rank 0's addresses. Rank 0 has them in place. Another rank
// reserves windows of addresses, in which only the pages that it touches take memory.
#pragma once
#include "Message.h"

namespace parcc::runtime::mpi {

class Storage {
public:
  /// Makes the range contiguous on this rank, which may move all that it had.
  void reserve(Range range);
  /// The address must have been reserved.
  char *at(Address address) const;
  /// Gives back the whole pages in the range.
  void release(Range range) const;

  /// The set, and its bytes.
  void pack(const ByteSet &set, Writer &out) const;
  /// Returns how many bytes it has stored.
  std::size_t unpack(Reader &in) const;

private:
  struct Window {
    Range range;
    char *memory;
    /// A mapping can be moved only by its parts, if it was put together from some.
    Vector<Range> parts;
  };
  Vector<Window> windows; ///< sorted and disjoint
};

inline Storage &storage() { return instanceOf<Storage>(); }

} // namespace parcc::runtime::mpi
