#include "Splice.h"
#include "Edits.h"
#include "KeptBody.h"
#include "Scopes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"
#include <filesystem>
#include <map>

namespace parcc::emit {
namespace {

using llvm::StringRef;

const std::string &textOf(const File &file, const std::string &path) {
  return path == file.path ? file.text : file.headers.movable.at(path).text;
}

/// The nest has run if all of these hold, as `N == 2000` and `parcc_heat_12(a, n)`.
std::vector<std::string> testsOf(const Nest &nest) {
  std::vector<std::string> tests;
  for (const std::string &condition : nest.site.conditions) {
    const bool bindsLoosely = condition.find_first_of("|?") != std::string::npos;
    tests.push_back(bindsLoosely ? '(' + condition + ')' : condition);
  }
  tests.push_back(callOf(entryName(nest.program), nest.site.arguments).text);
  return tests;
}

/// Empty if the site spells its tests out.
std::string callMacroOf(const File &file, const Nest &nest) {
  constexpr std::size_t longestCall = 60;
  return file.isTransient || llvm::join(testsOf(nest), " && ").size() <= longestCall
             ? ""
             : entryName(nest.program) + "_ran";
}

std::string declines(const File &file, const Nest &nest) {
  const std::vector<std::string> tests = testsOf(nest);
  if (const std::string macro = callMacroOf(file, nest); !macro.empty())
    return '!' + macro;
  return tests.size() == 1 ? '!' + tests.front() : "!(" + llvm::join(tests, " && ") + ')';
}

/// As in `parcc_heat_12_end(&sum);`.
std::string callOfEpilogue(const Nest &nest) {
  std::vector<std::string> arguments;
  for (const ir::Result &result : nest.program.results)
    arguments.push_back(nest.site.arguments.at(result.input));
  const std::string call = callOf(epilogueName(nest.program), arguments).text + "; ";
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

/// What puts the text after an insertion of several lines back on its line and column.
std::string resumeAt(StringRef text, std::size_t offset, unsigned line) {
  const std::size_t column = offset - (text.take_front(offset).rfind('\n') + 1);
  return "\n#line " + std::to_string(line) + '\n' + std::string(column, ' ');
}

std::string unlessOpenMp(const std::string &code, StringRef text, std::size_t offset,
                         unsigned line) {
  const auto resume = [&] { return withLineEndsOf(text, resumeAt(text, offset, line)); };
  return withLineEndsOf(text, "\n#if !defined(_OPENMP) && !defined(_OPENACC)") + resume() + code +
         withLineEndsOf(text, "\n#endif") + resume();
}

/// A rewritten nest would not note that it has set the variable.
bool hidesAssignment(const ir::Site &site, const ir::KeptBody &kept) {
  return llvm::any_of(kept.variables, [&](const ir::KeptVariable &variable) {
    return llvm::any_of(variable.assignments, [&](ir::Span span) {
      return site.begin <= span.begin && span.end <= site.end;
    });
  });
}

/// Puts an object in the place of the namespace, as in `(...).any_of(first, last, test)`.
void redirectSearch(const ir::KeptBody &kept, StringRef text, Edit &edit) {
  const StringRef name = text.slice(kept.site.begin, kept.site.end);
  if (edit.replacement.empty())
    edit.replacement = "(parcc_search{})." + kept.algorithm + std::string(name.count('\n'), '\n');
  edit.replacement.insert(1, chooseSearch(kept));
  edit.replacedBytes = name.size();
}

/// Of equal ranges, the later is the outer.
void enclose(llvm::ArrayRef<ir::Guard> guards, Edits &edits) {
  std::multimap<std::size_t, ir::Guard> byLength;
  for (const ir::Guard &guard : guards)
    byLength.emplace(guard.end - guard.begin, guard);
  std::map<std::size_t, std::string> closers;
  for (const ir::Guard &guard : llvm::make_second_range(byLength))
    if (guard.replaces) {
      edits[guard.begin].replacement = guard.before;
      edits[guard.begin].replacedBytes = guard.end - guard.begin;
    } else {
      edits[guard.begin].openers.insert(0, guard.before);
      if (!guard.after.empty())
        closers[guard.end] += guard.after;
    }
  for (const auto &[offset, text] : closers)
    edits[offset].closers.insert(0, text);
}

Edits guardSites(const File &file, const std::string &path, bool isQuiet,
                 const ir::KeptBody *within);

/// With the rewritten nests in it, and with every line where it was.
std::string copyOfBody(const File &file, const ir::KeptBody &kept) {
  const StringRef text = textOf(file, kept.site.file);
  Edits edits = guardSites(file, kept.site.file, false, &kept);
  const auto replace = [&](ir::Span span, const std::string &code) {
    Edit &edit = edits[span.begin];
    if (span.end - span.begin < edit.replacedBytes)
      return;
    edit.replacement = code + std::string(text.slice(span.begin, span.end).count('\n'), '\n');
    edit.replacedBytes = span.end - span.begin;
  };
  // Such a directive proves nothing, but its author has found the loop to suit vectors.
  static const llvm::Regex simd("^#[ \t]*pragma[ \t]+omp[ \t]+simd[^\n]*\n[ \t]*for[ \t(]");
  const bool hasOwnHint = text.slice(kept.body.begin, kept.body.end).contains_insensitive("unroll");
  for (const ir::Span span : kept.blanks)
    replace(span, !hasOwnHint && simd.match(text.slice(span.begin, kept.body.end))
                      ? "PARCC_KEEP_ROLLED"
                      : "");
  for (const ir::KeptVariable &variable : kept.variables)
    for (const ir::Span span : variable.assignments) {
      edits[span.begin].openers += '(';
      edits[span.end].closers.insert(0,
                                     ", " + isSetName(variable) + " = 1, " + variable.name + ')');
    }
  for (const ir::Span span : kept.leaves)
    replace(span, "return 1;");
  return llvm::join(llvm::split(applyEdits(edits, text, kept.body.begin, kept.body.end), "\r\n"),
                    "\n");
}

/// Returns what stands at the site, and adds what stands elsewhere to `edits`.
std::string keepBody(const File &file, const ir::KeptBody &kept, Edits &edits,
                     std::vector<ir::Guard> &guards) {
  const StringRef text = textOf(file, kept.site.file);
  const auto inserted = [&](const std::string &code, std::size_t offset, unsigned line) {
    return withLineEndsOf(text, "PARCC_BEGIN_GENERATED\n" + code + "PARCC_END_GENERATED" +
                                    resumeAt(text, offset, line));
  };
  const bool isCxx = file.language == Language::Cxx;
  const std::string body = copyOfBody(file, kept);
  if (!isCxx)
    edits[kept.function.begin].openers +=
        inserted(defineChunk(kept, body), kept.function.begin, kept.function.line);
  // The instantiations of a template share the loop, which must skip the finished trips only once.
  if (const std::optional<ir::Span> first = kept.firstValue;
      first && std::ranges::count(guards, first->begin, &ir::Guard::begin) == 0) {
    const bool isRange = !kept.counting.element.empty();
    guards.push_back({first->begin, first->end, isRange ? "parcc_rest_of((" : "((",
                      isRange ? "), parcc_done)" : ") + parcc_done * " + kept.counting.step + ')'});
  }
  // A nest for the GPU that has declined has left the loop's data on the host.
  const bool followsNest = llvm::any_of(file.nests, [&](const Nest &nest) {
    return nest.site.file == kept.site.file && nest.site.begin == kept.site.begin &&
           nest.site.end == kept.site.end;
  });
  return inserted(runChunks(kept, body, isCxx, !followsNest && isInScope(file, kept.site)),
                  kept.site.begin, kept.line);
}

/// With `isQuiet`, Clang gives no warning about the calls. With `within`, only for the rewritten
/// nests in that body.
Edits guardSites(const File &file, const std::string &path, bool isQuiet,
                 const ir::KeptBody *within) {
  struct Calls {
    std::vector<std::string> tests;
    std::string afterwards, resultType, chunks;
    const ir::Site *site = nullptr;
  };
  // Where a range has both kinds, the rewritten nests are tried first.
  std::map<std::pair<std::size_t, std::size_t>, Calls> callsOfRange, chunksOfRange;
  for (const Nest &nest : file.nests) {
    const auto holds = [&](ir::Span span) {
      return span.begin <= nest.site.begin && nest.site.end <= span.end;
    };
    if (nest.site.file != path ||
        (within &&
         (nest.isFootprint || !holds(within->body) || llvm::any_of(within->leaves, holds) ||
          within->goesWithoutNests || hidesAssignment(nest.site, *within))))
      continue;
    invariant(nest.site.begin < nest.site.end && nest.site.end <= textOf(file, path).size(),
              "a site is outside its file");
    Calls &calls = callsOfRange[{nest.site.begin, nest.site.end}];
    calls.tests.push_back(declines(file, nest));
    calls.afterwards += callOfEpilogue(nest);
    calls.resultType = nest.site.resultType;
    calls.site = &nest.site;
  }
  const auto ours = [&](const std::string &code) {
    return isQuiet ? "PARCC_BEGIN_GENERATED " + code + "PARCC_END_GENERATED " : code;
  };
  Edits edits;
  std::vector<ir::Guard> firstValues;
  for (const ir::KeptBody &kept : file.keptNests) {
    if (kept.forall.needsMain && path == file.path && !within)
      edits[kept.mainStart].closers = " PARCC_IN_MAIN";
    for (const ir::Span name : kept.namesInCallees)
      if (path == file.path && !within) {
        edits[name.begin].replacement =
            "PARCC_OWN((" + file.text.substr(name.begin, name.end - name.begin) + "))";
        edits[name.begin].replacedBytes = name.end - name.begin;
      }
    if (kept.site.file != path || within)
      continue;
    if (!kept.algorithm.empty()) {
      redirectSearch(kept, textOf(file, path), edits[kept.site.begin]);
      continue;
    }
    Calls &calls = chunksOfRange[{kept.site.begin, kept.site.end}];
    if (calls.chunks.empty()) {
      calls.chunks =
          "PARCC_BEGIN_GENERATED long parcc_done = 0, parcc_count = 0; PARCC_END_GENERATED ";
      calls.tests = {"!parcc_is_done(parcc_done, parcc_count)"};
    }
    calls.chunks += keepBody(file, kept, edits, firstValues);
    calls.site = &kept.site;
  }
  std::vector<ir::Guard> guards;
  for (const auto &[range, calls] :
       llvm::concat<decltype(callsOfRange)::value_type>(chunksOfRange, callsOfRange)) {
    const bool hasScope = !within && calls.chunks.empty() && isInScope(file, *calls.site);
    const std::string opens = hasScope ? "PARCC_OPEN; " : "";
    const std::string test = opens + "if (" + llvm::join(calls.tests, " && ") + ") { " +
                             (hasScope ? "parcc_on_host(); " : "");
    std::string opener = "{ " + calls.chunks + ours(test),
                closer = " } " + ours(calls.afterwards) + '}';
    if (calls.site->isPrelude) {
      opener = "{ " + ours(test + "} " + calls.afterwards);
      closer = " }";
    }
    if (const std::string result = ir::Site::resultName; !calls.resultType.empty()) {
      opener = "(__extension__({ " + ours(calls.resultType + ' ' + result + "{}; " + test) +
               result + " = ";
      closer = "; } " + ours(calls.afterwards + opens) + result + "; }))";
    }
    if (const ir::Site &site = *calls.site; site.firstLine != 0) {
      opener = unlessOpenMp(opener, textOf(file, path), site.begin, site.firstLine);
      closer = unlessOpenMp(closer, textOf(file, path), site.end, site.lastLine);
    }
    guards.push_back({range.first, range.second, opener, closer});
  }
  if (!within)
    llvm::append_range(guards, guardsIn(file, path));
  llvm::append_range(guards, firstValues);
  enclose(guards, edits);
  for (const ir::Guard &guard : guards)
    spellHintAsOperator(StringRef(textOf(file, path)).slice(guard.begin, guard.end),
                        edits[guard.begin]);
  return edits;
}

class Flattener {
public:
  explicit Flattener(const File &file) : file(file) {
    for (const std::string &path : headersWithSites(file)) {
      auto headers = file.headers.movingWith(path);
      invariant(headers.has_value(), "a site is in a header that cannot be rewritten");
      moving.merge(*headers);
    }
  }

  std::string flatten(const std::string &path) const {
    Edits edits = guardSites(file, path, false, nullptr);
    for (const ir::Inclusion &inclusion : file.headers.inclusions)
      if (inclusion.includer == path && inclusion.forcedName.empty())
        if (const std::optional<std::string> text = replacementOf(inclusion)) {
          edits[inclusion.begin].replacement = withLineEndsOf(textOf(file, path), *text);
          edits[inclusion.begin].replacedBytes = inclusion.end - inclusion.begin;
        }
    return applyEdits(edits, textOf(file, path));
  }

  /// What stands for all `-include` flags, if one of their headers moves.
  std::string forcedHeaders() const {
    std::string text;
    bool isAnyMoving = false;
    for (const ir::Inclusion &inclusion : file.headers.inclusions) {
      if (inclusion.forcedName.empty())
        continue;
      isAnyMoving |= moving.contains(inclusion.included);
      text += moving.contains(inclusion.included) ? replacementOf(inclusion).value()
                                                  : "#include <" + inclusion.forcedName + ">\n";
    }
    return isAnyMoving ? withLineEndsOf(file.text, text + lineDirective({file.path, 1}) + '\n')
                       : "";
  }

private:
  const File &file;
  std::set<std::string> moving;

  std::optional<std::string> replacementOf(const ir::Inclusion &inclusion) const {
    if (moving.contains(inclusion.included) && !inclusion.wasEntered)
      return "";
    if (moving.contains(inclusion.included))
      return guarded(inclusion.included, lineDirectiveIn({inclusion.included, 1}) +
                                             asPartOfMainFile(inclusion.included) + '\n') +
             lineDirectiveIn(inclusion.place);
    const auto home = std::filesystem::absolute(file.path).parent_path();
    if (inclusion.includer == file.path ||
        (!inclusion.isBesideIncluder && !mayBeHidden(inclusion, home)))
      return std::nullopt;
    return "#include \"" + std::filesystem::proximate(inclusion.included, home).string() + '"';
  }

  /// Whether it is reached from a main file such as `a.c`, through neighbours alone.
  bool isNamedWithoutFolder(const std::string &path) const {
    if (path == file.path)
      return !std::filesystem::path(path).has_parent_path();
    const auto first = llvm::find_if(file.headers.inclusions, [&](const ir::Inclusion &each) {
      return each.included == path && each.wasEntered;
    });
    return first != file.headers.inclusions.end() && first->isBesideIncluder &&
           isNamedWithoutFolder(first->includer);
  }

  /// `__FILE__` in such a header is `./a.h` for Clang, and `a.h` for GCC.
  std::string lineDirectiveIn(const Place &place) const {
    const std::string usual = lineDirective(place) + '\n';
    if (!place.file.starts_with("./") || !isNamedWithoutFolder(place.file))
      return usual;
    return "#undef PARCC_HEADER\n#ifdef __clang__\n#define PARCC_HEADER " +
           stringLiteral(place.file) + "\n#else\n#define PARCC_HEADER " +
           stringLiteral(place.file.substr(2)) + "\n#endif\n#line " + std::to_string(place.line) +
           " PARCC_HEADER\n";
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

} // namespace

std::string spliceCalls(const File &file) {
  const Flattener flattener(file);
  std::string text = flattener.flatten(file.path);
  return text.insert(text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0,
                     flattener.forcedHeaders());
}

bool holdsForcedHeaders(const File &file) { return !Flattener(file).forcedHeaders().empty(); }

std::string spliceCallsQuietly(const File &file, const std::string &path) {
  static const llvm::Regex lineMarker("^[ \t]*#[ \t]*(line|[0-9])", llvm::Regex::Newline);
  const std::string &text = textOf(file, path);
  const bool numbersOwnLines = lineMarker.match(text);
  Edits edits = guardSites(file, path, true, nullptr);
  for (auto &[offset, edit] : edits)
    if (!edit.openers.empty() && !numbersOwnLines)
      edit.openers += resumeAt(text, offset, StringRef(text).take_front(offset).count('\n') + 1);
  return applyEdits(edits, text);
}

std::set<std::string> headersWithSites(const File &file) {
  std::set<std::string> paths;
  for (const Nest &nest : file.nests)
    paths.insert(nest.site.file);
  for (const ir::KeptBody &kept : file.keptNests)
    paths.insert(kept.site.file);
  for (const ir::DataScope &scope : file.scopes)
    paths.insert(scope.file);
  paths.erase(file.path);
  return paths;
}

std::string defineCall(const File &file, const Nest &nest) {
  const std::string macro = callMacroOf(file, nest);
  if (macro.empty())
    return "";
  return "#define " + macro + " \\\n" +
         foldDirective("  (" + llvm::join(testsOf(nest), " && ") + ')') + '\n';
}

std::string withLineEndsOf(StringRef model, const std::string &text) {
  const bool usesCrLf = model.split('\n').first.ends_with("\r");
  return usesCrLf ? llvm::join(llvm::split(text, '\n'), "\r\n") : text;
}

} // namespace parcc::emit
