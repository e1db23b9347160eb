#pragma once
#include "parcc/Driver/Watchdog.h"
#include "parcc/IR/Headers.h"
#include "parcc/IR/KeptBody.h"
#include "parcc/IR/Program.h"
#include "parcc/IR/Site.h"
#include "parcc/Support/Settings.h"
#include "parcc/Support/Tracer.h"
#include "llvm/Support/Error.h"

namespace parcc {

struct Replacement {
  ir::Site site;
  ir::Program program;
};

struct Translation {
  bool isCxx = false;
  /// Macros that are defined before the file's first line, and so could capture generated names.
  std::set<std::string> predefinedMacros;
  ir::Headers headers;
  /// In source order. Two ranges are equal, disjoint, or one inside the other.
  std::vector<Replacement> replacements;
  std::vector<ir::KeptBody> keptNests;
  Remarks remarks;
};

/// Parses `text` as the file `path`, and parallelizes all that it can. `flags` are a compiler's,
/// without the input or an output. The error holds Clang's diagnostics. `whole` is what is known of
/// the file from the whole program; without it, the file is judged alone.
llvm::Expected<Translation> translate(const std::string &path, const std::string &text,
                                      const std::vector<std::string> &flags,
                                      const Settings &settings, const Tracer &trace,
                                      Watchdog &watchdog, const effects::Findings *whole = nullptr);

/// What `effects::Program::link` takes for this file.
llvm::Expected<std::string> bitcodeOf(const std::string &path, const std::string &text,
                                      const std::vector<std::string> &flags);

/// Prints nothing.
bool compiles(const std::string &path, const std::string &text,
              const std::vector<std::string> &flags);
/// Whether a C file also compiles as C++. Prints nothing.
bool compilesAsCxx(const std::string &path, const std::string &text,
                   const std::vector<std::string> &flags);

} // namespace parcc
