// Whether `main` is running. Before and after it, a static constructor or destructor of a file that
// parcc has not seen may call the program's functions.
#include "parcc/runtime.h"
#include <atomic>
#include <cstdlib>

namespace {

constinit std::atomic<bool> isInMain = false;

} // namespace

int parcc_enter_main() {
  // It runs before the destructors of all objects that were made before `main`.
  isInMain = std::atexit([] { isInMain = false; }) == 0;
  return 0;
}

void parcc_leave_main(const int *) { isInMain = false; }

int parcc_is_in_main() { return isInMain.load(std::memory_order_relaxed); }
