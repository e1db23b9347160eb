#include "Flags.h"
#include "Failure.h"
#include "Files.h"
#include "Launchers.h"
#include "Precompiled.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"
#include <set>

namespace parcc::driver {
namespace {

using llvm::StringRef;

/// Reads the flag that the words start with.
Flag firstFlagOf(llvm::ArrayRef<std::string> words) {
  namespace options = clang::options;
  const std::string &first = words.front();
  // Clang's table lacks these options of GCC, and would take their values for files.
  if (words.size() > 1 &&
      llvm::is_contained({"-aux-info", "-dumpbase", "-dumpbase-ext", "-wrapper"}, first))
    return {{first, words[1]}, Flag::Kind::Option, first, words[1]};
  if (!first.starts_with('-') || first == "-")
    return {{first}, Flag::Kind::File, "", first};

  constexpr std::size_t mostWords = 5;
  llvm::SmallVector<const char *> texts;
  for (const std::string &word : words.take_front(mostWords))
    texts.push_back(word.c_str());
  const llvm::opt::InputArgList list(texts.begin(), texts.end());
  unsigned count = 0;
  const std::unique_ptr<llvm::opt::Arg> parsed = clang::getDriverOptTable().ParseOneArg(
      list, count, llvm::opt::Visibility(options::ClangOption));
  if (!parsed)
    return {words.vec(), Flag::Kind::Incomplete, first, ""};
  const llvm::opt::Option &option = parsed->getOption();
  if (option.matches(options::OPT_UNKNOWN))
    return {{first}, Flag::Kind::Unknown, first, ""};
  return {words.take_front(count).vec(),
          option.matches(options::OPT_Action_Group) ? Flag::Kind::Action : Flag::Kind::Option,
          option.getPrefixedName().str(),
          llvm::join(Words(parsed->getValues().begin(), parsed->getValues().end()), ",")};
}

std::string absoluteIn(StringRef folder, StringRef path) {
  llvm::SmallString<128> absolute(path);
  llvm::sys::path::make_absolute(folder, absolute);
  return absolute.str().str();
}

Words withAbsolutePath(const Flag &flag, StringRef folder) {
  const std::string absolute = absoluteIn(folder, flag.value);
  if (flag.option == "--sysroot=")
    return {flag.option + absolute};
  // A forced header that is not in the folder is searched for like any other.
  const bool isPath =
      flag.option == "-include" || flag.option == "-imacros"
          ? llvm::sys::fs::exists(absolute)
          : llvm::is_contained({"-I", "-isystem", "-iquote", "-idirafter", "-isysroot"},
                               flag.option);
  return isPath ? Words{flag.option, absolute} : flag.words;
}

/// Clang's own reader would reject a whole database for one key that it does not know.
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

bool Flag::startsWith(std::initializer_list<StringRef> prefixes) const {
  return !isFile() && llvm::any_of(prefixes, [text = name()](StringRef prefix) {
    return text.starts_with(prefix);
  });
}

bool Flag::isForLinker() const {
  return isFile() || startsWith({"-static", "-shared", "-T", "-rtlib=", "-unwindlib="}) ||
         llvm::is_contained({"-l", "-L", "-Wl,", "-Xlinker", "-fuse-ld=", "--ld-path=", "-rdynamic",
                             "-pie", "-no-pie", "-nostartfiles", "-nostdlib", "-nodefaultlibs",
                             "-nolibc", "-nostdlib++", "-rpath", "-e", "-s", "-u", "-z"},
                            option);
}

bool Flag::choosesOutput() const {
  return kind == Kind::Action || option == "-o" || startsWith({"-M", "-Wp,-M"});
}

std::vector<Flag> groupFlags(llvm::ArrayRef<std::string> words) {
  std::vector<Flag> flags;
  while (!words.empty())
    words = words.drop_front(flags.emplace_back(firstFlagOf(words)).words.size());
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
  Words kept;
  for (const Flag &flag : groupFlags(compileFlags(flags)))
    // Some of Clang's warnings are errors unless they are turned off.
    if (flag.startsWith({"-Wp,", "-Wno-"}) ||
        !flag.startsWith({"-W", "-g", "-pedantic", "-flto", "-fdiagnostics", "-fprofile",
                          "-fplugin", "-fdump", "-ftime", "-mtune", "--param", "-save-temps",
                          "-coverage", "--coverage", "-fcf-protection", "-mfpmath", "-fopt-info"}))
      llvm::append_range(kept, flag.words);
  return ForcedHeaders(kept).readingFlags;
}

bool hasFlag(const Words &flags, StringRef prefix) {
  return llvm::any_of(groupFlags(flags),
                      [&](const Flag &flag) { return flag.startsWith({prefix}); });
}

bool asksForC89(const Words &flags) {
  const std::vector<Flag> all = groupFlags(flags);
  for (const Flag &flag : llvm::reverse(all))
    if (flag.option == "-ansi" || flag.option == "-std=")
      return flag.option == "-ansi" || flag.value.ends_with("89") || flag.value.ends_with("90") ||
             flag.value.ends_with(":199409");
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
    if (!command.empty())
      command.erase(command.begin(), command.begin() + countCompilerWords(command));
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
