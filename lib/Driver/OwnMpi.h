#pragma once
#include "llvm/ADT/StringRef.h"

namespace parcc {

/// Whether the code calls one of the functions that start MPI.
bool startsMpi(llvm::StringRef bitcode);

} // namespace parcc
