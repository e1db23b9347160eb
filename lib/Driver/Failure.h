#pragma once
#include "llvm/Support/raw_ostream.h"
#include <stdexcept>

namespace parcc::driver {

/// Ends the run with status 1. The message is empty if a compiler has given its own.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Clang rejects a file. The message is what it says.
struct Unreadable : Failure {
  using Failure::Failure;
};

inline void printFailure(const Failure &failure) {
  if (dynamic_cast<const Unreadable *>(&failure))
    llvm::errs() << failure.what();
  else if (*failure.what() != '\0')
    llvm::errs() << "parcc: error: " << failure.what() << '\n';
}

/// A wrong call, which ends the run with status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

} // namespace parcc::driver
