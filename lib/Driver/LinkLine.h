// What the flags of a link say about its inputs and its symbols.
#pragma once
#include "Flags.h"

namespace parcc::driver {

/// How far a link lets parcc reason about the program. The first is the best.
enum class Linkage : std::uint8_t {
  Closed, ///< other code uses only the symbols that the inputs of the link name
  Open,   ///< it may use any symbol, as for a shared library or an option that parcc does not know
  Opaque, ///< a symbol may not mean its definition, or the linker must run exactly as it was asked
};

Linkage linkageOf(llvm::ArrayRef<Flag> flags);

/// Whether the output is to have no debug information.
bool isStripped(llvm::ArrayRef<Flag> flags);

/// The same call, with each word for the linker in an `-Xlinker` flag of its own.
std::vector<Flag> splitLinkerFlags(llvm::ArrayRef<Flag> flags);

/// Whether the flag names this file, by a path or by `-l`. The flags must have been split.
bool namesInput(const Flag &flag, const std::string &path);

struct NamedInputs {
  Words paths;
  bool isComplete = true; ///< every `-l` was found
};
/// The files that the flags name, and each that an `-l` may stand for, in the folders of `-L` or in
/// `moreFolders`.
NamedInputs findInputs(llvm::ArrayRef<Flag> flags, const Words &moreFolders = {});

} // namespace parcc::driver
