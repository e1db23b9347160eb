// The memory of the emulated device, and what is known of each of its bytes.
#pragma once
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace parcc::emulator {

using Address = std::uintptr_t;

enum class AccessKind : std::uint8_t { Read, Write, Atomic };

struct Access {
  Address address;
  std::size_t bytes;
  AccessKind kind;

  bool isWithin(Address begin, std::size_t size) const {
    return address - begin < size && bytes <= size - (address - begin);
  }
  /// As in "read of 8 bytes".
  std::string str() const;
};

/// Each allocation is a mapping of its own, far from any other.
class GlobalMemory {
public:
  /// Null if the host has no room. The first `skipped` bytes are out of bounds.
  void *allocate(std::size_t skipped, std::size_t bytes);
  void release(void *allocation);
  std::size_t bytesInUse() const { return used; }
  /// Faults unless the access is within an allocation, and reads only what has been written.
  void check(const Access &access);
  /// Faults unless the bytes lie within an allocation.
  void checkBounds(const void *memory, std::size_t bytes);
  /// What nothing has written stays so in the copy.
  void copy(void *to, const void *from, std::size_t bytes);

private:
  struct Allocation {
    Address begin;
    std::size_t bytes;
    std::size_t mappedBytes;
    std::vector<std::uint8_t> isWritten;
  };
  std::map<Address, Allocation> allocations; ///< by the start of their mapping
  Allocation *lastUsed = nullptr;
  std::size_t used = 0;

  Allocation &allocationOf(const Access &access);
};

/// The `__shared__` variables, which the blocks of a grid use one after the other.
class SharedMemory {
public:
  SharedMemory(Address begin, Address end);

  /// The gap after the last variable counts, as those between the others do.
  bool holds(Address address) const {
    return !bytes.empty() && address - begin < bytes.size() + gap;
  }
  void beginBlock() { firstPhase = ++phase; }
  void passBarrier() { ++phase; }
  /// Faults on an access outside a variable, a read of what the block has not written, and a race.
  void check(const Access &access, unsigned thread);

private:
  /// Who accessed a byte in one way, in the last phase in which anyone did.
  struct Use {
    std::uint64_t phase = 0;
    unsigned thread = 0;
    bool byOthersToo = false;
  };
  struct Byte {
    Use read, write, atomic;
    bool isInVariable = false;
  };

  static constexpr std::size_t gap = 4096;
  Address begin;
  std::vector<Byte> bytes;
  std::uint64_t phase = 0; ///< counts the stretches between barriers
  std::uint64_t firstPhase = 0;
};

} // namespace parcc::emulator
