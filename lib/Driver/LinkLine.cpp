#include "LinkLine.h"
#include "Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace parcc::driver {
namespace {

using llvm::StringRef;

bool startsWithAny(StringRef word, std::initializer_list<StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](StringRef prefix) { return word.starts_with(prefix); });
}

/// Of one option of the linker, which takes one dash or two.
Linkage linkageOfOption(StringRef word) {
  const StringRef name = word.ltrim('-').split('=').first;
  const bool redirects =
      llvm::is_contained({"wrap", "defsym", "allow-multiple-definition", "zmuldefs", "script",
                          "just-symbols", "r", "i", "relocatable", "o", "output", "b", "format"},
                         name) ||
      name.starts_with("T");
  const bool prints =
      llvm::is_contained({"M", "t", "v", "V", "version", "verbose", "help", "cref", "stats"},
                         name) ||
      startsWithAny(name, {"print-", "trace", "y"}) || word.ends_with("=-");
  // Its value, which is the next word, would pass for an input.
  const bool namesLibrary = name == "exclude-libs" && !word.contains('=');
  if (redirects || prints || namesLibrary)
    return Linkage::Opaque;
  static constexpr std::array harmless = {"(",
                                          ")",
                                          "Bdynamic",
                                          "Bstatic",
                                          "Map",
                                          "S",
                                          "as-needed",
                                          "build-id",
                                          "compress-debug-sections",
                                          "dependency-file",
                                          "disable-new-dtags",
                                          "eh-frame-hdr",
                                          "enable-new-dtags",
                                          "end-group",
                                          "fatal-warnings",
                                          "gc-sections",
                                          "hash-style",
                                          "no-as-needed",
                                          "no-undefined",
                                          "no-whole-archive",
                                          "pop-state",
                                          "push-state",
                                          "rpath",
                                          "rpath-link",
                                          "s",
                                          "sort-common",
                                          "start-group",
                                          "strip-all",
                                          "strip-debug",
                                          "warn-common",
                                          "whole-archive"};
  return llvm::is_contained(harmless, name) || startsWithAny(word, {"-O", "-L", "-l", "-z"}) ||
                 word == "--export-dynamic-symbol=parcc_*" || word.starts_with("--undefined=parcc_")
             ? Linkage::Closed
             : Linkage::Open;
}

Linkage linkageOf(const Flag &flag) {
  if (flag.startsWith({"-T", "-save-temps"}) || flag.option == "-t" ||
      (flag.isFile() && !canBeReadTwice(flag.value)))
    return Linkage::Opaque;
  if (flag.option == "-z" || flag.option == "-Xlinker") {
    if (flag.value == "muldefs" || flag.value.starts_with('@') || flag.value == "-")
      return Linkage::Opaque;
    return flag.value.starts_with('-') ? linkageOfOption(flag.value) : Linkage::Closed;
  }
  return llvm::is_contained({"-shared", "-rdynamic", "-e", "-u", "-nostartfiles", "-nostdlib"},
                            flag.option) ||
                 flag.startsWith({"-specs", "--specs"})
             ? Linkage::Open
             : Linkage::Closed;
}

/// The value of `-l` or `-L`, whether it goes to the compiler or straight to the linker.
std::optional<StringRef> valueOf(const Flag &flag, StringRef option) {
  StringRef value = flag.value;
  if (flag.option == option || (flag.option == "-Xlinker" && value.consume_front(option)))
    return value;
  return std::nullopt;
}

Words fileNamesOf(StringRef library) {
  if (library.consume_front(":"))
    return {library.str()};
  return {"lib" + library.str() + ".so", "lib" + library.str() + ".a"};
}

bool mayBePath(const Flag &flag) {
  return flag.isFile() || (flag.option == "-Xlinker" && !flag.value.starts_with('-'));
}

} // namespace

std::vector<Flag> splitLinkerFlags(llvm::ArrayRef<Flag> flags) {
  std::vector<Flag> split;
  for (const Flag &flag : flags) {
    if (flag.option != "-Wl,")
      split.push_back(flag);
    else
      for (const StringRef word : llvm::split(flag.value, ','))
        split.push_back({{"-Xlinker", word.str()}, Flag::Kind::Option, "-Xlinker", word.str()});
  }
  return split;
}

Linkage linkageOf(llvm::ArrayRef<Flag> flags) {
  Linkage worst = Linkage::Closed;
  for (const Flag &flag : splitLinkerFlags(flags))
    worst = std::max(worst, linkageOf(flag));
  return worst;
}

bool isStripped(llvm::ArrayRef<Flag> flags) {
  return llvm::any_of(splitLinkerFlags(flags), [](const Flag &flag) {
    return flag.option == "-s" ||
           (flag.option == "-Xlinker" &&
            llvm::is_contained({"-s", "-S", "--strip-all", "--strip-debug"}, flag.value));
  });
}

bool namesInput(const Flag &flag, const std::string &path) {
  if (const std::optional<StringRef> library = valueOf(flag, "-l"))
    return llvm::is_contained(fileNamesOf(*library), llvm::sys::path::filename(path));
  return mayBePath(flag) &&
         llvm::sys::path::filename(flag.value) == llvm::sys::path::filename(path) &&
         llvm::sys::fs::equivalent(flag.value, path);
}

NamedInputs findInputs(llvm::ArrayRef<Flag> flags, const Words &moreFolders) {
  const std::vector<Flag> split = splitLinkerFlags(flags);
  Words folders;
  for (const Flag &flag : split)
    if (const std::optional<StringRef> folder = valueOf(flag, "-L"))
      folders.push_back(folder->str());
  llvm::append_range(folders, moreFolders);

  NamedInputs inputs;
  for (const Flag &flag : split) {
    if (mayBePath(flag) && llvm::sys::fs::is_regular_file(flag.value))
      inputs.paths.push_back(flag.value);
    else if (flag.isFile())
      inputs.isComplete = false;
    const std::optional<StringRef> library = valueOf(flag, "-l");
    if (!library)
      continue;
    const std::size_t before = inputs.paths.size();
    for (const std::string &folder : folders)
      for (const std::string &name : fileNamesOf(*library))
        if (llvm::sys::fs::is_regular_file(folder + '/' + name))
          inputs.paths.push_back(folder + '/' + name);
    inputs.isComplete &= inputs.paths.size() > before;
  }
  return inputs;
}

} // namespace parcc::driver
