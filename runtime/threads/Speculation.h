// Runs code that goes ahead of a loop, and so may read what the loop never would.
#pragma once
#include "Forall.h"

namespace parcc::runtime {

enum class Outcome {
  Done,
  Failed,
  Faulted, ///< the other steps were cut short anywhere, so what they have built may be torn
};

/// Calls `step` with each number below the count, until it returns false. One thread takes them in
/// order. The program sees no fault, and no change to `errno` or the floating-point flags.
Outcome speculate(const Body &body, long count, long threads, bool (*step)(void *, long),
                  void *context);

template <class Step> Outcome speculate(const Body &body, long count, long threads, Step step) {
  return speculate(
      body, count, threads,
      [](void *own, long number) -> bool { return (*static_cast<Step *>(own))(number); }, &step);
}

} // namespace parcc::runtime
