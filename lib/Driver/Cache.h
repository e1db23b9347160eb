// What a link has worked out, kept under the hash of all that it depends on.
#pragma once
#include "Flags.h"
#include <optional>

namespace parcc::driver {

/// 32 hexadecimal digits.
std::string hashOf(llvm::ArrayRef<llvm::StringRef> parts);

/// Lies in the user's cache folder, and is shared by concurrent links. One that cannot be read or
/// written only seems empty. Another build of parcc finds none of this one's entries.
class Cache {
public:
  Cache();

  std::optional<std::string> find(llvm::StringRef key) const;
  void store(llvm::StringRef key, llvm::StringRef content) const;
  /// Now and then, removes what is old or exceeds the limit on the size.
  void prune() const;

private:
  std::string folder; ///< empty if there is none
  std::string version;

  std::string pathOf(llvm::StringRef key) const;
};

} // namespace parcc::driver
