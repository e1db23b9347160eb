#include "Cache.h"
#include "Failure.h"
#include "Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace parcc::driver {
namespace {

namespace fs = llvm::sys::fs;

constexpr std::uint64_t mostBytes = 1 << 30;
constexpr std::size_t hashBytes = 16;

} // namespace

std::string hashOf(llvm::ArrayRef<llvm::StringRef> parts) {
  llvm::BLAKE3 hasher;
  for (const llvm::StringRef part : parts) {
    hasher.update(std::to_string(part.size()) + ':');
    hasher.update(part);
  }
  return llvm::toHex(hasher.final<hashBytes>(), true);
}

Cache::Cache() {
  const std::string self = fs::getMainExecutable(nullptr, reinterpret_cast<void *>(&hashOf));
  fs::file_status status;
  llvm::SmallString<128> path;
  if (fs::status(self, status) || !llvm::sys::path::cache_directory(path) ||
      !llvm::sys::path::is_absolute(path))
    return;
  llvm::sys::path::append(path, "parcc");
  if (fs::create_directories(path, true, fs::owner_all))
    return;
  folder = path.str();
  version = hashOf({self, std::to_string(status.getSize()),
                    std::to_string(status.getLastModificationTime().time_since_epoch().count())});
}

std::string Cache::pathOf(llvm::StringRef key) const {
  // LLVM prunes only files with this prefix.
  return folder + "/llvmcache-" + hashOf({version, key});
}

// An entry starts with the hash of the rest, as a power cut can leave a file short.
std::optional<std::string> Cache::find(llvm::StringRef key) const {
  if (folder.empty())
    return std::nullopt;
  const auto buffer = llvm::MemoryBuffer::getFile(pathOf(key));
  const llvm::StringRef entry = buffer ? (*buffer)->getBuffer() : "";
  const llvm::StringRef content = entry.substr(2 * hashBytes);
  return entry.starts_with(hashOf(content)) ? std::optional(content.str()) : std::nullopt;
}

void Cache::store(llvm::StringRef key, llvm::StringRef content) const try {
  if (!folder.empty())
    writeFile(pathOf(key), hashOf(content) + content.str());
} catch (const Failure &) {
  return; // The next link does the work again.
}

void Cache::prune() const {
  llvm::CachePruningPolicy policy;
  policy.MaxSizeBytes = mostBytes;
  if (!folder.empty())
    llvm::pruneCache(folder, policy);
}

} // namespace parcc::driver
