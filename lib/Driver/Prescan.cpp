#include "Prescan.h"
#include "Precompiled.h"
#include "parcc/Frontend/Algorithms.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <set>

namespace parcc::driver {
namespace {

using llvm::StringRef;

std::string withoutContinuations(StringRef text) {
  const std::string once = llvm::join(llvm::split(text, "\\\n"), "");
  return llvm::join(llvm::split(once, "\\\r\n"), "");
}

/// Any C or C++ has the words that matter here.
clang::LangOptions anyLanguage() {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  return language;
}

class Scanner {
public:
  Prescan result;

  explicit Scanner(const Words &flags) {
    for (const Flag &flag : groupFlags(flags))
      if (flag.option == "-I" || flag.option == "-iquote")
        folders.push_back(flag.value);
    for (const std::string &header : ForcedHeaders(flags).headers)
      scanIncluded('"' + header + '"', "");
  }

  void scan(const std::string &path) {
    llvm::sys::fs::UniqueID id{};
    if (llvm::sys::fs::getUniqueID(path, id) || !llvm::sys::fs::is_regular_file(path) ||
        !seen.insert(id).second)
      return;
    const auto buffer = llvm::MemoryBuffer::getFile(path);
    const std::string joined = buffer ? withoutContinuations((*buffer)->getBuffer()) : "";
    const clang::LangOptions language = anyLanguage();
    const char *end = joined.data() + joined.size();
    clang::Lexer lexer({}, language, joined.data(), joined.data(), end);
    StringRef previous;
    for (clang::Token lexed; lexer.LexFromRawLexer(lexed), lexed.isNot(clang::tok::eof);) {
      const char *after = lexer.getBufferLocation();
      const StringRef token(after - lexed.getLength(), lexed.getLength());
      const StringRef text = StringRef(after, end - after).ltrim();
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
