// Objects, archives and shared libraries, as the inputs of a link.
#pragma once
#include "Flags.h"
#include "parcc/Effects/Program.h"
#include "llvm/Support/MemoryBuffer.h"
#include <map>

namespace parcc::driver {

/// A file that is open for reading.
class Binary {
public:
  /// Throws `Failure`.
  explicit Binary(const std::string &path);

  llvm::MemoryBufferRef whole() const { return *buffers.front(); }
  bool isArchive() const;
  /// Each has the member's name as its identifier. For any other file, the file itself.
  llvm::ArrayRef<llvm::MemoryBufferRef> members() const { return parts; }

private:
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> buffers;
  std::vector<llvm::MemoryBufferRef> parts;
};

/// Adds the symbols that a foreign object or shared library refers to or defines. A file whose
/// symbols cannot be read may use any.
void addSymbols(effects::Outside &outside, llvm::MemoryBufferRef file);

/// Adds the symbols that a linked program offers to shared libraries.
void addExportedSymbols(effects::Outside &outside, llvm::MemoryBufferRef program);

/// Whether it is a linker script that only names other inputs, as glibc's `libc.so` does.
bool isListOfInputs(llvm::StringRef text);

/// Writes a copy of the archive, with new bytes for the members of these names. Throws `Failure`.
void copyArchive(const Binary &archive, const std::map<std::string, std::string> &replacements,
                 const std::string &path);

/// What lies outside the sources of a program that `compiler` will link with these flags. It counts
/// every member of an archive, as no link has yet shown which are taken.
effects::Outside outsideOf(llvm::ArrayRef<Flag> flags, const Words &compiler);

} // namespace parcc::driver
