// Device memory that stands for ranges of the host's addresses. It says nothing of their contents.
#pragma once
#include "Device.h"
#include "Directory.h"
#include "scopes/Readahead.h"

namespace parcc::runtime {

/// Device memory, of which the first bytes are skipped to give an array the host's alignment.
struct Allocation {
  void *start = nullptr;
  char *data = nullptr;

  Error make(const parcc_cuda_driver &driver, std::size_t bytes, std::size_t skipped = 0);
  Error release(const parcc_cuda_driver &driver);
};

/// How much to skip for bytes from `first` on, so that the device's pointer for `base` is a
/// multiple of 256, plus the remainder of `base` by 16.
std::size_t skipFor(Address base, Address first);

/// The pointer that stands for `base`, if `copy` stands for the byte at `first`.
inline void *baseOfCopy(const char *copy, Address base, Address first) {
  return reinterpret_cast<void *>(PARCC_ADDRESS(copy) - (first - base));
}

struct Mirror {
  Range range; ///< of whole vectors
  Address base;
  Allocation memory = {};
  Allocation shadow = {}; ///< the host's values of the bytes that are `Changed`, if there are any
  unsigned merges = 0;
  MissStream misses = {};

  char *at(Address address) const { return memory.data + (address - range.begin); }
  char *shadowAt(Address address) const { return shadow.data + (address - range.begin); }
};

class Mirrors {
public:
  explicit Mirrors(const Device &device) : device(device) {}

  /// Sees to it that one mirror holds all of the range. Others may move.
  Error reserve(Range range, Address base, const Directory &directory);
  Error addShadow(Mirror &mirror) const;
  /// Frees those in the range of which the directory lists nothing.
  void releaseUnused(Range range, const Directory &directory);

  std::size_t count() const { return mirrors.size(); }
  Mirror &of(Address address) const { return overlapping(mirrors, {address, address + 1}).front(); }

private:
  const Device &device;
  List<Mirror> mirrors; ///< sorted and disjoint

  Error moveInto(Mirror &whole, const Mirror &part, const Directory &directory) const;
  void release(Mirror &mirror) const;
};

} // namespace parcc::runtime
