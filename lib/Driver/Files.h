// Reading and writing. Every function here throws `Failure` if it cannot do its job.
#pragma once
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace parcc::driver {

/// `-` is the standard input.
std::string readFile(const std::string &path);
/// The file appears whole or not at all. `-` is the standard output.
void writeFile(const std::string &path, llvm::StringRef content, bool executable = false);
/// Whether the two paths name one file, existing or not.
bool isSameFile(const std::string &first, const std::string &second);

/// Whether every process that reads it gets the same bytes, unlike a pipe or `/dev/stdin`.
bool canBeReadTwice(const std::string &path);

/// Adds a text after the end of a file whose readers ignore it, as those of a program do.
void appendTrailer(const std::string &path, llvm::StringRef tag, llvm::StringRef text);
/// Nothing if the file does not end in one with this tag, or cannot be read.
std::optional<std::string> findTrailer(const std::string &path, llvm::StringRef tag);

/// A private folder that is removed with all that it holds.
class ScratchFolder {
public:
  /// Has the preferred path if that is free and can be made.
  explicit ScratchFolder(const std::string &preferred = "");
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder();

  const std::string &str() const { return path; }
  std::string operator/(llvm::StringRef name) const { return path + '/' + name.str(); }

private:
  std::string path;
};

} // namespace parcc::driver
