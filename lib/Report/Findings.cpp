#include "Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <set>

namespace parcc::report {
namespace {

std::string needsOf(const LoopVerdict &judged) {
  return judged.needs.empty() ? "" : "; needs: " + llvm::join(judged.needs, ", ");
}

std::string headline(const LoopRemark &loop) {
  std::string text = "left serial";
  if (loop.nest && loop.judged.verdict == Verdict::Parallel)
    text = "parallelized in nest " + *loop.nest + needsOf(loop.judged);
  else if (loop.nest)
    text = "part of nest " + *loop.nest + (loop.obstacle() ? ", but not parallel as written" : "");
  if (const Refusal *obstacle = loop.obstacle())
    text += ": " + describe(*obstacle);
  return text;
}

void addObstacle(Finding &finding, const Refusal &obstacle) {
  const auto isAtFault = [&](const Note &note) { return note.place == obstacle.place; };
  if (obstacle.place && obstacle.place != finding.place && llvm::none_of(obstacle.notes, isAtFault))
    finding.notes.push_back({obstacle.place, "the cause is here"});
  for (const Note &note : obstacle.notes)
    finding.notes.push_back({note.place ? note.place : finding.place, note.message});
  for (const Refusal &other : obstacle.others)
    finding.notes.push_back(
        {other.place ? other.place : finding.place, "also: " + describe(other)});
}

void addDependence(Finding &finding, const DependenceRemark &dependence) {
  const Note &source = dependence.source, &sink = dependence.sink;
  std::string text = std::string(nameOf(dependence.kind)) + " dependence on '" +
                     dependence.variable + "' from " + source.message;
  if (source.place && source.place.line != sink.place.line)
    text += " at line " + std::to_string(source.place.line);
  text += " to " + sink.message + ", distance " + toString(dependence.distances);
  if (dependence.level != 0)
    text += ", carried at level " + std::to_string(dependence.level);
  finding.notes.push_back({sink.place ? sink.place : finding.place, text});
}

std::string launchOf(const KernelRemark &kernel) {
  const auto shapeOf = [](const auto &sizes) {
    return llvm::join(llvm::map_range(sizes,
                                      [](std::optional<std::int64_t> size) {
                                        return size ? std::to_string(*size) : "?";
                                      }),
                      " x ");
  };
  return llvm::formatv("kernel {0}: grid {1}, block {2}, {3} bytes of shared memory, about {4} "
                       "registers; occupancy {5}% on sm_{6}, limited by {7}",
                       kernel.name, shapeOf(kernel.grid), shapeOf(kernel.block), kernel.sharedBytes,
                       kernel.registers, kernel.occupancy, kernel.arch, kernel.limitedBy);
}

void addKernel(Finding &finding, const Place &place, const KernelRemark &kernel) {
  finding.notes.push_back({place, launchOf(kernel)});
  using Class = std::pair<std::optional<bool>, const char *>;
  for (const auto &[coalesces, words] :
       {Class(true, "coalesced: "), Class(false, "not coalesced: "),
        Class(std::nullopt, "scattered by data: ")}) {
    std::vector<std::string> accesses;
    for (const AccessRemark &access : kernel.accesses)
      if (access.coalesces == coalesces && !llvm::is_contained(accesses, access.where.message))
        accesses.push_back(access.where.message);
    if (!accesses.empty())
      finding.notes.push_back({place, words + llvm::join(accesses, ", ")});
  }
}

void addNest(Finding &finding, const NestRemark &nest) {
  for (const std::string &transform : describe(nest.transforms))
    finding.notes.push_back({nest.place, transform});
  for (const std::string &check : nest.checks)
    finding.notes.push_back({nest.place, "checked at run time: " + check});
  if (!nest.regrouped.empty())
    finding.notes.push_back({nest.place, "regrouped floating-point arithmetic on " +
                                             llvm::join(nest.regrouped, ", ") +
                                             "; --fp=strict keeps its order"});
  for (const KernelRemark &kernel : nest.kernels)
    addKernel(finding, nest.place, kernel);
}

Finding findingOf(const LoopRemark &loop, bool isWithinNest, bool listsDependences) {
  Finding finding{loop.place, headline(loop), parallelizedCode, loop.nest, {}, loop.advice};
  if (llvm::StringRef(loop.function).contains('<'))
    finding.notes.push_back({loop.place, "in '" + loop.function + "'"});
  const Refusal *obstacle = loop.obstacle();
  if (obstacle && (!isWithinNest || listsDependences))
    addObstacle(finding, *obstacle);
  if (!loop.nest)
    finding.code = codeOf(obstacle ? obstacle->reason : Reason::Unprofitable);
  if (!loop.nest && loop.judged.verdict == Verdict::Parallel)
    finding.notes.push_back(
        {loop.place, "its iterations could run in parallel" + needsOf(loop.judged)});
  if (listsDependences)
    for (const DependenceRemark &dependence : loop.judged.dependences)
      addDependence(finding, dependence);
  for (const Advice &advice : loop.advice)
    finding.notes.push_back({loop.place, "what would help: " + advice.message});
  return finding;
}

} // namespace

std::vector<Finding> explain(const Remarks &remarks, bool listsDependences) {
  // A nest is described under its first loop. The instantiations of a template share that place.
  std::multimap<std::pair<Place, std::string>, const NestRemark *> undescribed;
  for (const NestRemark &nest : remarks.nests)
    undescribed.emplace(std::pair(nest.place, nest.id), &nest);
  std::vector<Finding> findings;
  for (const LoopRemark &loop : remarks.loops) {
    const auto [nest, end] = undescribed.equal_range({loop.place, loop.nest.value_or("")});
    findings.push_back(findingOf(loop, loop.nest && nest == end, listsDependences));
    if (nest != end) {
      addNest(findings.back(), *nest->second);
      undescribed.erase(nest);
    }
  }
  for (const NestRemark *nest : llvm::make_second_range(undescribed)) {
    findings.push_back({nest->place, "generated nest " + nest->id, parallelizedCode, nest->id, {}});
    addNest(findings.back(), *nest);
  }
  return findings;
}

void Report::add(const Remarks &more) {
  std::set<std::tuple<Place, std::string, std::optional<std::string>>> knownLoops;
  for (const LoopRemark &loop : remarks.loops)
    knownLoops.emplace(loop.place, loop.function, loop.nest);
  for (const LoopRemark &loop : more.loops)
    if (!knownLoops.contains({loop.place, loop.function, loop.nest}))
      remarks.loops.push_back(loop);
  std::set<std::string> knownNests;
  for (const NestRemark &nest : remarks.nests)
    knownNests.insert(nest.id);
  for (const NestRemark &nest : more.nests)
    if (!knownNests.contains(nest.id))
      remarks.nests.push_back(nest);
  for (const ScopeRemark &scope : more.scopes)
    if (std::ranges::find(remarks.scopes, scope.place, &ScopeRemark::place) == remarks.scopes.end())
      remarks.scopes.push_back(scope);
  llvm::append_range(remarks.errors, more.errors);
  llvm::append_range(remarks.warnings, more.warnings);
}

} // namespace parcc::report
