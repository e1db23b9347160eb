// Builds each source with loops apart, and then runs what remains of the user's call.
#include "Failure.h"
#include "Hosted.h"
#include "Launchers.h"
#include "Link.h"
#include "Precompiled.h"
#include "Prescan.h"
#include "SourceBuild.h"
#include "Steps.h"
#include <list>

namespace parcc::driver {
namespace {

using Outcome = SourceBuild::Outcome;

/// By these variables GCC appends dependencies to a file, also in parcc's own calls of it. Returns
/// the launcher that sets them again.
Words takeDependencyVariables() {
  Words assignments;
  for (const char *variable : {"DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"})
    if (const char *value = std::getenv(variable)) {
      assignments.push_back(variable + ('=' + std::string(value)));
      unsetenv(variable);
    }
  return assignments.empty() ? assignments : Words{"env"} + assignments;
}

class Wrapper {
public:
  Wrapper(const Options &options, const Toolchain &toolchain)
      : options(options), toolchain(toolchain), command(options.wrapped) {
    adoptVariables(command.compiler);
    variables = takeDependencyVariables();
  }

  int run() {
    scanSources();
    // Objects that live for one link need records only if that link has loops.
    wantsRecords = !command.links || hasLoops || linksLoops(command.arguments);
    const bool buildsApart =
        hasLoops ||
        (command.links && wantsRecords &&
         llvm::any_of(command.sources, [&](auto &source) { return obstacleOf(source).empty(); }));
    if (buildsApart && needsOwnRun()) {
      if (const int status =
              execute(std::exchange(variables, {}) + withRuntime(command) + pragmaFlags))
        return status;
      command = command.quietened();
    }
    remaining = command;
    for (const auto &[source, scan] : llvm::zip(command.sources, scans))
      if (!build(source, scan))
        return 1;
    if (command.links)
      addRecords();
    if (const int status = runRemaining())
      return status;
    if (!command.links)
      addRecords();
    for (const Command::Header &header : command.headers)
      noteSources(header.output, header.path, command.words());
    llvm::errs() << warnings;
    return 0;
  }

private:
  const Options &options;
  const Toolchain &toolchain;
  Command command;
  Words variables;
  std::vector<Prescan> scans;
  bool hasLoops = false, wantsRecords = false, isChanged = false;
  Words pragmaFlags, extraFlags;
  std::optional<Command> remaining;
  std::list<SourceBuild> builds;       ///< they hold the files that the remaining call takes
  std::map<std::string, Unit> records; ///< by object
  std::string warnings;

  bool needsOwnRun() const { return command.needsOwnRun() || !variables.empty(); }

  std::string obstacleOf(const Command::Source &source) const {
    const bool readsPipe = llvm::any_of(command.arguments, [](const Flag &flag) {
      return flag.isFile() && !canBeReadTwice(flag.value);
    });
    return readsPipe && needsOwnRun()
               ? "the call must run twice, and reads a pipe"
               : command.findObstacle(source, options.settings.target == TargetKind::Cuda);
  }

  void scanSources() {
    for (const Command::Source &source : command.sources) {
      const Prescan &scan = scans.emplace_back(prescan(source.path, command.flagsOf(source)));
      hasLoops |= scan.mayHaveLoops && obstacleOf(source).empty();
      if (scan.mayHavePragmas)
        pragmaFlags = {"-Wno-unknown-pragmas"};
    }
    extraFlags = pragmaFlags;
    if (hasLoops || !command.headers.empty())
      llvm::append_range(extraFlags, lineTableFlags(command.words()));
    if (options.settings.floatMode == FloatMode::Strict && !command.sources.empty())
      extraFlags.emplace_back("-ffp-contract=off");
  }

  Words withRuntime(const Command &call) const {
    if (!call.links)
      return call.words();
    return call.withLibraries((wantsRecords ? profilerFlags() : Words()) + toolchain.hostLibs());
  }

  /// Returns whether the build may go on.
  bool build(const Command::Source &source, const Prescan &scan) {
    records.erase(command.objectOf(source)); // of an earlier source with the same name
    const bool wantsTranslation = scan.mayHaveLoops || !options.reportFile.empty();
    if (const std::string obstacle = obstacleOf(source); !obstacle.empty()) {
      warnings += wantsTranslation ? asWrittenWarning(source.path, obstacle) : "";
      return true;
    }
    if (!wantsTranslation && !wantsRecords)
      return true;
    SourceBuild &build = builds.emplace_back(options, toolchain, command, source, extraFlags);
    Unit unit = makeUnit(command.compiler, source.path, source.language,
                         command.flagsOf(source) + extraFlags, options);
    unit.mayHaveLoops = scan.mayHaveLoops;
    // It comes before the compile, so that an edit during that makes the record void.
    unit.textHash = command.isRepeatable(source) && !unit.sourceHash.empty() ? unit.hashText() : "";

    Outcome outcome = wantsTranslation ? build.run() : Outcome::Unchanged;
    if (outcome == Outcome::Rejected)
      return false;
    unit.results = build.results;
    if (outcome == Outcome::Failed) {
      warnings += asWrittenWarning(source.path, unit.results.whyAsWritten);
      unit.textHash.clear();
    }
    if (outcome != Outcome::Built && command.links && !command.namesFilesAfterSources() &&
        !source.isPreprocessed && canBeReadTwice(source.path))
      outcome = build.compileAsWritten();
    records.emplace(build.object, std::move(unit));
    if (outcome == Outcome::Built)
      replace(source, build);
    return true;
  }

  void replace(const Command::Source &source, const SourceBuild &build) {
    isChanged = true;
    Flag &flag = remaining->arguments[source.index];
    flag.words = !build.copyPath.empty() ? Words{build.copyPath}
                 : command.links         ? Words{"-Xlinker", build.object}
                                         : Words();
    // The copy's maps of paths must come after the user's.
    if (!build.copyPath.empty())
      remaining->arguments.push_back({build.copyFlags, Flag::Kind::Option, "", ""});
    else
      flag.kind = Flag::Kind::Option;
  }

  void addRecords() const {
    for (const auto &[object, unit] : records)
      addRecord(object, unit);
  }

  int runRemaining() const {
    const bool hasFiles = llvm::any_of(remaining->arguments, std::mem_fn(&Flag::isFile));
    if (isChanged && !hasFiles && !command.links)
      return 0;
    // The compiler may find the flags of a source that has become an object unused.
    const Words more = extraFlags + (isChanged && !hasFiles ? Words{"-w"} : Words());
    if (command.links)
      return linkWholeProgram(variables + withRuntime(*remaining) + more, options);
    return execute(variables + remaining->words() + more);
  }
};

} // namespace

int wrapCompiler(const Options &options, const Toolchain &toolchain) {
  return Wrapper(options, toolchain).run();
}

} // namespace parcc::driver
