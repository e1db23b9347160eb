#include "Copy.h"
#include "Failure.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <filesystem>
#include <map>

namespace parcc::driver {
namespace {

using llvm::StringRef;
namespace fs = std::filesystem;

/// All text between quotes, in every branch of an `#if`, with whether it is known to be included.
/// The rest may be the operand of `__has_include` or `#embed`.
std::map<std::string, bool> quotedNames(const emit::File &file, StringRef text) {
  std::map<std::string, bool> names;
  for (const StringRef line : llvm::split(text, '\n')) {
    llvm::SmallVector<StringRef> parts;
    line.split(parts, '"');
    for (std::size_t index = 1; index + 1 < parts.size(); ++index)
      names[parts[index].str()] |= parts[index - 1].rtrim().ends_with("include");
  }
  // A macro of another file may hold the name.
  const std::string home = llvm::sys::path::parent_path(file.path).str();
  for (const ir::Inclusion &inclusion : file.headers.inclusions)
    if (inclusion.includer == file.path && inclusion.isBesideIncluder)
      if (StringRef name = inclusion.included; name.consume_front(home.empty() ? "." : home))
        names[name.ltrim('/').str()] = true;
  std::erase_if(names, [](const auto &entry) { return entry.first.starts_with('/'); });
  return names;
}

/// The folder's name after the last of the user's options `-fKIND-prefix-map` that applies to it.
std::string mapped(const std::string &folder, const Words &flags, const std::string &kind) {
  std::string name = folder;
  for (const Flag &flag : groupFlags(flags))
    if (flag.option == "-ffile-prefix-map=" || flag.option == "-f" + kind + "-prefix-map=")
      if (const auto [from, to] = StringRef(flag.value).split('='); folder.starts_with(from))
        name = to.str() + folder.substr(from.size());
  return name;
}

} // namespace

Copy::Copy(const emit::File &file, const std::string &text, const ScratchFolder &folder,
           const std::string &runtimeHeaders, std::size_t number) try
    : home(llvm::sys::path::parent_path(file.path)), links(folder / "links"),
      homeLink("parcc.home" + std::to_string(number)), runtimeHeaders(runtimeHeaders) {
  const fs::path original = fs::absolute(file.path).parent_path();
  fs::create_directory(links);
  fs::create_directory_symlink(original, fs::path(links) / homeLink);
  fs::create_directory_symlink(runtimeHeaders, fs::path(links) / "parcc");

  // The copy lies so deep that no `../` leads out of the scratch folder.
  const std::map<std::string, bool> names = quotedNames(file, text);
  std::size_t depth = 0;
  for (const auto &[name, isIncluded] : names)
    depth = std::max(depth, StringRef(name).count("../"));
  fs::path own = folder / "parcc.copy";
  while (depth-- > 0)
    own /= "parcc.copy";
  fs::create_directories(own);
  path = own / fs::path(file.path).filename();
  writeFile(path, text);

  for (const auto &[name, isIncluded] : names) {
    std::error_code notAFile;
    if (!fs::is_regular_file(original / name, notAFile))
      continue;
    const fs::path neighbour = own / name;
    fs::create_directories(neighbour.parent_path());
    if (fs::exists(neighbour))
      continue;
    // A linked header would look for its own neighbours in the scratch folder.
    if (isIncluded)
      writeFile(neighbour, "#include \"" + homeLink + '/' + name + "\"\n");
    else
      fs::create_symlink(original / name, neighbour);
  }
} catch (const fs::filesystem_error &error) {
  throw Failure("cannot write '" + error.path1().string() + "': " + error.code().message());
}

Words Copy::withFlags(const Words &flags, StringRef compiler) const {
  // The first search path wins, and the last map.
  Words all = ownFlags(flags, compiler);
  all.insert(all.begin() + 1, flags.begin(), flags.end());
  return all;
}

Words Copy::ownFlags(const Words &flags, StringRef compiler) const {
  const std::string homePrefix = home.empty() ? "" : home + '/';
  // Clang calls a header in the working folder `./name`.
  const bool spellsDot = home.empty() && llvm::sys::path::filename(compiler).contains("clang");
  const std::array<std::pair<std::string, std::string>, 3> aliases = {
      {{llvm::sys::path::parent_path(path).str() + '/', homePrefix},
       {links + '/' + homeLink + '/', spellsDot ? "./" : homePrefix},
       {links + "/parcc/", runtimeHeaders + '/'}}};
  Words all = {"-I" + links};
  for (const auto &[alias, real] : aliases) {
    const std::string inMacros = mapped(real, flags, "macro"),
                      inDebug = mapped(real, flags, "debug");
    all.push_back("-ffile-prefix-map=" + alias + '=' + inMacros);
    if (inDebug != inMacros)
      all.push_back("-fdebug-prefix-map=" + alias + '=' + inDebug);
  }
  return all;
}

} // namespace parcc::driver
