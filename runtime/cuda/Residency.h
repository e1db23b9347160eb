// The data that one thread of the host has on the device.
#pragma once
#include "Mirrors.h"
#include "Staging.h"
#include "scopes/RemoteMemory.h"

namespace parcc::runtime {

/// Bytes that a nest touches.
struct Use {
  Range range;
  Address base;
  int flags;
  Rows rows = range; ///< the part of the range that it may touch

  bool has(int flag) const { return (flags & flag) != 0; }
  bool isWritten() const { return has(PARCC_COPY_OUT); }
  bool mayHaveGaps() const { return has(PARCC_HAS_GAPS | PARCC_IS_ESTIMATE); }
  bool needsOldValues() const { return has(PARCC_COPY_IN) || mayHaveGaps(); }
};

class Residency final : public RemoteMemory {
public:
  /// This thread's, if it has one.
  static Residency *current();
  /// Null if memory is short.
  static Residency *open(const Device &device);
  /// Ends this thread's if it holds nothing. Every call from outside ends with this.
  static void closeIfEmpty();

  explicit Residency(const Device &device) : device(device) {}

  /// The uses are sorted. After a failure, only `settle` may follow.
  Error load(std::span<const Use> uses);
  /// Before the first kernel that may store to them, and after the last.
  Error beginStores(std::span<const Use> uses);
  void endStores(std::span<const Use> uses);
  /// Whether the host's writes to the use are sure to be reported, so that it may stay.
  bool mayKeep(const Use &use);
  char *addressOf(Address address) const { return mirrors.of(address).at(address); }

  bool holds(Range range, bool onlyNewer) override {
    return directory.bytesIn(range, onlyNewer) != 0;
  }
  void fetch(const Rows &rows) override;
  void discard(const Rows &rows) override;
  void release(Range range) override;
  void charge(const Rows &rows, bool onlyNewer) override;
  Rows withNeighbours(Range element) override;
  bool areGuardsTooCostly() override;
  bool copy(Range to, Range from) override;
  bool watch(Range range) override { return directory.bytesIn(range, false) == range.size(); }
  void finishCall() override { closeIfEmpty(); }

  const Device device;
  Directory directory;
  parcc_nest *latestNest = nullptr; ///< whose profile counts the copies

private:
  /// The doubtful bytes in the range were copied while the object at `base` lived.
  struct Claim {
    Address base;
    Range range;
  };
  Mirrors mirrors{device};
  Staging staging{device};
  List<Claim> claims; ///< sorted by base
  /// These two start again with each nest.
  Readahead readahead;
  std::size_t guards = 0;

  Claim *claimOf(Address base) const;
  Error reserve(std::span<const Use> uses);
  void distrust(const Use &use);
  Error findMissing(const Use &use, List<Entry> &missing);
  Error copyToShadow(const Batch &batch);
  Batch firstBatchOf(std::span<const Entry> pieces, bool overwritesGaps) const;
  template <class Copy>
  Error inBatches(std::span<const Entry> pieces, bool overwritesGaps, Copy copy) const;
};

} // namespace parcc::runtime
