// Insertions into the user's text, and replacements of it.
#pragma once
#include "llvm/ADT/StringRef.h"
#include <map>
#include <string>

namespace parcc::emit {

/// What happens at one offset of a file.
struct Edit {
  std::string closers, openers;
  std::string replacement;
  std::size_t replacedBytes = 0;
};
using Edits = std::map<std::size_t, Edit>;

/// The text from `begin` to `end`. An edit within what another replaces is dropped.
inline std::string applyEdits(const Edits &edits, llvm::StringRef text, std::size_t begin = 0,
                              std::size_t end = llvm::StringRef::npos) {
  std::string result;
  std::size_t copied = begin;
  for (const auto &[offset, edit] : edits) {
    if (offset < copied)
      continue;
    result += text.slice(copied, offset).str() + edit.closers + edit.openers + edit.replacement;
    copied = offset + edit.replacedBytes;
  }
  return result + text.slice(copied, end).str();
}

} // namespace parcc::emit
