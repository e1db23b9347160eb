#include "Precompiled.h"
#include "Codec.h"
#include "Files.h"
#include "clang/Basic/FileManager.h"
#include "clang/Serialization/ASTReader.h"
#include "clang/Serialization/PCHContainerOperations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include <filesystem>

namespace parcc::driver {
namespace {

using llvm::StringRef;
namespace fs = std::filesystem;

constexpr llvm::StringLiteral sourceTag = "parcc precompiled source\n";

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

bool isOfGcc(const std::string &path) {
  const auto start = llvm::MemoryBuffer::getFileSlice(path, 4, 0);
  return start && (*start)->getBuffer() == "gpch";
}

/// Empty if they are not known.
Words sourcesOf(const std::string &precompiled) {
  if (precompiled.empty() || isOfGcc(precompiled))
    return Codec::decode<Words>(findTrailer(precompiled, sourceTag).value_or(""));
  clang::FileManager files({});
  clang::DiagnosticOptions options;
  clang::DiagnosticsEngine quiet(clang::DiagnosticIDs::create(), options,
                                 new clang::IgnoringDiagConsumer);
  const std::string source = clang::ASTReader::getOriginalSourceFile(
      precompiled, files, clang::RawPCHContainerReader(), quiet);
  return source.empty() ? Words() : Words{source};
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
  if (!isOfGcc(precompiled))
    return;
  Words sources = forcedHeadersOf(flags) + Words{source};
  for (std::string &each : sources)
    if (fs::exists(each))
      each = fs::absolute(each).lexically_normal();
  appendTrailer(precompiled, sourceTag, Codec::encode(sources));
}

bool forcesForeignHeader(const Words &flags) {
  Words rest = flags;
  return llvm::any_of(takeForced(rest), [&](const Forced &forced) {
    const std::string precompiled = findPrecompiled(forced.name, rest);
    return isOfGcc(precompiled) && sourcesOf(precompiled).empty();
  });
}

Words forcedHeadersOf(const Words &flags) {
  Words rest = flags, headers;
  for (const auto &[name, isPrecompiled] : takeForced(rest)) {
    const Words sources = sourcesOf(isPrecompiled ? name : findPrecompiled(name, rest));
    // A header that is there is what its precompiled form stands for.
    const bool isKnown =
        !sources.empty() && (isPrecompiled || !fs::exists(name) || fs::is_empty(name));
    for (const std::string &source : isKnown ? sources : Words{name})
      for (const std::string &header : headersListedIn(source))
        if (llvm::none_of(headers,
                          [&](const std::string &each) { return isSameFile(each, header); }))
          headers.push_back(header);
  }
  return headers;
}

Words withHeadersAsText(const Words &flags) {
  Words words = withoutForcedHeaders(flags);
  // Clang's driver would look for a precompiled form of a plain `-include`.
  for (const std::string &header : forcedHeadersOf(flags))
    words = words + Words{"-Xclang", "-include", "-Xclang", header};
  return words;
}

Words withoutForcedHeaders(const Words &flags) {
  Words rest = flags;
  takeForced(rest);
  return rest;
}

} // namespace parcc::driver
