#include "Wording.h"
#include "parcc/Report/Ranking.h"
#include "llvm/Support/FormatVariadic.h"
#include <set>

namespace parcc::report {
namespace {

using llvm::json::Array;
using llvm::json::OStream;
using llvm::json::Value;

void writeTexts(OStream &json, llvm::StringRef key, const std::vector<std::string> &texts) {
  json.attributeArray(key, [&] {
    for (const std::string &each : texts)
      json.value(text(each));
  });
}

/// On one line, where the pretty printer would give each component its own.
void writeVector(OStream &json, const DistanceVector &distances) {
  Array components;
  for (const Distance distance : distances)
    components.push_back(distance.sign == Distance::Sign::Constant ? Value(distance.value)
                                                                   : Value(toString(distance)));
  json.rawValue([&](llvm::raw_ostream &out) { out << Value(std::move(components)); });
}

void writePlace(OStream &json, const Place &place) {
  json.attribute("file", text(place.file));
  json.attribute("line", place.line);
  json.attribute("column", place.column);
}

void writeNote(OStream &json, const Note &note) {
  writePlace(json, note.place);
  json.attribute("text", text(note.message));
}

void writeDependence(OStream &json, const DependenceRemark &dependence) {
  json.attribute("kind", text(nameOf(dependence.kind)));
  json.attribute("variable", text(dependence.variable));
  json.attributeBegin("distance");
  writeVector(json, dependence.distances);
  json.attributeEnd();
  json.attribute("level", dependence.level);
  json.attributeObject("source", [&] { writeNote(json, dependence.source); });
  json.attributeObject("sink", [&] { writeNote(json, dependence.sink); });
}

void writeObstacle(OStream &json, const LoopRemark &loop, const Refusal &obstacle) {
  writePlace(json, obstacle.place ? obstacle.place : loop.place);
  json.attribute("code", text(codeOf(obstacle.reason)));
  json.attribute("reason", text(obstacle.message));
}

void writeAdvice(OStream &json, const Advice &advice) {
  json.attribute("text", text(advice.message));
  json.attributeArray("insertions", [&] {
    for (const FixIt &fixIt : advice.fixIts)
      json.object([&] { writeNote(json, {fixIt.place, fixIt.text}); });
  });
}

void writeLoop(OStream &json, const LoopRemark &loop) {
  const Refusal *obstacle = loop.obstacle();
  writePlace(json, loop.place);
  json.attribute("function", text(loop.function));
  json.attribute("verdict", text(nameOf(loop.judged.verdict)));
  json.attribute("nest", loop.nest ? text(*loop.nest) : nullptr);
  json.attribute("reason", obstacle ? text(obstacle->message) : nullptr);
  json.attribute("code", obstacle ? text(codeOf(obstacle->reason)) : nullptr);
  json.attributeArray("obstacles", [&] {
    for (const Refusal &each : obstacle ? obstacle->all() : std::vector<Refusal>())
      json.object([&] { writeObstacle(json, loop, each); });
  });
  json.attributeArray("advice", [&] {
    for (const Advice &advice : loop.advice)
      json.object([&] { writeAdvice(json, advice); });
  });
  writeTexts(json, "needs", loop.judged.needs);

  std::set<DistanceVector> vectors;
  for (const DependenceRemark &dependence : loop.judged.dependences)
    vectors.insert(dependence.distances);
  json.attributeArray("distances", [&] {
    for (const DistanceVector &distances : vectors)
      writeVector(json, distances);
  });
  json.attributeArray("dependences", [&] {
    for (const DependenceRemark &dependence : loop.judged.dependences)
      json.object([&] { writeDependence(json, dependence); });
  });
}

void writeAccess(OStream &json, const AccessRemark &access) {
  if (access.where.place)
    writePlace(json, access.where.place);
  json.attribute("text", text(access.where.message));
  json.attribute("kind", access.isWrite ? "write" : "read");
  json.attribute("coalesces", access.coalesces);
}

void writeKernel(OStream &json, const KernelRemark &kernel) {
  json.attribute("name", text(kernel.name));
  json.attribute("grid", Array(kernel.grid));
  json.attribute("block", Array(kernel.block));
  json.attribute("shared_bytes", kernel.sharedBytes);
  json.attribute("registers", kernel.registers);
  json.attribute("arch", "sm_" + std::to_string(kernel.arch));
  json.attribute("occupancy", kernel.occupancy);
  json.attribute("limited_by", text(kernel.limitedBy));
  json.attributeArray("accesses", [&] {
    for (const AccessRemark &access : kernel.accesses)
      json.object([&] { writeAccess(json, access); });
  });
}

void writeNest(OStream &json, const NestRemark &nest) {
  json.attribute("id", text(nest.id));
  writePlace(json, nest.place);
  json.attribute("body", nest.isKept ? "kept" : "rewritten");
  writeTexts(json, "transforms", describe(nest.transforms));
  writeTexts(json, "checks", nest.checks);
  writeTexts(json, "regrouped", nest.regrouped);
  json.attributeArray("kernels", [&] {
    for (const KernelRemark &kernel : nest.kernels)
      json.object([&] { writeKernel(json, kernel); });
  });
}

void writeScope(OStream &json, const ScopeRemark &scope) {
  writePlace(json, scope.place);
  json.attribute("function", text(scope.function));
  json.attribute("reason", scope.obstacle ? text(scope.obstacle->message) : nullptr);
  json.attributeArray("copies", [&] {
    for (const Note &copy : scope.copies)
      json.object([&] { writeNote(json, copy); });
  });
}

} // namespace

void printJson(llvm::raw_ostream &out, const Report &report) {
  const Remarks &remarks = report.remarks;
  const std::vector<double> shares = report.profile ? rank(report).shares : std::vector<double>();
  OStream json(out, 2);
  json.object([&] {
    json.attribute("version", 1);
    json.attributeArray("loops", [&] {
      for (std::size_t index = 0; index < remarks.loops.size(); ++index)
        json.object([&] {
          writeLoop(json, remarks.loops[index]);
          if (report.profile) {
            json.attributeBegin("share");
            json.rawValue(llvm::formatv("{0:F4}", shares[index]).str());
            json.attributeEnd();
          }
        });
    });
    json.attributeArray("nests", [&] {
      for (const NestRemark &nest : remarks.nests)
        json.object([&] { writeNest(json, nest); });
    });
    if (!remarks.scopes.empty())
      json.attributeArray("scopes", [&] {
        for (const ScopeRemark &scope : remarks.scopes)
          json.object([&] { writeScope(json, scope); });
      });
  });
  out << '\n';
}

} // namespace parcc::report
