// The other ranks' memory, as the guards in rank 0's own code see it.
#pragma once
#include "Arrays.h"
#include "Coherence.h"
#include "scopes/Readahead.h"
#include "scopes/RemoteMemory.h"

namespace parcc::runtime::mpi {

class HostView final : public RemoteMemory {
public:
  void beforeNest(const Arrays &arrays);
  /// Takes back all that may not stay.
  void afterNest(const Arrays &arrays);
  /// How many of these bytes rank 0 lacks.
  std::size_t countStale(const ByteSet &bytes);
  ByteSet withoutShared(const ByteSet &bytes) const { return bytes - shared; }
  std::size_t countShared() const { return shared.bytes(); }
  bool isReadable(const ByteSet &bytes);
  /// For a nest that rank 0 runs alone after all. Once those have cost as much as fetching all data
  /// would, that follows, and nests are cheap to turn down again.
  void noteRefusal(double seconds);

  bool holds(Range range, bool onlyNewer) override;
  void fetch(const Rows &rows) override { fetch(ByteSet::of(rows)); }
  void discard(const Rows &rows) override { discard(ByteSet::of(rows)); }
  Rows withNeighbours(Range element) override;
  bool areGuardsTooCostly() override;
  bool watch(Range range) override { return (ByteSet(range) - shared).isEmpty(); }
  void finishCall() override;

private:
  /// The arrays of the nests since rank 0 last had them to itself. A write to any other byte
  /// concerns no other rank.
  ByteSet shared;
  ByteSet passing;  ///< of those, the ones that stay only for the current nest
  ByteSet readable; ///< of those, the ones that have been probed
  /// Discards that `shared` has not yet been cut by.
  Vector<Range> dropped;
  bool hasFlags = false; ///< other ranks may have raised floating-point flags
  /// These start again with each nest.
  Readahead readahead;
  MissStream misses;
  std::size_t guards = 0;
  double secondsFetching = 0, secondsRefusing = 0;

  void fetch(const ByteSet &bytes);
  void discard(const ByteSet &bytes);
  void applyDropped();
};

inline HostView &hostView() { return instanceOf<HostView>(); }

} // namespace parcc::runtime::mpi
