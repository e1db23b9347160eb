// The user's file with generated code at its top and a call at each site.
#pragma once
#include "parcc/IR/Program.h"
#include "parcc/IR/Site.h"
#include "parcc/Support/Settings.h"
#include <set>

namespace parcc::emit {

enum class Language : std::uint8_t { C89, C, Cxx };

struct Nest {
  ir::Site site;
  ir::Program program;
};

struct File {
  std::string path;
  std::string text;
  Language language = Language::Cxx;
  TargetKind target = TargetKind::Threads;
  std::set<std::string> predefinedMacros = {};
  /// Their sites are in `text`. Two ranges are equal, disjoint, or one inside the other.
  std::vector<Nest> nests = {};
};

/// In the file's own language for threads. For CUDA it is C++, in which a C file keeps C linkage.
std::string asOneFile(const File &file);

struct HostAndDevice {
  std::string host;   ///< the user's code, in its own language
  std::string device; ///< all generated code; it needs none of the user's flags
};
/// For CUDA, where the user's code must not pass through nvcc.
HostAndDevice asTwoFiles(const File &file);

} // namespace parcc::emit
