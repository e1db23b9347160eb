// The record that an object carries of how it was compiled, from which a link can do so again.
#pragma once
#include "Options.h"
#include "parcc/Effects/Forall.h"
#include "llvm/Support/MemoryBufferRef.h"
#include <optional>

namespace parcc::driver {

/// A translation unit.
struct Unit {
  std::string folder; ///< the compiler's working folder
  std::string compiler;
  std::string path;
  std::string language;
  Words flags; ///< they name no input and no output
  Target target = Target::Threads;
  Settings settings = {};
  bool mayHaveLoops = false;
  std::string textHash = {};      ///< what `hashText` gave before the compile
  std::string generatedHash = {}; ///< of the text that was compiled, if that is not the user's
  /// As `spellDoubts` gives them. Nothing if they are not known, and any loop may gain from other
  /// files.
  std::optional<std::string> doubts = {};

  // Only `readRecord` sets these:
  std::string objectHash = {}; ///< of the object with this record
  std::string profile = {};    ///< the path of its workload

  /// Of the source as the compiler sees it now, with its headers and macros. Empty if that would
  /// not settle what a compile gives, as with `__DATE__` or a precompiled header. The working
  /// folder must be the unit's.
  std::string hashText() const;
  /// The flags with which the frontend reads the file.
  Words readingFlags() const;
};

std::string spellDoubts(const effects::Doubts &doubts);
effects::Doubts parseDoubts(llvm::StringRef text);

/// Puts the record where every linker drops it. An object that cannot take one stays as it is.
void addRecord(const std::string &object, const Unit &unit);

/// Nothing if the object has no record, or was changed since it got it, as by `ld -r` or `objcopy`.
std::optional<Unit> readRecord(llvm::MemoryBufferRef object);

} // namespace parcc::driver
