// A rewritten source in a scratch folder, which passes for the original.
#pragma once
#include "Files.h"
#include "Flags.h"
#include "parcc/Emit/Emit.h"

namespace parcc::driver {

/// `#include "name"` looks beside the file that holds it. A search path to the original's folder
/// would serve every header too, so the copy instead gets a neighbour for each file that it names.
struct Copy {
  /// Writes `text`, which stands for `file`, into `folder`. Copies that one call of a compiler
  /// takes differ in their `number`. Throws `Failure`.
  Copy(const emit::File &file, const std::string &text, const ScratchFolder &folder,
       const std::string &runtimeHeaders, std::size_t number = 0);

  /// The user's flags, among those by which the copy finds its headers and the runtime's, and by
  /// which `__FILE__` and debug information name the original files.
  Words withFlags(const Words &flags, llvm::StringRef compiler) const;
  /// Those alone.
  Words ownFlags(const Words &flags, llvm::StringRef compiler) const;

  std::string path;

private:
  std::string home;  ///< the original's folder; empty for the working one
  std::string links; ///< a folder on the search path, with a link to `home` and one to the runtime
  std::string homeLink, runtimeHeaders;
};

} // namespace parcc::driver
