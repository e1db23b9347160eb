// What the iterations of a loop touch by way of index arrays, as its slice has noted it.
#pragma once
#include "List.h"
#include "Signal.h"
#include "States.h"
#include <array>

namespace parcc::runtime {

struct AddressRange {
  unsigned long low, high;
};

struct Access {
  unsigned long low;
  std::uint32_t bytes, iteration : 31, isWrite : 1;
};

/// Of some iterations in a row.
struct alignas(linePair) Footprint {
  List<Access> accesses;
  List<Access> carried;       ///< with the numbers of variables for addresses
  List<AddressRange> indices; ///< what the slice has read
  /// For each of its loads, the range that is still growing.
  std::array<AddressRange, 16> growing = {};
  std::size_t mostAccesses = 0;
};

class Footprints {
public:
  Footprints() = default;
  Footprints(const Footprints &) = delete;
  Footprints &operator=(const Footprints &) = delete;
  ~Footprints();

  /// Runs the slice, and returns whether it has come to its end. It gives up at about so many
  /// accesses. Only once.
  bool inspect(const Body &body, long first, long last, long threads, double accesses);

  /// In the order of the iterations.
  std::span<Footprint> parts() const { return {all, count}; }
  std::size_t accessCount() const;
  /// Sorted, and apart.
  List<AddressRange> indices;

private:
  Footprint *all = nullptr;
  std::size_t count = 0;

  bool gatherIndices();
};

/// A copy of the index arrays, to tell whether an inspection still holds.
class IndexSnapshot {
public:
  bool take(List<AddressRange> &indices);
  bool isCurrent(const Body &body, long threads) const;
  std::size_t size() const { return bytes.size(); }

private:
  struct Piece {
    const char *original;
    std::size_t offset, size;
  };
  List<Piece> pieces;
  List<char> bytes;
};

} // namespace parcc::runtime
