#pragma once
#include <atomic>

namespace parcc::runtime {

/// While it lives, the thread's chunk is not abandoned, as the runtime may hold a lock.
class Shield {
public:
  Shield() { set(true); }
  Shield(const Shield &) = delete;
  Shield &operator=(const Shield &) = delete;
  ~Shield() { set(wasUp); }

  static bool isUp() { return up; }
  /// For a jump that passes the destructor by.
  static void set(bool isUp) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    up = isUp;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

private:
  static inline thread_local constinit bool up = false;
  bool wasUp = up;
};

} // namespace parcc::runtime
