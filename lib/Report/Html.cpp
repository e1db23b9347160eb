// The page is a script that draws the report, which it holds as JSON.
#include "Wording.h"
#include "llvm/ADT/StringExtras.h"

namespace parcc::report {
namespace {

using llvm::json::Array;
using llvm::json::Object;

const char *pageHtml = "";

Object objectOf(const Place &place, const std::string &message) {
  return Object{{"file", text(place.file)}, {"line", place.line}, {"message", text(message)}};
}

Object objectOf(const Finding &finding, const Report &report) {
  Object object = objectOf(finding.place, finding.message);
  Array notes;
  for (const Note &note : finding.notes)
    notes.push_back(objectOf(note.place, note.message));
  object["notes"] = std::move(notes);
  object["code"] = finding.code;
  object["nest"] = finding.nest ? text(*finding.nest) : nullptr;
  (void)report;
  return object;
}

Object dataOf(const Report &report) {
  Array files, findings, nests;
  for (const auto &[path, source] : report.sources)
    files.push_back(Object{{"path", text(path)}, {"text", text(source)}});
  for (const Finding &finding : explain(report.remarks))
    findings.push_back(objectOf(finding, report));
  return Object{{"files", std::move(files)}, {"findings", std::move(findings)}};
}

} // namespace

void printHtml(llvm::raw_ostream &out, const Report &report) {
  out << pageHtml << llvm::json::Value(dataOf(report));
}

} // namespace parcc::report
