// A call of GCC or Clang, taken apart.
#pragma once
#include "Flags.h"

namespace parcc::driver {

struct Command {
  struct Source {
    std::size_t index; ///< in `arguments`
    std::string path;
    std::string language; ///< `c`, `c++` or `c++-module`
    bool isPreprocessed = false;
  };
  /// A header that the call precompiles.
  struct Header {
    std::string path, output;
  };

  /// `words` starts with the compiler, or with launchers such as ccache and then the compiler.
  explicit Command(const Words &words);

  Words compiler;
  std::vector<Flag> arguments;
  /// Empty unless the call makes code.
  std::vector<Source> sources;
  std::vector<Header> headers;
  /// Whether it makes a program or a shared library, for a machine that the runtime is for.
  bool links = false;

  /// Why the source must be compiled as written; empty if it need not. `isMerged` says that an
  /// object is put together from several, as it is for CUDA.
  std::string findObstacle(const Source &source, bool isMerged) const;
  /// Whether the call writes files about its sources that only the very call gets right.
  bool needsOwnRun() const;
  /// The same call without a word or a file about its sources, for after that run.
  Command quietened() const;
  /// Whether it links, and names files after its sources, which then cannot be compiled apart.
  bool namesFilesAfterSources() const;
  Words words() const;
  /// The words with the runtime's libraries where they link.
  Words withLibraries(const Words &libraries) const;
  /// Whether it links without the C library, which the runtime needs.
  bool lacksLibC() const;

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
  /// Whether a link could compile the source again and get what this call gets.
  bool isRepeatable(const Source &source) const;

private:
  bool isForRuntime = true;

  const Flag *last(llvm::StringRef option) const;
};

/// Whether the user asks for output that does not tell where it was built.
bool hidesPaths(const Words &flags);
/// `-g1`, by which a profile finds the loop of an address, unless the flags decide on that.
Words lineTableFlags(const Words &flags);

} // namespace parcc::driver
