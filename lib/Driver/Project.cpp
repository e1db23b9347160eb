#include "Project.h"
#include "Advice.h"
#include "Cache.h"
#include "Failure.h"
#include "Hosted.h"
#include "Process.h"
#include "Steps.h"
#include "Verdicts.h"
#include "parcc/Report/Ranking.h"
#include <filesystem>

namespace parcc::driver {

// Found by argument-dependent lookup.
static void fields(Codec &codec, FixIt &fixIt) {
  codec(fixIt.place.line, fixIt.place.column, fixIt.text);
}
static void fields(Codec &codec, Advice &advice) { codec(advice.message, advice.fixIts); }

namespace {

namespace fs = std::filesystem;

/// Relative to the working folder, if it lies in that or beside it.
std::string pathFromHere(const Unit &unit, const std::string &path) {
  std::error_code ignored;
  const fs::path whole = fs::weakly_canonical(fs::path(unit.folder) / path, ignored);
  const std::string near = whole.lexically_proximate(fs::current_path());
  return near.starts_with("../../..") ? whole.string() : near;
}

Remarks verdictsOf(const Unit &unit) {
  Remarks remarks = decodeVerdicts(unit.results.verdicts);
  std::map<std::string, std::string> paths;
  const auto move = [&](Place &place) {
    if (const auto [known, isNew] = paths.try_emplace(place.file); place)
      place.file =
          known->second.empty() ? known->second = pathFromHere(unit, place.file) : known->second;
  };
  const std::function<void(Refusal &)> moveAll = [&](Refusal &refusal) {
    move(refusal.place);
    for (Note &note : refusal.notes)
      move(note.place);
    llvm::for_each(refusal.others, moveAll);
  };
  for (LoopRemark &loop : remarks.loops) {
    move(loop.place);
    for (std::optional<Refusal> *refusal : {&loop.judged.obstacle, &loop.leftSerial})
      if (*refusal)
        moveAll(**refusal);
    for (DependenceRemark &dependence : loop.judged.dependences)
      move(dependence.source.place), move(dependence.sink.place);
    loop.advice = adviseRewrites(loop);
  }
  for (NestRemark &nest : remarks.nests)
    move(nest.place);
  return remarks;
}

bool isAsBuilt(const Unit &unit) {
  const std::string path = pathFromHere(unit, unit.path);
  return canBeReadTwice(path) && hashOf({readFile(path)}) == unit.sourceHash;
}

/// A build spends no time on trying edits, so that is done here, for a loop that holds the time.
void tryEdits(const Unit &unit, LoopRemark &loop, const Options &options) {
  const ScratchFolder folder;
  const Log log(folder / "log");
  const auto job = [&](std::size_t) {
    const Deadline deadline(options.timeLimit);
    unit.enter();
    Options own = options;
    own.settings = unit.settings;
    own.settings.chosenLoops = {loop.judged.loop};
    Watchdog watchdog;
    for (const LoopRemark &tried :
         translateFile(unit.path, unit.readingFlags(), own, watchdog).remarks.loops)
      if (tried.judged.loop == loop.judged.loop && adviseRewrites(tried).empty())
        writeFile(folder / "advice", Codec::encode(tried.advice));
  };
  if (!runApart(1, job).front() || !fs::exists(folder / "advice"))
    return;
  loop.advice = Codec::decode<std::vector<Advice>>(readFile(folder / "advice"));
  for (Advice &advice : loop.advice)
    for (FixIt &fixIt : advice.fixIts)
      fixIt.place.file = pathFromHere(unit, unit.path);
}

bool mayGainFromEdit(const LoopRemark &loop) {
  return !loop.nest && loop.obstacle() &&
         llvm::any_of(loop.obstacle()->all(), [](const Refusal &each) {
           return each.cause == Cause::Overlap || each.cause == Cause::FloatOrder;
         });
}

} // namespace

void reportOnRun(const Options &options) {
  report::Report report{
      .remarks = {}, .profile = readProfile(options.profileFile), .isOnlyRanking = true};
  std::vector<Unit> units;
  for (const report::Module &module : report.profile->modules)
    if (module.isAsRun())
      llvm::append_range(units, unitsOf(module.path));
  if (units.empty() && !report.profile->modules.empty() &&
      !report.profile->modules.front().isAsRun())
    throw Failure("'" + report.profile->modules.front().path +
                  "' has changed or gone since that run");
  if (units.empty())
    throw Failure("the program of that run has kept no verdicts; name its sources, or use -p");

  std::vector<const Unit *> owners; // of the report's loops
  for (const Unit &unit : units) {
    report.add(verdictsOf(unit));
    owners.resize(report.remarks.loops.size(), &unit);
    const Place file{pathFromHere(unit, unit.path), 1, 1};
    if (!unit.results.whyAsWritten.empty())
      report.remarks.warnings.push_back(
          {file, "compiled as written: " + unit.results.whyAsWritten});
    else if (!isAsBuilt(unit))
      report.remarks.warnings.push_back({file, "the file has changed or gone since it was built"});
  }
  report::locateSamples(report);
  for (const report::HotLoop &hot : report::rank(report).loops)
    if (LoopRemark &loop = report.remarks.loops[hot.loop];
        mayGainFromEdit(loop) && isAsBuilt(*owners[hot.loop]))
      tryEdits(*owners[hot.loop], loop, options);
  printReport(report, options, llvm::outs());
  printDiagnostics(report.remarks);
}

} // namespace parcc::driver
