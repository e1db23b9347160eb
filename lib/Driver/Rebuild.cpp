#include "Rebuild.h"
#include "Cache.h"
#include "Failure.h"
#include "Hosted.h"
#include "Process.h"
#include "Steps.h"
#include "Verdicts.h"
#include "parcc/Driver/Translate.h"
#include "llvm/Support/FileSystem.h"
#include <filesystem>

namespace parcc::driver {
namespace {

constexpr double leastRebuiltCycles = 500;

/// Comes after each use of the sources, as an editor may save a file at any time.
void checkSources(const Unit &unit) {
  if (unit.hashText() != unit.textHash)
    throw Failure("'" + unit.path + "' or a header of it has changed since it was compiled");
}

effects::Program linkProgram(llvm::ArrayRef<std::string> bitcodes, const effects::Outside &outside,
                             FloatMode floatMode) {
  llvm::Expected<effects::Program> program = effects::Program::link(bitcodes, outside, floatMode);
  if (!program)
    throw Failure(llvm::toString(program.takeError()));
  return *program;
}

struct Product {
  std::string object; ///< empty if the unit's own is as good
  std::string verdicts;
};
void fields(Codec &codec, Product &product) { codec(product.object, product.verdicts); }

/// A file's own compile may have blamed what it could not see of the others.
void updateVerdict(Remarks &remarks, LoopId id, const Refusal &whole) {
  const auto isOfOthers = [](const Refusal &each) {
    return each.cause == Cause::UnseenCallee || each.cause == Cause::Overlap;
  };
  for (LoopRemark &loop : remarks.loops)
    if (loop.judged.loop == id && !loop.nest && loop.judged.obstacle &&
        llvm::any_of(loop.judged.obstacle->all(), isOfOthers))
      loop.judged.obstacle = whole;
}

/// Runs in a process of its own, and leaves each product in the folder, named by its index.
class Rebuilder {
public:
  Rebuilder(llvm::ArrayRef<Unit> units, llvm::ArrayRef<std::string> bitcodes,
            const Options &options, const ScratchFolder &folder)
      : units(units), bitcodes(bitcodes), options(options), folder(folder) {}

  void run(const effects::Outside &outside) {
    const std::vector<std::size_t> wanted = analyse(outside);
    std::vector<std::size_t> missing;
    for (const std::size_t index : wanted) {
      const std::optional<std::string> cached = cache.find(keyOf(index));
      if (const auto product = Codec::decode<Product>(cached.value_or(""));
          cached && (product.object.empty() || options.report == ReportFormat::None))
        deliver(index, product);
      else
        missing.push_back(index);
    }
    // One report needs all the remarks in one process.
    if (options.report != ReportFormat::None)
      buildAndReport(missing);
    else if (llvm::is_contained(runApart(missing.size(),
                                         [&](std::size_t job) {
                                           Watchdog watchdog = startWatchdog(options);
                                           compile(missing[job], translate(missing[job], watchdog));
                                         }),
                                false))
      throw Failure("");
  }

private:
  llvm::ArrayRef<Unit> units;
  llvm::ArrayRef<std::string> bitcodes;
  const Options &options;
  const ScratchFolder &folder;
  const Cache cache;
  std::vector<effects::Findings> findings;

  /// Returns the units that may gain.
  std::vector<std::size_t> analyse(const effects::Outside &outside) {
    const Deadline deadline(options.timeLimit);
    FloatMode strictest = FloatMode::Fast;
    for (const Unit &unit : units)
      strictest = std::min(strictest, unit.settings.floatMode);
    const effects::Program program = linkProgram(bitcodes, outside, strictest);
    std::vector<bool> gains;
    for (const auto &[index, unit] : llvm::enumerate(units))
      gains.push_back(gainsFromOthers(program, index));
    if (!llvm::is_contained(gains, true))
      return {};
    findings = program.judgeAll();
    std::vector<std::size_t> wanted;
    for (const auto &[index, whole] : llvm::enumerate(findings))
      if (whole.isOrdered || gains[index])
        wanted.push_back(index);
    return wanted;
  }

  /// Whether a loop stands better than the file's own compile could show.
  bool gainsFromOthers(const effects::Program &program, std::size_t index) const {
    const Unit &unit = units[index];
    if (!unit.results.doubts)
      return unit.mayHaveLoops;
    if (unit.results.doubts->empty())
      return false;
    Remarks remarks = decodeVerdicts(unit.results.verdicts);
    for (const auto &[loop, doubt] : *unit.results.doubts) {
      const Refusable<effects::Forall> verdict = program.judge(index, loop);
      // A short loop, as one that clears some timers, is not worth a second compile.
      if (effects::standingOf(verdict) > doubt.standing &&
          (doubt.span == 0 || verdict->isGuess ||
           verdict->cycles * double(doubt.span) >= leastRebuiltCycles))
        return true;
      updateVerdict(
          remarks, doubt.loop,
          verdict ? Refusal{Reason::Unprofitable, {}, "the loop does too little work to share"}
                  : verdict.refusal());
    }
    deliver(index, {"", encodeVerdicts(remarks)});
    return false;
  }

  std::string keyOf(std::size_t index) const {
    return "object " + units[index].objectHash + digest(findings[index]);
  }

  void deliver(std::size_t index, const Product &product) const {
    writeFile(folder / std::to_string(index), Codec::encode(product));
  }

