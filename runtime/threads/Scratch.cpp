#include "Scratch.h"
#include "Environment.h"
#include "Signal.h"
#include <climits>
#include <cstdlib>
#include <sys/mman.h>

namespace parcc::runtime {

/// The data follows it.
struct alignas(linePair) Scratch::Block {
  long capacity;
};

namespace {

constexpr long hugePage = 2L << 20;

/// Enough for the panels of a contraction. A block that grows with the program's data is freed, as
/// the program may need that memory next.
long mostKept() { return hugePage * (environment().threads + 1); }

constinit std::atomic<Scratch::Block *> kept = nullptr;

Scratch::Block *exchangeKept(Scratch::Block *block) {
  announceRelease(&kept);
  Scratch::Block *before = kept.exchange(block, std::memory_order_acq_rel);
  announceAcquire(&kept);
  return before;
}

Scratch::Block *allocate(long bytes) {
  const std::size_t alignment = bytes >= hugePage ? hugePage : linePair;
  const std::size_t size = (sizeof(Scratch::Block) + bytes + alignment - 1) / alignment * alignment;
  auto *block = static_cast<Scratch::Block *>(std::aligned_alloc(alignment, size));
  if (!block)
    return nullptr;
  if (bytes >= hugePage)
    madvise(block, size, MADV_HUGEPAGE);
  block->capacity = static_cast<long>(size - sizeof(Scratch::Block));
  return block;
}

__attribute__((destructor(101))) void freeKept() { std::free(exchangeKept(nullptr)); }

} // namespace

Scratch::Scratch(long bytes) {
  if (bytes <= 0 || bytes > LONG_MAX / 2)
    return;
  block = exchangeKept(nullptr);
  if (block && block->capacity >= bytes)
    return;
  std::free(block);
  block = allocate(bytes);
}

Scratch::~Scratch() {
  if (block)
    std::free(block->capacity <= mostKept() ? exchangeKept(block) : block);
}

void *Scratch::data() const { return block ? block + 1 : nullptr; }

} // namespace parcc::runtime
