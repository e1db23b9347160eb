#include "Prescan.h"
#include "parcc/Frontend/Algorithms.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <set>

namespace parcc::driver {
namespace {

using llvm::StringRef;

bool isWordLetter(char letter) { return llvm::isAlnum(letter) || letter == '_'; }

std::string withoutContinuations(StringRef text) {
  const std::string once = llvm::join(llvm::split(text, "\\\n"), "");
  return llvm::join(llvm::split(once, "\\\r\n"), "");
}

/// Drops the next word, comment, literal or single character from the text, and returns it.
StringRef takeToken(StringRef &text) {
  std::size_t length = 1;
  if (isWordLetter(text.front())) {
    length = text.find_if_not(isWordLetter);
  } else if (text.starts_with("//")) {
    length = text.find('\n');
  } else if (text.starts_with("/*")) {
    length = std::min(text.find("*/", 2), text.size()) + 2;
  } else if (text.front() == '"' || text.front() == '\'') {
    while (length < text.size() && text[length] != text.front() && text[length] != '\n')
      length += text[length] == '\\' ? 2 : 1;
    // Unclosed, it is a digit separator or part of a raw string, and what follows may be code.
    length = length < text.size() && text[length] == text.front() ? length + 1 : 1;
  }
  const StringRef token = text.take_front(length);
  text = text.substr(length);
  return token;
}

class Scanner {
public:
  Prescan result;

  explicit Scanner(const Words &flags) {
    for (const Flag &flag : groupFlags(flags))
      if (flag.option == "-I" || flag.option == "-iquote")
        folders.push_back(flag.value);
  }

  void scan(const std::string &path) {
    llvm::sys::fs::UniqueID id{};
    if (llvm::sys::fs::getUniqueID(path, id) || !llvm::sys::fs::is_regular_file(path) ||
        !seen.insert(id).second)
      return;
    const auto buffer = llvm::MemoryBuffer::getFile(path);
    const std::string joined = buffer ? withoutContinuations((*buffer)->getBuffer()) : "";
    for (StringRef text = StringRef(joined).ltrim(), previous; !text.empty();) {
      const StringRef token = takeToken(text);
      text = text.ltrim();
      if (previous == "#" && token == "include")
        scanIncluded(text, path);
      result.mayHavePragmas |= (previous == "pragma" && (token == "parcc" || token == "scop")) ||
                               token.starts_with("\"parcc ");
      result.mayHaveLoops |= text.starts_with("(") &&
                             (token == "for" || isAlgorithmName(token) || isSearchName(token) ||
                              (token == "while" && !text.starts_with("(0)")));
      previous = token;
    }
  }

private:
  Words folders;
  std::set<llvm::sys::fs::UniqueID> seen;

  void scanIncluded(StringRef text, const std::string &includer) {
    if (!text.starts_with("\"") && !text.starts_with("<")) {
      result.mayHaveLoops = true; // a macro names the header
      return;
    }
    const std::string name = text.slice(1, text.find_first_of("\">\n", 1)).str();
    const StringRef home = llvm::sys::path::parent_path(includer);
    scan(name.starts_with('/') || home.empty() ? name : home.str() + '/' + name);
    for (const std::string &folder : folders)
      scan(folder + '/' + name);
  }
};

} // namespace

Prescan prescan(const std::string &path, const Words &flags) {
  Scanner scanner(flags);
  scanner.scan(path);
  scanner.result.mayHaveLoops |= scanner.result.mayHavePragmas; // a misplaced one is an error
  return scanner.result;
}

} // namespace parcc::driver
