// The user's file with generated code at its top and a call at each site.
#pragma once
#include "parcc/IR/DataScope.h"
#include "parcc/IR/Headers.h"
#include "parcc/IR/KeptBody.h"
#include "parcc/IR/Program.h"
#include "parcc/IR/Site.h"
#include "parcc/Support/Settings.h"
#include <set>

namespace parcc::emit {

enum class Language : std::uint8_t { C89, C, Cxx };

struct Nest {
  ir::Site site;
  ir::Program program;
  Place place;
  bool isFootprint = false; ///< it only fetches from the GPU what the original loop touches
};

struct File {
  std::string path;
  std::string text;
  Language language = Language::Cxx;
  TargetKind target = TargetKind::Threads;
  std::set<std::string> predefinedMacros = {};
  ir::Headers headers = {};
  /// Only a compiler will read the output, so generated code can have the line number of its loop.
  bool isTransient = false;
  /// Their sites are in `text` or in `headers`. Two ranges are equal, disjoint, or one inside the
  /// other.
  std::vector<Nest> nests = {};
  std::vector<ir::KeptBody> keptNests = {};
  std::vector<ir::DataScope> scopes = {};
  /// Its output and its ways of ending the program pass through the runtime, which orders them.
  bool isOrdered = false;
  bool isModuleUnit = false;
  /// The user's names that CUDA's headers declare too. In one file, macros replace them.
  std::set<std::string> renamed = {};

  bool isChanged() const {
    return !nests.empty() || !keptNests.empty() || !scopes.empty() || isOrdered;
  }
};

/// In the file's own language for threads. For CUDA it is C++, in which a C file keeps C linkage.
std::string asOneFile(const File &file);

/// Whether the output holds the headers that `-include` names, and is compiled without those flags.
bool holdsForcedHeaders(const File &file);

struct HostAndDevice {
  std::string host;   ///< the user's code and that for threads, in the user's language
  std::string device; ///< kernels and their launchers; it needs none of the user's flags
};
/// For CUDA, where the user's code must not pass through nvcc.
HostAndDevice asTwoFiles(const File &file);

/// The generated code of one nest, for a reader.
std::string asExcerpt(const File &file, const Nest &nest);
std::string asExcerpt(const File &file, const ir::KeptBody &kept);

/// New contents by path, for Clang to read in place of the user's files. They need no other file,
/// as the main one holds `runtimeHeader`, which must have <parcc/ordered.h> if the file needs that.
std::map<std::string, std::string> asOverrides(const File &file, const std::string &runtimeHeader);

} // namespace parcc::emit
