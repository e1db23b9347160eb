// What the parts of the runtime for kept bodies call each other by.
#pragma once
#include "Transcript.h"
#include "parcc/forall.h"
#include <span>

namespace parcc::runtime {

/// What the C++ layer adds to a loop.
struct CxxHooks {
  /// Runs a chunk. If that throws, it returns 1 and sets the exception.
  int (*call)(const parcc_loop &, void *inputs, long first, long last, void *part,
              void *&exception);
  void (*discard)(void *exception);
  /// Around a loop that uses the standard streams. The first fails if it cannot order them.
  bool (*takeStreams)();
  void (*returnStreams)();
};

class States;
struct TaskGraph;

/// One call of a loop.
struct Body {
  const parcc_loop &loop;
  void *inputs;
  const CxxHooks *cxx = nullptr;
  const States *states = nullptr;   ///< without them, the chunks must run in order
  const TaskGraph *tasks = nullptr; ///< if the chunks depend on each other

  bool has(int traits) const { return (loop.parcc_traits & traits) != 0; }
  const parcc_work_arrays *workArrays() const {
    return has(PARCC_HAS_WORK_ARRAYS) ? loop.parcc_work : nullptr;
  }
  std::span<const parcc_work_array> arrays() const {
    const parcc_work_arrays *work = workArrays();
    return work ? std::span(work->parcc_arrays, work->parcc_count) : std::span<parcc_work_array>();
  }
  const parcc_slice *slice() const { return has(PARCC_HAS_SLICE) ? loop.parcc_slice_of : nullptr; }
  /// Whether its chunks need a `GuardedThread`.
  bool isGuarded() const { return cxx || has(PARCC_PRINTS | PARCC_MAY_STOP); }
};

} // namespace parcc::runtime

// A program and its shared libraries may each hold a copy of the runtime, and share only the names
// that start with `parcc_`. The C++ layer must use the copy that the renamed functions use.
extern "C" {
/// Sets the exception if the loop has ended with one.
long parcc_forall_hooked(const parcc::runtime::Body &body, parcc_pace &pace, long trips,
                         void *&exception);
/// Adds to the log of this thread's chunk, or delivers at once if there is none.
void parcc_write_ordered(const parcc::runtime::Output &output, const char *bytes, std::size_t size);

int parcc_puts(const char *text);
[[noreturn]] void parcc_exit(int status);
}

/// For the same reason, a copy that has one of these files has all three.
#define PARCC_LINK_WITH(function) [[gnu::used]] static constexpr auto linkWith##function = function
