#include "Splice.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"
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
std::string declines(const Nest &nest) {
  const std::string call = callOf(entryName(nest.program), nest.site.arguments).text;
  if (nest.site.conditions.empty())
    return '!' + call;
  std::string all;
  for (const std::string &condition : nest.site.conditions) {
    const bool bindsLoosely = condition.find_first_of("|?") != std::string::npos;
    all += (bindsLoosely ? '(' + condition + ')' : condition) + " && ";
  }
  return "!(" + all + call + ')';
}

/// As in `parcc_heat_12_verify(&sum);`.
std::string verifies(const Nest &nest) {
  std::vector<std::string> arguments;
  for (const ir::Result &result : nest.program.results)
    arguments.push_back(nest.site.arguments.at(result.input));
  const std::string call = callOf(verifierName(nest.program), arguments).text + "; ";
  const std::string atRunTime = "!__builtin_is_constant_evaluated()";
  return llvm::is_contained(nest.site.conditions, atRunTime)
             ? "if (" + atRunTime + ") { " + call + "} "
             : call;
}

/// A loop's own hint, as `#pragma GCC ivdep`, no longer starts its line once a call stands before
/// it.
void spellHintAsOperator(StringRef site, Edit &edit) {
  static const llvm::Regex directive("^#[ \t]*pragma[ \t]+([^\r\n]*)");
  if (llvm::SmallVector<StringRef> parts; directive.match(site, &parts)) {
    edit.replacement = "_Pragma(" + stringLiteral(parts[1].str()) + ')';
    edit.replacedBytes = parts[0].size();
  }
}

/// With `isQuiet`, Clang gives no warning about the calls.
Edits guardSites(const File &file, const std::string &path, bool isQuiet = false) {
  struct Calls {
    std::vector<std::string> tests;
    std::string afterwards, resultType;
  };
  std::map<std::pair<std::size_t, std::size_t>, Calls> callsOfRange;
  for (const Nest &nest : file.nests) {
    if (nest.site.file != path)
      continue;
    invariant(nest.site.begin < nest.site.end && nest.site.end <= textOf(file, path).size(),
              "a site is outside its file");
    Calls &calls = callsOfRange[{nest.site.begin, nest.site.end}];
    calls.tests.push_back(declines(nest));
    calls.afterwards += verifies(nest);
    calls.resultType = nest.site.resultType;
  }
  const auto ours = [&](const std::string &code) {
    return isQuiet ? "PARCC_BEGIN_GENERATED " + code + "PARCC_END_GENERATED " : code;
  };
  Edits edits;
  for (const auto &[range, calls] : callsOfRange) {
    const std::string test = "if (" + llvm::join(calls.tests, " && ") + ") { ";
    std::string opener = "{ " + ours(test), closer = " } " + ours(calls.afterwards) + '}';
    if (const std::string result = ir::Site::resultName; !calls.resultType.empty()) {
      opener = "(__extension__({ " + ours(calls.resultType + ' ' + result + "{}; " + test) +
               result + " = ";
      closer = "; } " + ours(calls.afterwards) + result + "; }))";
    }
    // Of the ranges that begin together the longest comes last, and must open first. Of those that
    // end together it comes first, and must close last.
    edits[range.first].openers.insert(0, opener);
    edits[range.second].closers.insert(0, closer);
    spellHintAsOperator(StringRef(textOf(file, path)).slice(range.first, range.second),
                        edits[range.first]);
  }
  return edits;
}

class Flattener {
public:
  explicit Flattener(const File &file) : file(file) {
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
    Edits edits = guardSites(file, path);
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
  std::set<std::string> moving;

  std::optional<std::string> replacementOf(const ir::Inclusion &inclusion) const {
    if (moving.contains(inclusion.included) && !inclusion.wasEntered)
      return "";
    if (moving.contains(inclusion.included))
      return guarded(inclusion.included, lineDirective({inclusion.included, 1}) + '\n' +
                                             asPartOfMainFile(inclusion.included) + '\n') +
             lineDirective(inclusion.place) + '\n';
    const auto home = std::filesystem::absolute(file.path).parent_path();
    if (inclusion.includer == file.path ||
        (!inclusion.isBesideIncluder && !mayBeHidden(inclusion, home)))
      return std::nullopt;
    return "#include \"" + std::filesystem::proximate(inclusion.included, home).string() + '"';
  }

  /// Whether the directive, once it stands in the main file, may find a neighbour of that instead.
  bool mayBeHidden(const ir::Inclusion &inclusion, const std::filesystem::path &home) const {
    const StringRef directive =
        StringRef(textOf(file, inclusion.includer)).slice(inclusion.begin, inclusion.end);
    if (!directive.ends_with("\""))
      return !directive.ends_with(">");
    std::error_code absent;
    return std::filesystem::exists(home / directive.drop_back().rsplit('"').second.str(), absent);
  }

  /// A guard takes the place of `#pragma once`, for a unit that includes several outputs.
  std::string guarded(const std::string &path, const std::string &text) const {
    const ir::Header &header = file.headers.movable.at(path);
    const std::string guard =
        "PARCC_ONCE_" + llvm::utohexstr(llvm::xxh3_64bits(
                            std::filesystem::path(path).lexically_normal().string() + header.text));
    return header.hasPragmaOnce && !file.isTransient
               ? "#ifndef " + guard + "\n#define " + guard + '\n' + text + "#endif\n"
               : text;
  }

  std::string asPartOfMainFile(const std::string &path) const {
    static const llvm::Regex pragmaOnce("^[ \t]*#[ \t]*pragma[ \t]+once", llvm::Regex::Newline);
    const std::string flat = flatten(path);
    StringRef header = flat;
    header.consume_front(byteOrderMark);
    // Such a line may also be part of a raw string. A pragma that stays costs only a warning.
    const std::string without = pragmaOnce.sub("", header);
    const bool isTheDirective =
        file.headers.movable.at(path).hasPragmaOnce && !pragmaOnce.match(without);
    return llvm::join(llvm::split(isTheDirective ? StringRef(without) : header, "\r\n"), "\n");
  }
};

/// What puts the text after an insertion back on its line and column.
std::string resumeAt(StringRef text, std::size_t offset) {
  const StringRef before = text.take_front(offset);
  const std::size_t column = offset - (before.rfind('\n') + 1);
  return "\n#line " + std::to_string(before.count('\n') + 1) + '\n' + std::string(column, ' ');
}

} // namespace

std::string spliceCalls(const File &file) { return Flattener(file).flatten(file.path); }

std::string spliceCallsQuietly(const File &file, const std::string &path) {
  static const llvm::Regex lineMarker("^[ \t]*#[ \t]*(line|[0-9])", llvm::Regex::Newline);
  const std::string &text = textOf(file, path);
  const bool numbersOwnLines = lineMarker.match(text);
  Edits edits = guardSites(file, path, true);
  for (auto &[offset, edit] : edits)
    if (!edit.openers.empty() && !numbersOwnLines)
      edit.openers += resumeAt(text, offset);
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