  Options optionsOf(const Unit &unit) const {
    Options own = options;
    own.target = unit.target;
    own.settings = unit.settings;
    own.settings.wantsSketches = options.settings.wantsSketches;
    own.settings.wantsVerdicts = options.settings.wantsVerdicts;
    if (!unit.profile.empty())
      own.settings.workload = readWorkload(unit.profile);
    return own;
  }

  Translated translate(std::size_t index, Watchdog &watchdog) const {
    const Unit &unit = units[index];
    unit.enter();
    checkSources(unit);
    const Words flags = unit.readingFlags();
    const Deadline deadline(options.timeLimit);
    return translateFile(unit.path, flags, optionsOf(unit), watchdog, &findings[index]);
  }

  /// Returns whether there is a new object.
  bool compile(std::size_t index, Translated translated) const {
    const Unit &unit = units[index];
    if (!translated.remarks.errors.empty())
      throw Failure(translated.remarks.errors.front().message);
    emit::File &file = translated.file;
    file.isTransient = true;
    unit.enter();
    std::string object;
    if (file.isChanged() && hashOf({emit::asOneFile(file)}) != unit.results.generatedHash) {
      const Options own = optionsOf(unit);
      const ScratchFolder copies, products;
      Toolchain("", own).compile(file, unit.compiler, unit.flags + Words{"-w"}, copies,
                                 products / "object.o");
      object = readFile(products / "object.o");
    }
    checkSources(unit);
    const Product product{object, encodeVerdicts(translated.remarks)};
    cache.store(keyOf(index), Codec::encode(product));
    deliver(index, product);
    return !object.empty();
  }

  void buildAndReport(llvm::ArrayRef<std::size_t> indices) const {
    const std::string start = std::filesystem::current_path();
    // The watchdog repeats all that follows its start, so the compiles come last.
    Watchdog watchdog = startWatchdog(options);
    std::vector<Translated> translated, rebuilt;
    for (const std::size_t index : indices)
      translated.push_back(translate(index, watchdog));
    for (const auto &[index, each] : llvm::zip(indices, translated))
      if (compile(index, each))
        rebuilt.push_back(each);
    if (rebuilt.empty())
      return;
    enterFolder(start);
    std::string text;
    llvm::raw_string_ostream out(text);
    writeReport(rebuilt, options, out);
    writeFile(folder / "report", text);
  }
};

} // namespace

std::vector<effects::Findings> judgeProgram(llvm::ArrayRef<std::string> bitcodes,
                                            const effects::Outside &outside, FloatMode floatMode) {
  return linkProgram(bitcodes, outside, floatMode).judgeAll();
}

std::vector<std::string> bitcodesOf(llvm::ArrayRef<Unit> units, const Options &options) {
  const Cache cache;
  const auto keyOf = [](const Unit &unit) { return "bitcode " + unit.objectHash; };
  std::vector<std::string> bitcodes(units.size());
  std::vector<std::size_t> missing;
  for (const auto &[index, unit] : llvm::enumerate(units)) {
    if (std::optional<std::string> cached = cache.find(keyOf(unit)))
      bitcodes[index] = std::move(*cached);
    else
      missing.push_back(index);
  }

  const ScratchFolder folder;
  const Log log(folder / "log");
  const std::vector<bool> hasEnded = runApart(missing.size(), [&](std::size_t job) {
    const Unit &unit = units[missing[job]];
    const Deadline deadline(options.timeLimit);
    unit.enter();
    const std::string bitcode =
        llvm::expectedToOptional(bitcodeOf(unit.path, readFile(unit.path), unit.readingFlags()))
            .value_or("");
    checkSources(unit);
    cache.store(keyOf(unit), bitcode);
    writeFile(folder / std::to_string(job), bitcode);
  });
  for (const auto &[job, index] : llvm::enumerate(missing))
    if (hasEnded[job])
      bitcodes[index] = readFile(folder / std::to_string(job));
  cache.prune();
  return bitcodes;
}

std::map<std::size_t, std::string> rebuild(std::vector<Unit> &units,
                                           llvm::ArrayRef<std::string> bitcodes,
                                           const effects::Outside &outside,
                                           const Options &options) {
  const ScratchFolder folder;
  if (const Log log(folder / "log"); !runApart(1, [&](std::size_t) {
                                        Rebuilder(units, bitcodes, options, folder).run(outside);
                                      }).front())
    throw Failure(firstErrorIn(readFile(folder / "log")));
  if (llvm::sys::fs::exists(folder / "report"))
    llvm::errs() << readFile(folder / "report");
  std::map<std::size_t, std::string> objects;
  for (std::size_t index = 0; index < units.size(); ++index)
    if (const std::string path = folder / std::to_string(index); llvm::sys::fs::exists(path)) {
      auto [object, verdicts] = Codec::decode<Product>(readFile(path));
      units[index].results.verdicts = std::move(verdicts);
      if (!object.empty())
        objects[index] = std::move(object);
    }
  return objects;
}

std::string rebuildAsWritten(const Unit &unit) {
  const ScratchFolder folder;
  const auto compile = [&](std::size_t) {
    unit.enter();
    if (!unit.textHash.empty() && unit.hashText() == unit.textHash)
      outputOf(unit.compiler + unit.flags + Words{"-c", unit.path, "-o", folder / "object.o"});
  };
  if (!runApart(1, compile).front() || !llvm::sys::fs::exists(folder / "object.o"))
    throw Failure("'" + unit.path + "' cannot be compiled again");
  return readFile(folder / "object.o");
}

} // namespace parcc::driver
