// Memory that the host cannot address, and that holds some of its data during a data scope: that of
// a GPU, or of the other ranks.
#pragma once
#include "Memos.h"
#include "Rows.h"

namespace parcc::runtime {

/// Its functions act as for a memory that holds nothing. None is pure, as that would need the C++
/// library.
class RemoteMemory {
public:
  /// The one that holds data of this thread, if any does.
  static RemoteMemory *current();

  /// Whether it has a copy of any of the bytes; with `onlyNewer`, one that the host lacks.
  virtual bool holds(Range /*range*/, bool /*onlyNewer*/) { return false; }
  /// Makes the host's copy valid.
  virtual void fetch(const Rows &) {}
  /// Forgets its own copy, whatever that holds.
  virtual void discard(const Rows &) {}
  /// Both, one after the other.
  void settle(const Rows &rows) { fetch(rows), discard(rows); }
  /// The same as `discard`, for an object whose life ends.
  virtual void release(Range range) { discard(range); }
  /// Before the host's code fetches or settles the bytes.
  virtual void charge(const Rows &, bool /*onlyNewer*/) {}
  /// The element, of which it has a part, with the bytes that are worth moving together.
  virtual Rows withNeighbours(Range element) { return element; }
  /// Counts a guard of one element. Returns whether those since the latest nest have cost more than
  /// it would to give up all data.
  virtual bool areGuardsTooCostly() { return false; }
  /// Returns whether it has made the copy itself, which spares the host the source.
  virtual bool copy(Range /*to*/, Range /*from*/) { return false; }
  /// Returns whether it will learn of every write to the bytes.
  virtual bool watch(Range) { return false; }
  /// Every call from outside ends with this. If it holds nothing, it ceases to be current.
  virtual void finishCall() {}

  Memos memos;

protected:
  ~RemoteMemory() = default;
  /// One that was current before gives up its data.
  static void makeCurrent(RemoteMemory *memory);
};

} // namespace parcc::runtime
