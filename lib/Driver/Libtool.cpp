#include "Libtool.h"
#include "Failure.h"
#include "Launchers.h"
#include "Toolchain.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include <unistd.h>

namespace parcc::driver {
namespace {

using llvm::StringRef;

template <class T> T orFail(llvm::Expected<T> value) {
  if (!value)
    throw Failure(llvm::toString(value.takeError()));
  return std::move(*value);
}

bool isDefined(llvm::object::SymbolRef symbol) {
  return !(orFail(symbol.getFlags()) & llvm::object::SymbolRef::SF_Undefined);
}

std::string textOf(const llvm::Twine &path) {
  const auto buffer = llvm::MemoryBuffer::getFileAsStream(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

} // namespace

bool isLinkedWithoutParcc(const Command &command) {
  if (command.links || !hasFlag(command.words(), "-DPIC"))
    return false;
  const std::string caller = textOf("/proc/" + llvm::Twine(getppid()) + "/cmdline");
  for (const StringRef word : llvm::split(caller, '\0'))
    if (llvm::sys::path::filename(word) == "libtool")
      return !llvm::Regex("^CC=.*parcc", llvm::Regex::Newline).match(textOf(word));
  return false;
}

void embedRuntime(const std::string &object, const Words &compiler, const std::string &runtime) {
  namespace objcopy = llvm::objcopy;
  const ScratchFolder folder;
  const auto merge = [&](const Words &inputs, const std::string &output) {
    if (execute(withoutCaches(compiler) + Words{"-r", "-nostdlib", "-o", output} + inputs) != 0)
      throw Failure("cannot put the runtime into '" + object + "'");
  };
  const std::string own = readFile(object);
  const auto before = orFail(llvm::object::ObjectFile::createObjectFile({own, "own"}));
  // The library's link may lack -lm too. The user's own calls of it must not be bound here.
  Words needs;
  std::set<StringRef> users;
  for (const llvm::object::SymbolRef symbol : before->symbols())
    if (const StringRef name = orFail(symbol.getName()); isDefined(symbol))
      users.insert(name);
    else if (name.starts_with("parcc_") || name.contains("5parcc"))
      needs.push_back("-Wl,-u," + name.str());
  merge(needs + Words{runtime, "-lm"}, folder / "runtime.o");
  merge({object, folder / "runtime.o"}, folder / "whole.o");

  const std::string whole = readFile(folder / "whole.o");
  const auto after = orFail(llvm::object::ObjectFile::createObjectFile({whole, "whole"}));
  objcopy::ConfigManager config;
  for (const llvm::object::SymbolRef symbol : after->symbols())
    if (const StringRef name = orFail(symbol.getName()); isDefined(symbol) && !users.contains(name))
      llvm::cantFail(config.Common.SymbolsToWeaken.addMatcher(objcopy::NameOrPattern::create(
          name, objcopy::MatchStyle::Literal, [](llvm::Error error) { return error; })));
  std::string weakened;
  llvm::raw_string_ostream out(weakened);
  if (llvm::Error error = objcopy::executeObjcopyOnBinary(config, *after, out))
    throw Failure(llvm::toString(std::move(error)));
  writeFile(object, weakened);
}

} // namespace parcc::driver
