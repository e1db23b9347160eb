// The bytes of a message. Most of its numbers are small, and take one byte.
#pragma once
#include "Lattice.h"
#include <cstring>

namespace parcc::runtime::mpi {

struct Writer {
  Bytes bytes;

  void putNumber(unsigned long number) {
    for (; number > 127; number >>= 7)
      bytes.push_back(static_cast<char>(number | 128));
    bytes.push_back(static_cast<char>(number));
  }
  void putRaw(const void *data, std::size_t size) {
    const std::size_t before = bytes.size();
    bytes.resize(before + size);
    std::copy_n(static_cast<const char *>(data), size, bytes.data() + before);
  }
  void putBlock(const void *data, std::size_t size) { putNumber(size), putRaw(data, size); }
  void putSet(const ByteSet &set) {
    const Vector<Lattice> lattices = latticesOf(set);
    putNumber(lattices.size());
    Address previous = 0;
    for (const Lattice &lattice : lattices) {
      putNumber(lattice.first - std::exchange(previous, lattice.first));
      putNumber(lattice.width);
      for (const auto &[count, stride] : std::span(lattice.dimensions).first(2))
        putNumber(count), putNumber(stride);
    }
  }
};

struct Reader {
  const char *next;

  long takeNumber() {
    unsigned long number = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<unsigned char>(*next++);
      number |= (byte & 127UL) << shift;
      if (byte < 128)
        return static_cast<long>(number);
    }
  }
  const char *takeRaw(std::size_t size) { return std::exchange(next, next + size); }
  Bytes takeBlock() {
    const char *first = takeRaw(takeNumber());
    return {first, next};
  }
  ByteSet takeSet() {
    ByteSet set;
    Address first = 0;
    for (long lattices = takeNumber(); lattices > 0; --lattices) {
      first += takeNumber();
      const Address width = takeNumber(), runs = takeNumber(), pitch = takeNumber(),
                    rows = takeNumber(), stride = takeNumber();
      for (Address row = 0; row < rows; ++row)
        for (Address run = 0; run < runs; ++run) {
          const Address begin = first + (row * stride) + (run * pitch);
          set.append({begin, begin + width});
        }
    }
    return set;
  }
};

} // namespace parcc::runtime::mpi
