#pragma once
#include <atomic>

namespace parcc::runtime {

/// While it lives, the thread's chunk is not abandoned, as the runtime may hold a lock.
class CriticalSection {
public:
  CriticalSection() { set(true); }
  CriticalSection(const CriticalSection &) = delete;
  CriticalSection &operator=(const CriticalSection &) = delete;
  ~CriticalSection() { set(wasEntered); }

  static bool isEntered() { return entered; }
  /// For a jump that passes the destructor by.
  static void set(bool isEntered) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    entered = isEntered;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

private:
  static inline thread_local constinit bool entered = false;
  bool wasEntered = entered;
};

} // namespace parcc::runtime
