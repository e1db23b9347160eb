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

/// Square brackets would begin a link.
Object messageOf(const std::string &plain) {
  std::string escaped;
  for (const char letter : plain)
    escaped += letter == '[' || letter == ']' ? std::string{'\\', letter} : std::string{letter};
  return Object{{"text", text(escaped)}};
}

Object locationOf(const Place &place, const Quoter &quoter) {
  const llvm::StringRef before = quoter.lineAt(place).value_or("").take_front(place.column - 1);
  const auto laterBytes = llvm::count_if(before, [](char byte) { return (byte & 0xc0) == 0x80; });
  return Object{
      {"physicalLocation", Object{{"artifactLocation", Object{{"uri", uriOf(place.file)}}},
                                  {"region", Object{{"startLine", place.line},
                                                    {"startColumn", place.column - laterBytes}}}}}};
}

Object resultOf(const Finding &finding, const char *level, const Quoter &quoter) {
  Array related;
  for (const auto &[index, note] : llvm::enumerate(finding.notes)) {
    Object location = locationOf(note.place, quoter);
    location["id"] = index;
    location["message"] = messageOf(note.message);
    related.push_back(std::move(location));
  }
  return Object{{"ruleId", finding.code},
                {"level", level},
                {"message", messageOf(finding.message)},
                {"locations", Array{locationOf(finding.place, quoter)}},
                {"relatedLocations", std::move(related)}};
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
  for (const Finding &finding : explain(report.remarks))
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
