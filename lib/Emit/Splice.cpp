#include "Splice.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include <filesystem>
#include <map>

namespace parcc::emit {
namespace {

using llvm::StringRef;

/// What happens at one offset of a file.
struct Edit {
  std::string closers, openers;
  std::string replacement;
  std::size_t replacedBytes = 0;
};
using Edits = std::map<std::size_t, Edit>;

std::string applyEdits(const Edits &edits, StringRef text) {
  std::string result;
  std::size_t copied = 0;
  for (const auto &[offset, edit] : edits) {
    result += text.slice(copied, offset).str() + edit.closers + edit.openers + edit.replacement;
    copied = offset + edit.replacedBytes;
  }
  return result + text.substr(copied).str();
}

const std::string &textOf(const File &file, const std::string &path) {
  return path == file.path ? file.text : file.headers.movable.at(path).text;
}

/// As in `!(N == 2000 && parcc_heat_12(a, n))`.
std::string declines(const Nest &nest, const Linkage &linkage) {
  const std::string call = callOf(linkage.entryName(nest.program), nest.site.arguments).text;
  if (nest.site.conditions.empty())
    return '!' + call;
  std::string all;
  for (const std::string &condition : nest.site.conditions) {
    const bool bindsLoosely = condition.find_first_of("|?") != std::string::npos;
    all += (bindsLoosely ? '(' + condition + ')' : condition) + " && ";
  }
  return "!(" + all + call + ')';
}

Edits guardSites(const File &file, const std::string &path, const Linkage &linkage) {
  using Range = std::pair<std::size_t, std::size_t>;
  std::map<Range, std::vector<std::string>> testsOfRange;
  std::map<Range, std::string> resultTypes;
  for (const Nest &nest : file.nests) {
    if (nest.site.file != path)
      continue;
    invariant(nest.site.begin < nest.site.end && nest.site.end <= textOf(file, path).size(),
              "a site is outside its file");
    testsOfRange[{nest.site.begin, nest.site.end}].push_back(declines(nest, linkage));
    resultTypes[{nest.site.begin, nest.site.end}] = nest.site.resultType;
  }
  Edits edits;
  for (const auto &[range, tests] : testsOfRange) {
    // Of the ranges that begin together the longest comes last, and must open first.
    const std::string test = llvm::join(tests, " && "), result = ir::Site::resultName;
    const std::string &type = resultTypes[range];
    const std::string asOperand = "(__extension__({ " + type + ' ' + result + "{}; " + test + " ? ";
    edits[range.first].openers.insert(0, type.empty() ? "{ if (" + test + ") { " : asOperand);
    // Of those that end together the longest comes first, and must close last.
    edits[range.second].closers.insert(0, type.empty() ? " } }" : " : " + result + "; }))");
  }
  return edits;
}

class Flattener {
public:
  Flattener(const File &file, const Linkage &linkage) : file(file), linkage(linkage) {
    std::set<std::string> paths;
    for (const Nest &nest : file.nests)
      if (nest.site.file != file.path)
        paths.insert(nest.site.file);
    for (const std::string &path : paths) {
      auto headers = file.headers.movingWith(path);
      invariant(headers.has_value(), "a site is in a header that cannot be rewritten");
      moving.merge(*headers);
    }
  }

  std::string flatten(const std::string &path) const {
    Edits edits = guardSites(file, path, linkage);
    for (const ir::Inclusion &inclusion : file.headers.inclusions)
      if (inclusion.includer == path)
        if (const std::optional<std::string> text = replacementOf(inclusion)) {
          edits[inclusion.begin].replacement = withLineEndsOf(textOf(file, path), *text);
          edits[inclusion.begin].replacedBytes = inclusion.end - inclusion.begin;
        }
    return applyEdits(edits, textOf(file, path));
  }

private:
  const File &file;
  const Linkage &linkage;
  std::set<std::string> moving;

  std::optional<std::string> replacementOf(const ir::Inclusion &inclusion) const {
    if (moving.contains(inclusion.included) && !inclusion.wasEntered)
      return "";
    if (moving.contains(inclusion.included))
      return lineDirective({inclusion.included, 1}) + '\n' +
             asPartOfMainFile(flatten(inclusion.included)) + '\n' + lineDirective(inclusion.place) +
             '\n';
    if (inclusion.includer == file.path || !inclusion.isBesideIncluder)
      return std::nullopt;
    const auto home = std::filesystem::absolute(file.path).parent_path();
    return "#include \"" + std::filesystem::proximate(inclusion.included, home).string() + '"';
  }

  static std::string asPartOfMainFile(StringRef header) {
    static const llvm::Regex pragmaOnce("^[ \t]*#[ \t]*pragma[ \t]+once", llvm::Regex::Newline);
    header.consume_front(byteOrderMark);
    return llvm::join(llvm::split(pragmaOnce.sub("", header), "\r\n"), "\n");
  }
};

/// What puts the text after an insertion back on its line and column.
std::string resumeAt(StringRef text, std::size_t offset) {
  const StringRef before = text.take_front(offset);
  const std::size_t column = offset - (before.rfind('\n') + 1);
  return "\n#line " + std::to_string(before.count('\n') + 1) + '\n' + std::string(column, ' ');
}

} // namespace

std::string spliceCalls(const File &file, const Linkage &linkage) {
  return Flattener(file, linkage).flatten(file.path);
}

std::string spliceCallsQuietly(const File &file, const std::string &path) {
  static const llvm::Regex lineMarker("^[ \t]*#[ \t]*(line|[0-9])", llvm::Regex::Newline);
  const std::string &text = textOf(file, path);
  const bool numbersOwnLines = lineMarker.match(text);
  Edits edits = guardSites(file, path, {});
  for (auto &[offset, edit] : edits)
    if (!edit.openers.empty()) // A pragma may stand only within the braces.
      edit.openers = "{ PARCC_BEGIN_GENERATED" + edit.openers.substr(1) + "PARCC_END_GENERATED " +
                     (numbersOwnLines ? "" : resumeAt(text, offset));
  return applyEdits(edits, text);
}

std::string lineDirective(const Place &place) {
  return "#line " + std::to_string(place.line) + ' ' + stringLiteral(place.file);
}

std::string withLineEndsOf(StringRef model, const std::string &text) {
  const bool usesCrLf = model.split('\n').first.ends_with("\r");
  return usesCrLf ? llvm::join(llvm::split(text, '\n'), "\r\n") : text;
}

} // namespace parcc::emit
