// Insertions into the user's text, and replacements of it.
#pragma once
#include "llvm/ADT/StringExtras.h"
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
  // An insertion must not run into a word beside it, as after `return` in `return*p`.
  const auto append = [&](llvm::StringRef more) {
    const auto isOfWord = [](char letter) {
      return llvm::isAlnum(letter) || letter == '_' || letter == '$' || !llvm::isASCII(letter);
    };
    if (!result.empty() && !more.empty() && isOfWord(result.back()) && isOfWord(more.front()))
      result += ' ';
    result += more;
  };
  std::size_t copied = begin;
  for (const auto &[offset, edit] : edits) {
    if (offset < copied)
      continue;
    for (const llvm::StringRef part : std::initializer_list<llvm::StringRef>{
             text.slice(copied, offset), edit.closers, edit.openers, edit.replacement})
      append(part);
    copied = offset + edit.replacedBytes;
  }
  append(text.slice(copied, end));
  return result;
}

} // namespace parcc::emit
