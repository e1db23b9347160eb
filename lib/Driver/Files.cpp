#include "Files.h"
#include "Failure.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"
#include <filesystem>

namespace parcc::driver {
namespace {

namespace fs = llvm::sys::fs;

std::error_code writeAll(llvm::raw_fd_ostream &out, llvm::StringRef content) {
  out << content;
  out.flush();
  const std::error_code error = out.error();
  out.clear_error();
  return error;
}

std::error_code writeInPlace(const std::string &path, llvm::StringRef content) {
  if (path == "-")
    return writeAll(llvm::outs(), content);
  std::error_code error;
  llvm::raw_fd_ostream out(path, error);
  return error ? error : writeAll(out, content);
}

std::error_code writeAndRename(const std::string &path, llvm::StringRef content, bool executable) {
  const unsigned mode = executable ? fs::all_all : fs::all_read | fs::all_write;
  const std::filesystem::path model =
      std::filesystem::path(path).replace_filename(".parcc-%%%%%%%%");
  llvm::Expected<fs::TempFile> file = fs::TempFile::create(model.string(), mode);
  if (!file)
    return llvm::errorToErrorCode(file.takeError());
  llvm::raw_fd_ostream out(file->FD, false);
  if (const std::error_code error = writeAll(out, content)) {
    llvm::consumeError(file->discard());
    return error;
  }
  return llvm::errorToErrorCode(file->keep(path));
}

/// With every link followed, as far as the path exists.
std::string resolved(const std::string &path) {
  std::error_code error;
  const std::filesystem::path real =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path : real.string();
}

} // namespace

std::string readFile(const std::string &path) {
  const auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    throw Failure("cannot read '" + path + "': " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

void writeFile(const std::string &path, llvm::StringRef content, bool executable) {
  // A device or a pipe must not be replaced by a file.
  const bool isSpecial = path == "-" || (fs::exists(path) && !fs::is_regular_file(path));
  if (const std::error_code error = isSpecial ? writeInPlace(path, content)
                                              : writeAndRename(resolved(path), content, executable))
    throw Failure("cannot write '" + path + "': " + error.message());
}

bool isSameFile(const std::string &first, const std::string &second) {
  return fs::equivalent(first, second) || resolved(first) == resolved(second);
}

bool canBeReadTwice(const std::string &path) {
  return path != "-" && fs::is_regular_file(path) && !path.starts_with("/dev/std") &&
         !path.starts_with("/dev/fd/") && !path.starts_with("/proc/");
}

void appendTrailer(const std::string &path, llvm::StringRef tag, llvm::StringRef text) {
  std::error_code error;
  llvm::raw_fd_ostream out(path, error, fs::OF_Append);
  const std::string trailer = (text + "\n" + llvm::Twine(text.size()) + " " + tag).str();
  if (error || (error = writeAll(out, trailer)))
    throw Failure("cannot write '" + path + "': " + error.message());
}

std::optional<std::string> findTrailer(const std::string &path, llvm::StringRef tag) {
  const auto buffer = llvm::MemoryBuffer::getFile(path, false, false);
  llvm::StringRef bytes = buffer ? (*buffer)->getBuffer() : "";
  if (!bytes.consume_back(tag))
    return std::nullopt;
  const auto [before, digits] = bytes.rsplit('\n');
  std::size_t size = 0;
  return digits.rtrim().getAsInteger(10, size) ? std::nullopt
                                               : std::optional(before.take_back(size).str());
}

ScratchFolder::ScratchFolder(const std::string &preferred) : path(preferred) {
  if (!path.empty() && !fs::create_directory(path, false, fs::owner_all))
    return;
  llvm::SmallString<128> created;
  if (const std::error_code error = fs::createUniqueDirectory("parcc", created))
    throw Failure("cannot create a temporary folder: " + error.message());
  path = created.str();
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

} // namespace parcc::driver
