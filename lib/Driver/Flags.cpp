#include "Flags.h"
#include "Failure.h"
#include "Files.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"
#include <set>

namespace parcc::driver {
namespace {

using llvm::StringRef;

constexpr std::array pathFlags = {"-I",       "-isystem", "-iquote",   "-idirafter",
                                  "-include", "-imacros", "-isysroot", "--sysroot"};

bool takesSeparateValue(StringRef flag) {
  return llvm::is_contained(pathFlags, flag) || llvm::is_contained({"-D",
                                                                    "-U",
                                                                    "-L",
                                                                    "-l",
                                                                    "-o",
                                                                    "-x",
                                                                    "-u",
                                                                    "-z",
                                                                    "-T",
                                                                    "-B",
                                                                    "-MF",
                                                                    "-MT",
                                                                    "-MQ",
                                                                    "-MJ",
                                                                    "-Xclang",
                                                                    "-Xlinker",
                                                                    "-Xassembler",
                                                                    "-Xpreprocessor",
                                                                    "-mllvm",
                                                                    "-target",
                                                                    "--param",
                                                                    "-include-pch",
                                                                    "-aux-info",
                                                                    "-dumpbase",
                                                                    "-dumpdir",
                                                                    "-e",
                                                                    "-iprefix",
                                                                    "-iwithprefix",
                                                                    "-iwithprefixbefore",
                                                                    "-imultilib",
                                                                    "--serialize-diagnostics",
                                                                    "-wrapper"},
                                                                   flag);
}

std::string absoluteIn(StringRef folder, StringRef path) {
  llvm::SmallString<128> absolute(path);
  llvm::sys::path::make_absolute(folder, absolute);
  return absolute.str().str();
}

Words withAbsolutePath(const Flag &flag, StringRef folder) {
  for (const StringRef name : pathFlags) {
    if (!flag.name().starts_with(name) || flag.name() == "-include-pch")
      continue;
    StringRef path = flag.words.size() > 1 ? flag.words[1] : flag.name().drop_front(name.size());
    path.consume_front("=");
    const std::string absolute = absoluteIn(folder, path);
    // A forced header that is not in the folder is searched for like any other.
    if (llvm::sys::fs::exists(absolute) || (name != "-include" && name != "-imacros"))
      return {name.str(), absolute};
  }
  return flag.words;
}

llvm::json::Array readDatabase(const std::string &folder) {
  const std::string path = folder + "/compile_commands.json";
  llvm::Expected<llvm::json::Value> database = llvm::json::parse(readFile(path));
  if (!database)
    throw Failure("cannot parse '" + path + "': " + llvm::toString(database.takeError()));
  llvm::json::Array *entries = database->getAsArray();
  if (!entries || !llvm::all_of(*entries, [](const auto &entry) { return entry.getAsObject(); }))
    throw Failure("'" + path + "' is not a list of commands");
  return std::move(*entries);
}

StringRef folderOf(const llvm::json::Object &entry) {
  return entry.getString("directory").value_or(".");
}

std::string fileOf(const llvm::json::Object &entry) {
  return absoluteIn(folderOf(entry), entry.getString("file").value_or(""));
}

Words commandOf(const llvm::json::Object &entry) {
  Words words;
  if (const llvm::json::Array *arguments = entry.getArray("arguments")) {
    for (const llvm::json::Value &argument : *arguments)
      words.push_back(argument.getAsString().value_or("").str());
    return words;
  }
  return splitCommandLine(entry.getString("command").value_or(""));
}

} // namespace

bool Flag::isForLinker() const {
  return isFile() || name().starts_with("-l") || name().starts_with("-L") ||
         name().starts_with("-Wl,") || name().starts_with("-fuse-ld=") ||
         name().starts_with("-static") ||
         llvm::is_contained(
             {"-Xlinker", "-shared", "-rdynamic", "-pie", "-no-pie", "-s", "-u", "-z", "-T"},
             name());
}

bool Flag::choosesOutput() const {
  return name().starts_with("-o") || name().starts_with("-M") || name().starts_with("-Wp,-M") ||
         llvm::is_contained({"-c", "-S", "-E", "-fsyntax-only"}, name());
}

std::vector<Flag> groupFlags(llvm::ArrayRef<std::string> words) {
  std::vector<Flag> flags;
  while (!words.empty()) {
    const std::size_t count = words.size() > 1 && takesSeparateValue(words.front()) ? 2 : 1;
    flags.push_back({words.take_front(count).vec()});
    words = words.drop_front(count);
  }
  return flags;
}

Words compileFlags(const Words &flags) {
  Words kept;
  for (const Flag &flag : groupFlags(flags))
    if (!flag.isForLinker() && !flag.choosesOutput())
      llvm::append_range(kept, flag.words);
  return kept;
}

Words frontendFlags(const Words &flags) {
  static constexpr std::array irrelevant = {
      "-W",        "-g",          "-pedantic",  "-flto",           "-fdiagnostics",
      "-fprofile", "-fplugin",    "-fdump",     "-ftime",          "-mtune",
      "--param",   "-save-temps", "--coverage", "-fcf-protection", "-mfpmath",
      "-fopt-info"};
  Words kept;
  for (const Flag &flag : groupFlags(compileFlags(flags)))
    // Some of Clang's warnings are errors unless they are turned off.
    if (flag.name().starts_with("-Wp,") || flag.name().starts_with("-Wno-") ||
        llvm::none_of(irrelevant,
                      [&](StringRef prefix) { return flag.name().starts_with(prefix); }))
      llvm::append_range(kept, flag.words);
  return kept;
}

bool hasFlag(const Words &flags, StringRef prefix) {
  return llvm::any_of(groupFlags(flags),
                      [&](const Flag &flag) { return flag.name().starts_with(prefix); });
}

bool asksForC89(const Words &flags) {
  for (const StringRef flag : llvm::reverse(flags))
    if (flag == "-ansi" || flag.starts_with("-std="))
      return flag == "-ansi" || flag.ends_with("89") || flag.ends_with("90") ||
             flag.ends_with(":199409");
  return false;
}

Words flagsFromDatabase(const std::string &folder, const std::string &input) {
  for (const llvm::json::Value &value : readDatabase(folder)) {
    const llvm::json::Object &entry = *value.getAsObject();
    if (!isSameFile(fileOf(entry), input))
      continue;
    // A launcher's own options stand before the compiler.
    Words command = commandOf(entry);
    if (const auto wrap = llvm::find(command, "--wrap"); wrap != command.end())
      command.erase(command.begin(), wrap + 1);
    for (std::string &word : command)
      if (word.starts_with('@'))
        word = '@' + absoluteIn(folderOf(entry), word.substr(1));
    Words flags;
    for (const Flag &flag : groupFlags(compileFlags(expandResponseFiles(command))))
      llvm::append_range(flags, withAbsolutePath(flag, folderOf(entry)));
    return flags;
  }
  throw Failure("'" + folder + "/compile_commands.json' has no command for '" + input + "'");
}

Words filesOfDatabase(const std::string &folder) {
  std::set<std::string> files;
  for (const llvm::json::Value &entry : readDatabase(folder))
    if (const std::string file = fileOf(*entry.getAsObject()); !languageOfName(file).empty())
      files.insert(file);
  return {files.begin(), files.end()};
}

StringRef languageOfName(StringRef path) {
  const StringRef extension = llvm::sys::path::extension(path);
  if (extension == ".c")
    return "c";
  return llvm::is_contained({".cpp", ".cc", ".cxx", ".C", ".c++", ".cp", ".CPP"}, extension) ? "c++"
                                                                                             : "";
}

Words splitCommandLine(llvm::StringRef line) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(line, saver, words);
  return {words.begin(), words.end()};
}

Words expandResponseFiles(const Words &words) {
  llvm::SmallVector<const char *> expanded;
  for (const std::string &word : words)
    expanded.push_back(word.c_str());
  llvm::BumpPtrAllocator allocator;
  llvm::cl::ExpansionContext context(allocator, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = context.expandResponseFiles(expanded))
    throw Failure(llvm::toString(std::move(error)));
  return {expanded.begin(), expanded.end()};
}

} // namespace parcc::driver
