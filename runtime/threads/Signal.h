#pragma once
#include <atomic>
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming): ThreadSanitizer's names, null without it
extern "C" __attribute__((weak)) void __tsan_acquire(void *);
extern "C" __attribute__((weak)) void __tsan_release(void *);
// NOLINTEND(readability-identifier-naming)

namespace parcc::runtime {

/// Two cache lines, as processors fetch them in pairs.
constexpr std::size_t linePair = 128;

/// A program under ThreadSanitizer cannot see the atomics of this library, so it is told of them.
inline void announceRelease(void *address) {
  if (__tsan_release)
    __tsan_release(address);
}
inline void announceAcquire(void *address) {
  if (__tsan_acquire)
    __tsan_acquire(address);
}

/// For each round of a spin.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// A number that grows, and that other threads wait for: spinning at first, and then asleep.
class Signal {
public:
  long get() const { return value.load(std::memory_order_acquire); }

  void set(long next) {
    announceRelease(this);
    value.store(next);
    if (sleepers.load() != 0)
      wakeAll();
  }

  /// Spinning is for when each thread has a core; otherwise it delays the very thread awaited.
  void awaitAtLeast(long wanted, bool maySpin) {
    if (get() < wanted && !spinUntil(wanted, maySpin))
      sleepUntil(wanted);
    announceAcquire(this);
  }

private:
  std::atomic<long> value = 0;
  std::atomic<std::uint32_t> sleepers = 0;
  std::atomic<std::uint32_t> wakeUps = 0; ///< the futex, which has only 32 bits

  bool spinUntil(long wanted, bool maySpin) const;
  void sleepUntil(long wanted);
  void wakeAll();
};

} // namespace parcc::runtime
