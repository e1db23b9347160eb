// Why a chunk did not reach its end.
#pragma once
#include <csignal>

namespace parcc::runtime {

/// A call of a function that ends the program.
struct Termination {
  void (*call)(const Termination &);
  int number; ///< the status, or the line of an assertion
  const char *assertion, *file, *function;
};

struct Stop {
  enum class Kind { None, Leaves, Ends, Throws, Faults, IsAbandoned };
  Kind kind = Kind::None;
  union {
    Termination termination;
    void *exception; ///< for the C++ layer to throw again
    siginfo_t fault;
  };
};

} // namespace parcc::runtime
