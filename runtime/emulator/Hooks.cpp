// What kernels call. They are compiled with -fsanitize=thread, which puts a call before each access
// to memory; the emulator answers in place of ThreadSanitizer. Host code in the same file calls
// these too, and passes straight through.
#include "Fault.h"
#include "Grid.h"
#include <cstring>

namespace parcc::emulator {
namespace {

Grid &callingGrid() {
  Grid *grid = Grid::leaveKernel();
  if (!grid)
    fault("a barrier or a shuffle outside a kernel");
  return *grid;
}

/// The default `site` is where the calling hook returns to.
void check(const void *address, std::size_t bytes, AccessKind kind, bool isAligned,
           Site site = __builtin_return_address(0)) {
  if (Grid *grid = Grid::leaveKernel()) {
    if (bytes != 0)
      grid->check({reinterpret_cast<Address>(address), bytes, kind}, isAligned, site);
    grid->enterKernel();
  }
}

} // namespace

void synchronize(int line) {
  Grid &grid = callingGrid();
  grid.synchronize(line);
  grid.enterKernel();
}

unsigned shuffleDown(unsigned word, int lanes) { return shuffleDown(word, lanes, warpLanes); }

unsigned shuffleDown(unsigned word, int lanes, int width) {
  Grid &grid = callingGrid();
  word = grid.shuffleDown(word, lanes, width);
  grid.enterKernel();
  return word;
}

void checkAtomic(const void *address, unsigned long bytes, const void *site) {
  check(address, bytes, AccessKind::Atomic, true, site);
}

void copyVector(void *to, const void *from) {
  constexpr std::size_t bytes = 16;
  check(from, bytes, AccessKind::Read, true);
  check(to, bytes, AccessKind::Write, true);
  std::memcpy(to, from, bytes);
}

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): the compilers' names
extern "C" {

// Under -fsanitize-coverage=trace-pc, which lets the counters see branches that skip no access.
void __sanitizer_cov_trace_pc() {
  if (Grid *grid = Grid::isCounting() ? Grid::leaveKernel() : nullptr) {
    grid->enterBasicBlock(__builtin_return_address(0));
    grid->enterKernel();
  }
}

void __tsan_init() {}
void __tsan_func_entry(void *) {}
void __tsan_func_exit() {}
void __tsan_vptr_read(void **) {}
void __tsan_vptr_update(void **, void *) {}

void __tsan_read_range(const void *address, std::size_t bytes) {
  check(address, bytes, AccessKind::Read, false);
}
void __tsan_write_range(const void *address, std::size_t bytes) {
  check(address, bytes, AccessKind::Write, false);
}
void *__tsan_memset(void *to, int value, std::size_t bytes) {
  check(to, bytes, AccessKind::Write, false);
  return std::memset(to, value, bytes);
}
void *__tsan_memmove(void *to, const void *from, std::size_t bytes) {
  check(from, bytes, AccessKind::Read, false);
  check(to, bytes, AccessKind::Write, false);
  return std::memmove(to, from, bytes);
}
void *__tsan_memcpy(void *to, const void *from, std::size_t bytes) {
  return __tsan_memmove(to, from, bytes);
}

// No scalar of a kernel has 16 bytes: such an access is two that the compiler has merged.
#define PARCC_ACCESS_HOOKS(bytes)                                                                  \
  void __tsan_read##bytes(const void *at) { check(at, bytes, AccessKind::Read, bytes < 16); }      \
  void __tsan_write##bytes(const void *at) { check(at, bytes, AccessKind::Write, bytes < 16); }    \
  void __tsan_unaligned_read##bytes(const void *at) { check(at, bytes, AccessKind::Read, false); } \
  void __tsan_unaligned_write##bytes(const void *at) { check(at, bytes, AccessKind::Write, false); }
PARCC_ACCESS_HOOKS(1)
PARCC_ACCESS_HOOKS(2)
PARCC_ACCESS_HOOKS(4)
PARCC_ACCESS_HOOKS(8)
PARCC_ACCESS_HOOKS(16)

// The atomics of host code are replaced, not just announced.
#define PARCC_UPDATE_HOOK(bits, name, builtin)                                                     \
  std::uint##bits##_t __tsan_atomic##bits##_##name(std::uint##bits##_t *at,                        \
                                                   std::uint##bits##_t value, int) {               \
    return builtin(at, value, __ATOMIC_SEQ_CST);                                                   \
  }
#define PARCC_COMPARE_HOOK(bits, name)                                                             \
  bool __tsan_atomic##bits##_##name(std::uint##bits##_t *at, std::uint##bits##_t *expected,        \
                                    std::uint##bits##_t value, int, int) {                         \
    return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST,               \
                                       __ATOMIC_SEQ_CST);                                          \
  }
#define PARCC_ATOMIC_HOOKS(bits)                                                                   \
  std::uint##bits##_t __tsan_atomic##bits##_load(const std::uint##bits##_t *at, int) {             \
    return __atomic_load_n(at, __ATOMIC_SEQ_CST);                                                  \
  }                                                                                                \
  std::uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(                                  \
      std::uint##bits##_t *at, std::uint##bits##_t expected, std::uint##bits##_t value, int,       \
      int) {                                                                                       \
    return __sync_val_compare_and_swap(at, expected, value);                                       \
  }                                                                                                \
  PARCC_COMPARE_HOOK(bits, compare_exchange_strong)                                                \
  PARCC_COMPARE_HOOK(bits, compare_exchange_weak)                                                  \
  PARCC_UPDATE_HOOK(bits, store, __atomic_exchange_n)                                              \
  PARCC_UPDATE_HOOK(bits, exchange, __atomic_exchange_n)                                           \
  PARCC_UPDATE_HOOK(bits, fetch_add, __atomic_fetch_add)                                           \
  PARCC_UPDATE_HOOK(bits, fetch_sub, __atomic_fetch_sub)                                           \
  PARCC_UPDATE_HOOK(bits, fetch_and, __atomic_fetch_and)                                           \
  PARCC_UPDATE_HOOK(bits, fetch_or, __atomic_fetch_or)                                             \
  PARCC_UPDATE_HOOK(bits, fetch_xor, __atomic_fetch_xor)                                           \
  PARCC_UPDATE_HOOK(bits, fetch_nand, __atomic_fetch_nand)
PARCC_ATOMIC_HOOKS(8)
PARCC_ATOMIC_HOOKS(16)
PARCC_ATOMIC_HOOKS(32)
PARCC_ATOMIC_HOOKS(64)

void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int) {}
}
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

} // namespace parcc::emulator
