// A call of GCC or Clang, taken apart.
#pragma once
#include "Flags.h"

namespace parcc::driver {

struct Command {
  struct Source {
    std::size_t index; ///< in `arguments`
    std::string path;
    std::string language; ///< `c` or `c++`
  };

  /// `words` starts with the compiler, or with a launcher such as ccache and then the compiler.
  explicit Command(const Words &words);

  Words compiler;
  std::vector<Flag> arguments;
  /// Empty unless the call makes objects or links, for a machine whose C and C++ parcc knows.
  std::vector<Source> sources;
  bool links = false;

  /// Why compiling each source apart might not give what the call gives; empty if it does.
  /// `isMerged` says that an object is put together from several, as it is for CUDA.
  std::string findObstacle(bool isMerged) const;
  /// The flags that compile a source alone, without those that choose an output.
  Words flagsOf(const Source &source) const;
  /// Those that give only the source's diagnostics, and its file of dependencies.
  Words checkFlagsOf(const Source &source) const;
  /// Where a call that does not link puts the source's object.
  std::string objectOf(const Source &source) const;
  /// Where a call that links puts its output.
  std::string programPath() const;
  bool asksForDependencies() const;
  /// Whether it asks for any diagnostics but the compiler's default ones.
  bool choosesWarnings() const;
  /// Whether a link could compile a source again and get what this call gets, and an object may say
  /// how.
  bool isRepeatable() const;

private:
  const Flag *last(llvm::StringRef option) const;
};

} // namespace parcc::driver
