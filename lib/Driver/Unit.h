// The record that an object carries of how it was compiled, from which a link can do so again.
#pragma once
#include "Codec.h"
#include "Options.h"
#include "parcc/Effects/Forall.h"
#include "llvm/Support/MemoryBufferRef.h"
#include <optional>

namespace parcc::driver {

/// A translation unit.
struct Unit {
  std::string folder; ///< the compiler's working folder
  Words compiler;     ///< after its launchers, if it has any
  std::string path;
  std::string language;
  Words flags; ///< they name no input and no output
  Target target = Target::Threads;
  Settings settings = {};
  bool mayHaveLoops = false;
  std::string sourceHash = {}; ///< of the file alone
  /// What `hashText` gave before the compile. If it is empty, the unit is never compiled again.
  std::string textHash = {};
  std::string profile = {}; ///< the path of its workload

  /// What its translation has given.
  struct Results {
    std::string generatedHash = {}; ///< of the text that was compiled, if that is not the user's
    /// Nothing if they are not known, and any loop may gain from other files.
    std::optional<effects::Doubts> doubts = {};
    std::string verdicts = {}; ///< as `encodeVerdicts` gives them
    std::string whyAsWritten = {};
  };
  Results results = {};

  std::string objectHash = {}; ///< of the object with this record; only `readRecord` sets it

  /// Takes on its folder and its variables. Throws `Failure`.
  void enter() const;
  /// Of the source as the compiler sees it now, with its headers and macros. Empty if that would
  /// not settle what a compile gives, as with `__DATE__` or a precompiled header. The working
  /// folder must be the unit's.
  std::string hashText() const;
  /// The flags with which the frontend reads the file.
  Words readingFlags() const;
};

void fields(Codec &codec, Unit::Results &results);
void fields(Codec &codec, Unit &unit);

/// For a compile in the working folder, with these options. It has no `textHash`.
Unit makeUnit(const Words &compiler, const std::string &path, const std::string &language,
              const Words &flags, const Options &options);

/// Puts the record where every linker drops it. An object that cannot take one stays as it is.
/// If the flags hide paths, the cache has the record, and the object only its hash.
void addRecord(const std::string &object, const Unit &unit);

/// Nothing if the object has no record, or was changed since it got it, as by `ld -r` or `objcopy`.
std::optional<Unit> readRecord(llvm::MemoryBufferRef object);

} // namespace parcc::driver
