#pragma once

namespace parcc::runtime {

/// The memory of one fork. A small block is kept, so that the next fork finds its pages mapped.
class Scratch {
public:
  explicit Scratch(long bytes);
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch();

  /// Null if no bytes were asked for, or if there are not that many.
  void *data() const;

  struct Block;

private:
  Block *block = nullptr;
};

} // namespace parcc::runtime
