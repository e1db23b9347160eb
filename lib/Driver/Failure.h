#pragma once
#include "llvm/Support/raw_ostream.h"
#include <stdexcept>

namespace parcc::driver {

/// Ends the run with status 1. The message is empty if a compiler has given its own.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void printFailure(const Failure &failure) {
  if (*failure.what() != '\0')
    llvm::errs() << "parcc: error: " << failure.what() << '\n';
}

/// A wrong call, which ends the run with status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

} // namespace parcc::driver
