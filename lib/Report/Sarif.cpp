// SARIF 2.1.0, for editors and code review.
#include "Wording.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

namespace parcc::report {
namespace {

using llvm::json::Array;
using llvm::json::Object;

std::string uriOf(const std::string &path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char letter : path)
    uri += llvm::isAlnum(letter) || llvm::StringRef("/-._~").contains(letter)
               ? std::string(1, letter)
               : '%' + llvm::toHex(llvm::StringRef(&letter, 1));
  return uri;
}

/// Square brackets would begin a link, and braces a placeholder.
Object messageOf(const std::string &plain) {
  std::string escaped;
  for (const char letter : plain) {
    if (llvm::StringRef("[]{}").contains(letter))
      escaped += letter == '[' || letter == ']' ? '\\' : letter;
    escaped += letter;
  }
  return Object{{"text", text(escaped)}};
}

std::int64_t columnOf(const Place &place, const Quoter &quoter) {
  const llvm::StringRef before = quoter.lineAt(place).value_or("").take_front(place.column - 1);
  return place.column - llvm::count_if(before, [](char byte) { return (byte & 0xc0) == 0x80; });
}

Object locationOf(const Place &place, const Quoter &quoter) {
  return Object{
      {"physicalLocation", Object{{"artifactLocation", Object{{"uri", uriOf(place.file)}}},
                                  {"region", Object{{"startLine", place.line},
                                                    {"startColumn", columnOf(place, quoter)}}}}}};
}

/// All of its insertions are in one file.
Object fixOf(const Advice &advice, const Quoter &quoter) {
  Array replacements;
  for (const auto &[place, inserted] : advice.fixIts)
    replacements.push_back(Object{{"deletedRegion", Object{{"startLine", place.line},
                                                           {"startColumn", columnOf(place, quoter)},
                                                           {"endColumn", columnOf(place, quoter)}}},
                                  {"insertedContent", Object{{"text", text(inserted)}}}});
  return Object{
      {"description", messageOf(advice.message)},
      {"artifactChanges",
       Array{Object{{"artifactLocation", Object{{"uri", uriOf(advice.fixIts.front().place.file)}}},
                    {"replacements", std::move(replacements)}}}}};
}

Object resultOf(const Finding &finding, const char *level, const Quoter &quoter) {
  Array related;
  for (const auto &[index, note] : llvm::enumerate(finding.notes)) {
    Object location = locationOf(note.place, quoter);
    location["id"] = index;
    location["message"] = messageOf(note.message);
    related.push_back(std::move(location));
  }
  Object result{{"ruleId", finding.code},
                {"level", level},
                {"message", messageOf(finding.message)},
                {"locations", Array{locationOf(finding.place, quoter)}},
                {"relatedLocations", std::move(related)}};
  Array fixes;
  for (const Advice &advice : finding.advice)
    if (!advice.fixIts.empty())
      fixes.push_back(fixOf(advice, quoter));
  if (!fixes.empty())
    result["fixes"] = std::move(fixes);
  return result;
}

} // namespace

void printSarif(llvm::raw_ostream &out, const Report &report) {
  const Quoter quoter(report);
  Array results, rules;
  std::set<std::string> codes;
  const auto add = [&](const Finding &finding, const char *level) {
    results.push_back(resultOf(finding, level, quoter));
    if (codes.insert(finding.code).second)
      rules.push_back(Object{{"id", finding.code}});
  };
  for (const Finding &finding : explain(report.remarks, report.listsDependences))
    add(finding, "note");
  for (const Note &error : report.remarks.errors)
    add({error.place, error.message, "pragma", {}, {}}, "error");

  Object run{{"tool", Object{{"driver", Object{{"name", "parcc"}, {"rules", std::move(rules)}}}}},
             {"columnKind", "unicodeCodePoints"},
             {"results", std::move(results)}};
  llvm::json::OStream(out, 2).value(Object{{"version", "2.1.0"}, {"runs", Array{std::move(run)}}});
  out << '\n';
}

} // namespace parcc::report
