#include "Precompiled.h"
#include "Cache.h"
#include "Codec.h"
#include "Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include <filesystem>

namespace parcc::driver {
namespace {

using llvm::StringRef;
namespace fs = std::filesystem;

constexpr llvm::StringLiteral gccMagic = "gpch", clangMagic = "CPCH",
                              sourceTag = "parcc precompiled source\n";

struct Forced {
  std::string name;
  bool isPrecompiled;
};

/// Takes `-include` and `-include-pch` out of the flags, also where `-Xclang` passes them on.
std::vector<Forced> takeForced(Words &words) {
  const auto forces = [](StringRef option) {
    return option == "-include" || option == "-include-pch";
  };
  const std::vector<Flag> flags = groupFlags(std::exchange(words, {}));
  std::vector<Forced> forced;
  for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
    const bool isPassed =
        flag->option == "-Xclang" && forces(flag->value) && flag + 1 != flags.end();
    const std::string &option = isPassed ? flag++->value : flag->option;
    if (forces(option))
      forced.push_back({flag->value, option == "-include-pch"});
    else
      llvm::append_range(words, flag->words);
  }
  return forced;
}

bool startsWith(const std::string &path, StringRef magic) {
  const auto start = llvm::MemoryBuffer::getFileSlice(path, magic.size(), 0);
  return start && (*start)->getBuffer() == magic;
}

struct Recipe {
  Words sources, macros;
};
void fields(Codec &codec, Recipe &recipe) { codec(recipe.sources, recipe.macros); }

Words macrosOf(const Words &flags) {
  Words macros;
  for (const Flag &flag : groupFlags(flags))
    if (flag.option == "-D" || flag.option == "-U")
      macros.push_back(flag.name());
  return macros;
}

/// GCC ignores what follows its file. Clang would read on, so the cache has the recipes of its
/// files.
std::string keyOf(const std::string &precompiled) {
  return "recipe " + hashOf({readFile(precompiled)});
}

Recipe recipeOf(const std::string &precompiled) {
  const std::optional<std::string> text = startsWith(precompiled, clangMagic)
                                              ? Cache().find(keyOf(precompiled))
                                              : findTrailer(precompiled, sourceTag);
  return Codec::decode<Recipe>(text.value_or(""));
}

bool isCurrent(const Recipe &recipe, const std::string &precompiled, const Words &flags) {
  return !recipe.sources.empty() && recipe.macros == macrosOf(flags) &&
         llvm::none_of(recipe.sources, [&](const std::string &source) {
           return fs::exists(source) &&
                  fs::last_write_time(source) > fs::last_write_time(precompiled);
         });
}

/// The file that a compiler takes for `-include name` before the header itself, or nothing.
std::string findPrecompiled(const std::string &name, const Words &flags) {
  Words folders = {"."};
  for (const StringRef option : {"-iquote", "-I"})
    for (const Flag &flag : groupFlags(flags))
      if (flag.option == option)
        folders.push_back(flag.value);
  std::error_code absent;
  for (const std::string &folder : folders) {
    const std::string header = fs::path(folder) / name;
    for (const std::string &path : {header + ".gch", header + ".pch"}) {
      // qmake has a folder, with a file for each language.
      if (const fs::directory_iterator first(path, absent); first != fs::directory_iterator())
        return first->path();
      if (fs::exists(path, absent))
        return path;
    }
    if (fs::exists(header, absent))
      break;
  }
  return "";
}

/// CMake's header only lists the user's, but makes them system headers, whose loops parcc ignores.
Words headersListedIn(const std::string &path) {
  if (!fs::path(path).filename().string().starts_with("cmake_pch.") || !fs::exists(path))
    return {path};
  Words headers;
  for (const std::string text = readFile(path); StringRef line : llvm::split(text, '\n'))
    if (line.consume_front("#include "))
      headers.push_back(line.trim().drop_front().drop_back().str());
    else if (!line.empty() && !line.starts_with("/*") && !line.ends_with("system_header") &&
             !line.ends_with("__cplusplus"))
      return {path};
  return headers;
}

} // namespace

void noteSources(const std::string &precompiled, const std::string &source, const Words &flags) {
  if (!startsWith(precompiled, gccMagic) && !startsWith(precompiled, clangMagic))
    return;
  Recipe recipe{ForcedHeaders(flags).headers + Words{source}, macrosOf(flags)};
  for (std::string &each : recipe.sources)
    if (fs::exists(each))
      each = fs::absolute(each).lexically_normal();
  if (startsWith(precompiled, clangMagic))
    Cache().store(keyOf(precompiled), Codec::encode(recipe));
  else
    appendTrailer(precompiled, sourceTag, Codec::encode(recipe));
}

ForcedHeaders::ForcedHeaders(const Words &flags) : otherFlags(flags) {
  Words precompiledHeaders;
  bool needsClangsOwn = false;
  for (const auto &[name, isPrecompiled] : takeForced(otherFlags)) {
    const std::string precompiled = isPrecompiled ? name : findPrecompiled(name, otherFlags);
    const Recipe recipe = recipeOf(precompiled);
    const bool isExact = isCurrent(recipe, precompiled, flags);
    if (!precompiled.empty() && !isExact) {
      equalText = false;
      hasForeign |= recipe.sources.empty();
      needsClangsOwn |= isPrecompiled || startsWith(precompiled, clangMagic);
    }
    const bool hasSources = isExact || (!recipe.sources.empty() && !fs::exists(name));
    // CMake forces a header in both forms.
    for (const std::string &header : hasSources ? recipe.sources : headersListedIn(name))
      if (llvm::none_of(precompiledHeaders, [&](auto &each) { return isSameFile(each, header); }))
        headers.push_back(header);
    if (hasSources)
      llvm::append_range(precompiledHeaders, recipe.sources);
  }
  equalText &= llvm::none_of(groupFlags(otherFlags), [](const Flag &flag) {
    return (flag.option == "-Wp," || flag.option == "-Xpreprocessor") &&
           StringRef(flag.value).contains("-include");
  });
  // Clang's driver would look for a precompiled form of a plain `-include`.
  for (const std::string &header : headers)
    readingFlags = readingFlags + Words{"-Xpreprocessor", "-include", "-Xpreprocessor", header};
  readingFlags = needsClangsOwn ? flags : readingFlags + otherFlags;
}

} // namespace parcc::driver
