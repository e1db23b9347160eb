#include "Wording.h"
#include "parcc/Report/Report.h"
#include "llvm/ADT/StringExtras.h"
#include <list>

namespace parcc::report {
namespace {

void printNote(llvm::raw_ostream &out, const Place &place, const llvm::Twine &message) {
  out << place.str() << ": note: " << message << '\n';
}

std::string needsOf(const LoopVerdict &judged) {
  return judged.needs.empty() ? "" : "; needs: " + llvm::join(judged.needs, ", ");
}

void printHeadline(llvm::raw_ostream &out, const LoopRemark &loop) {
  out << loop.place.str() << ": remark: ";
  if (!loop.nest)
    out << "left serial";
  else if (loop.judged.verdict == Verdict::Parallel)
    out << "parallelized in nest " << *loop.nest << needsOf(loop.judged);
  else
    out << "part of nest " << *loop.nest << ", but not parallel as written";
  if (const Refusal *obstacle = obstacleOf(loop))
    out << ": " << obstacle->message << " [" << codeOf(obstacle->reason) << ']';
  out << '\n';
}

void printObstacleNotes(llvm::raw_ostream &out, const Refusal &obstacle, const Place &loop) {
  const auto isAtFault = [&](const Note &note) { return note.place == obstacle.place; };
  if (obstacle.place && obstacle.place != loop && llvm::none_of(obstacle.notes, isAtFault))
    printNote(out, obstacle.place, "the cause is here");
  for (const Note &note : obstacle.notes)
    printNote(out, note.place ? note.place : loop, note.message);
}

void printDependence(llvm::raw_ostream &out, const DependenceRemark &dependence,
                     const Place &loop) {
  const Note &source = dependence.source, &sink = dependence.sink;
  out << (sink.place ? sink.place : loop).str() << ": note: " << nameOf(dependence.kind)
      << " dependence on '" << dependence.variable << "' from " << source.message;
  if (source.place && source.place.line != sink.place.line)
    out << " at line " << source.place.line;
  out << " to " << sink.message << ", distance " << toString(dependence.distances);
  if (dependence.level != 0)
    out << ", carried at level " << dependence.level;
  out << '\n';
}

void printNest(llvm::raw_ostream &out, const NestRemark &nest) {
  for (const std::string &transform : nest.transforms)
    printNote(out, nest.place, transform);
  for (const std::string &check : nest.checks)
    printNote(out, nest.place, "checked at run time: " + check);
  if (!nest.regrouped.empty())
    printNote(out, nest.place,
              "regrouped floating-point arithmetic on " + llvm::join(nest.regrouped, ", ") +
                  "; --fp=strict keeps its order");
}

void printLoop(llvm::raw_ostream &out, const LoopRemark &loop) {
  printHeadline(out, loop);
  if (llvm::StringRef(loop.function).contains('<'))
    printNote(out, loop.place, "in '" + loop.function + "'");
  if (const Refusal *obstacle = obstacleOf(loop))
    printObstacleNotes(out, *obstacle, loop.place);
  if (!loop.nest && loop.judged.verdict == Verdict::Parallel)
    printNote(out, loop.place, "its iterations could run in parallel" + needsOf(loop.judged));
  for (const DependenceRemark &dependence : loop.judged.dependences)
    printDependence(out, dependence, loop.place);
}

} // namespace

void printText(llvm::raw_ostream &out, const Remarks &remarks) {
  // A nest is described under its first loop. The instantiations of a template share that place.
  std::list<NestRemark> undescribed(remarks.nests.begin(), remarks.nests.end());
  for (const LoopRemark &loop : remarks.loops) {
    printLoop(out, loop);
    const auto nest = llvm::find_if(undescribed, [&](const NestRemark &candidate) {
      return candidate.id == loop.nest && candidate.place == loop.place;
    });
    if (nest != undescribed.end()) {
      printNest(out, *nest);
      undescribed.erase(nest);
    }
  }
  for (const NestRemark &nest : undescribed) {
    out << nest.place.str() << ": remark: generated nest " << nest.id << '\n';
    printNest(out, nest);
  }
}

} // namespace parcc::report
