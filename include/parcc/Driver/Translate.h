#pragma once
#include "parcc/Driver/Watchdog.h"
#include "parcc/Frontend/Frontend.h"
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
  bool isCxx = false, isModuleUnit = false;
  /// Macros that are defined before the file's first line, and so could capture generated names.
  std::set<std::string> predefinedMacros;
  ir::Headers headers;
  /// In source order. Two ranges are equal, disjoint, or one inside the other.
  std::vector<Replacement> replacements;
  std::vector<ir::KeptBody> keptNests;
  std::vector<ir::DataScope> scopes;
  std::vector<Replacement> footprints; ///< of the serial loops in them
  Remarks remarks;
  effects::Doubts doubts;
};

/// Parallelizes all that it can. `path` and `flags` are those that the file was parsed with.
/// `whole` is what is known of it from the whole program; without that, it is judged alone.
Translation translate(const SourceFile &file, const std::string &path,
                      const std::vector<std::string> &flags, const Settings &settings,
                      const Tracer &trace, Watchdog &watchdog, const effects::Findings *whole);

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
