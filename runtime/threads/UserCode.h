// Where a thread can be abandoned without leaving a lock of a library held.
#pragma once
#include <cstdint>
#include <ucontext.h>

namespace parcc::runtime {

struct CodeRange {
  std::uintptr_t low = 0, high = 0;
  bool holds(std::uintptr_t address) const { return low <= address && address < high; }
};

/// The code around a function of the user's, without the libraries that are linked in with it.
CodeRange userCodeAround(std::uintptr_t function);
/// The code of the C library. In a static program, that is all that follows the user's code.
CodeRange systemCode(std::uintptr_t function);

/// Where a signal has interrupted the thread.
std::uintptr_t instructionOf(const ucontext_t &context);

} // namespace parcc::runtime
