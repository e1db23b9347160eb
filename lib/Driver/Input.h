// A file that is named on parcc's own command line.
#pragma once
#include "Steps.h"
#include "Toolchain.h"
#include "parcc/Frontend/Frontend.h"

namespace parcc::driver {

struct Input {
  /// Throws `Failure`.
  Input(const std::string &path, const Options &options, const Toolchain &toolchain);

  /// A file that only the host's compiler can read, as for GCC's nested functions, gets no nests.
  Translated translateOrKeep(const Options &options, Watchdog &watchdog,
                             const effects::Findings *whole = nullptr) const;

  std::string path;
  Words flags; ///< for the compiler that builds the output
  bool isCxx;
  Words readingFlags; ///< for the frontend, which is to read the file as that compiler would
  std::optional<SourceFile> parsed; ///< if an earlier step has done that
};

} // namespace parcc::driver
