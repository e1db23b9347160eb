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

/// An option with its value, or a file, as Clang's table of options reads it.
struct Flag {
  enum class Kind : std::uint8_t {
    File,
    Option,
    Action,     ///< an option that says how far to compile, such as `-c` or `-E`
    Unknown,    ///< to Clang
    Incomplete, ///< the command ends before its value
  };

  Words words; ///< as they were written
  Kind kind;
  std::string option; ///< in its usual spelling, as `-o` for `--output=`; empty for a file
  std::string value;  ///< several are joined by commas

  /// The option and its value, as in `-Idir`.
  std::string name() const { return option + value; }
  bool startsWith(std::initializer_list<llvm::StringRef> prefixes) const;
  bool isFile() const { return kind == Kind::File; }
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
