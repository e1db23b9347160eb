// The page holds the report as JSON, which the scripts in page/ draw.
#include "Wording.h"
#include "parcc/Report/Ranking.h"
#include "llvm/ADT/StringExtras.h"

namespace parcc::report {
namespace {

using llvm::json::Array;
using llvm::json::Object;

constexpr llvm::StringLiteral page =
#include "Page.inc"
    ;

template <class Range, class Convert> Array arrayOf(const Range &items, Convert convert) {
  Array array;
  for (const auto &item : items)
    array.push_back(convert(item));
  return array;
}

Object describeNote(const Note &note) {
  return Object{
      {"file", text(note.place.file)}, {"line", note.place.line}, {"message", text(note.message)}};
}

Object describeFinding(const Finding &finding) {
  Object object = describeNote({finding.place, finding.message});
  object["nest"] = finding.nest ? text(*finding.nest) : nullptr;
  object["notes"] = arrayOf(finding.notes, describeNote);
  return object;
}

Object describeSketch(const Sketch &sketch) {
  const auto describePoint = [](const Sketch::Point &point) {
    return Object{{"statement", point.statement},
                  {"before", Array(point.before)},
                  {"after", Array(point.after)}};
  };
  const auto describeArrow = [](const Sketch::Arrow &arrow) {
    return Object{{"from", arrow.from}, {"to", arrow.to}, {"isRelaxed", arrow.isRelaxed}};
  };
  return Object{{"line", sketch.line},
                {"loops", arrayOf(sketch.loops, text)},
                {"axes", arrayOf(sketch.axes, text)},
                {"tile", Array(sketch.tile)},
                {"sharedAxes", sketch.sharedAxes},
                {"isPipeline", sketch.isPipeline},
                {"points", arrayOf(sketch.points, describePoint)},
                {"arrows", arrayOf(sketch.arrows, describeArrow)}};
}

Object describeProfile(const Report &report, const Profile &profile) {
  const auto describeNest = [&](const NestProfile &nest) {
    return Object{{"id", text(nest.id)}, {"text", text(describe(nest, profile))}};
  };
  const auto describeHotLoop = [&](const HotLoop &hot) {
    return Object{{"finding", hot.loop},
                  {"function", text(report.remarks.loops[hot.loop].function)},
                  {"share", percent(hot.share)},
                  {"isShared", hot.isShared},
                  {"status", hot.status},
                  {"gains", Array(hot.gains)},
                  {"details", arrayOf(hot.details, describeNote)}};
  };
  const Ranking ranking = rank(report);
  return Object{{"nests", arrayOf(profile.nests, describeNest)},
                {"shares", Array(ranking.shares)},
                {"loops", arrayOf(ranking.loops, describeHotLoop)},
                {"cores", Array(ranking.cores)},
                {"gainsAsBuilt", Array(ranking.gainsAsBuilt)},
                {"gainsOfAll", Array(ranking.gainsOfAll)},
                {"opening", arrayOf(ranking.opening, text)},
                {"closing", arrayOf(ranking.closing, text)}};
}

Object describeAll(const Report &report) {
  const auto describeFile = [](const auto &file) {
    return Object{{"path", text(file.first)}, {"text", text(file.second)}};
  };
  const auto describeNest = [&](const NestRemark &nest) {
    const auto instances =
        llvm::make_second_range(llvm::make_range(report.generated.equal_range(nest.id)));
    return Object{{"id", text(nest.id)},
                  {"sketches", arrayOf(nest.sketches, describeSketch)},
                  {"code", text(llvm::join(instances, "\n"))}};
  };
  Object all{
      {"summary", summarize(report.remarks)},
      {"files", arrayOf(report.sources, describeFile)},
      {"findings", arrayOf(explain(report.remarks, report.listsDependences), describeFinding)},
      {"nests", arrayOf(report.remarks.nests, describeNest)}};
  if (report.profile)
    all["profile"] = describeProfile(report, *report.profile);
  return all;
}

} // namespace

void printHtml(llvm::raw_ostream &out, const Report &report) {
  std::string data;
  llvm::raw_string_ostream(data) << llvm::json::Value(describeAll(report));
  const auto [before, after] = page.split("@data@");
  // With no `<` in it, the data cannot end its element.
  out << before << llvm::join(llvm::split(data, '<'), "\\u003c") << after;
}

} // namespace parcc::report
