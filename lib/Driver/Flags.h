// What parcc needs to know of a compiler's flags.
#pragma once
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace parcc::driver {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// A flag with its separate value, if it has one; or a file.
struct Flag {
  Words words;

  llvm::StringRef name() const { return words.front(); }
  bool isFile() const { return !name().starts_with("-"); }
  /// Files, libraries and what else only the linker reads.
  bool isForLinker() const;
  /// Says what the compiler writes, or where.
  bool choosesOutput() const;
};

std::vector<Flag> groupFlags(llvm::ArrayRef<std::string> words);
/// Those that bear on the meaning of the source.
Words compileFlags(const Words &flags);
/// Without those that concern only warnings, debugging and tuning, in which compilers differ most.
Words frontendFlags(const Words &flags);
bool hasFlag(const Words &flags, llvm::StringRef prefix);
/// Whether the last `-std=` asks for C before C99.
bool asksForC89(const Words &flags);

/// The flags of `input` in `folder/compile_commands.json`, made independent of the folder in which
/// its command runs. Throws `Failure`.
Words flagsFromDatabase(const std::string &folder, const std::string &input);

/// The C and C++ files that it has commands for.
Words filesOfDatabase(const std::string &folder);

/// `c` or `c++`, as `-x` takes it; empty for any other file.
llvm::StringRef languageOfName(llvm::StringRef path);
/// With each `@file` replaced by the words in the file.
Words expandResponseFiles(const Words &words);
/// At spaces that are not in quotes.
Words splitCommandLine(llvm::StringRef line);

} // namespace parcc::driver
