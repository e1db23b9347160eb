#include "Cache.h"
#include "Command.h"
#include "Failure.h"
#include "Hosted.h"
#include "Link.h"
#include "Prescan.h"
#include "Process.h"
#include "Steps.h"
#include "Unit.h"
#include "llvm/Support/FileSystem.h"
#include <filesystem>
#include <sys/wait.h>
#include <unistd.h>

namespace parcc::driver {
namespace {

/// The status of the process that works on one file.
enum class Outcome : std::uint8_t {
  Built,
  Failed,    ///< parcc did, and the log says why
  Unchanged, ///< there is no nest
  Rejected,  ///< a pragma cannot be honoured, which has been said
};

class Wrapper {
public:
  Wrapper(const Options &options, const Toolchain &toolchain)
      : options(options), toolchain(toolchain), command(options.wrapped) {}

  int run() {
    std::vector<Prescan> scans;
    for (const Command::Source &source : command.sources)
      scans.push_back(prescan(source.path, command.flagsOf(source)));
    // Objects that live for one link need records only if that link has loops.
    const bool wantsRecords =
        !command.sources.empty() && command.isRepeatable() &&
        (!command.links || llvm::any_of(scans, std::mem_fn(&Prescan::mayHaveLoops)) ||
         linksLoops(command.arguments));

    std::vector<Flag> remaining = command.arguments;
    std::map<std::string, Unit> records; // by object
    bool isChanged = false;
    for (const auto &[source, scan] : llvm::zip(command.sources, scans)) {
      const std::string object = command.links ? scratch() / (std::to_string(source.index) + ".o")
                                               : command.objectOf(source);
      if (scan.mayHavePragmas)
        extraFlags = {"-Wno-unknown-pragmas"};
      std::optional<Unit> unit = wantsRecords ? describe(source, scan) : std::nullopt;
      Outcome outcome = buildApart(source, scan, object);
      if (outcome == Outcome::Rejected)
        return 1;
      records.erase(object); // of an earlier source with the same name
      if (const std::string path = unit ? scratch() / "doubts" : ""; llvm::sys::fs::exists(path)) {
        unit->doubts = readFile(path);
        std::filesystem::remove(path);
      }
      if (unit && outcome == Outcome::Built)
        unit->generatedHash = readFile(scratch() / "generated");
      else if (unit && outcome == Outcome::Unchanged && command.links)
        outcome = compileAsWritten(source, object);
      if (unit && outcome != Outcome::Failed)
        records.emplace(object, std::move(*unit));
      if (outcome != Outcome::Built)
        continue;
      isChanged = true;
      remaining[source.index].words = command.links ? Words{"-Xlinker", object} : Words();
    }

    const auto addRecords = [&] {
      for (const auto &[object, unit] : records)
        addRecord(object, unit);
    };
    if (command.links)
      addRecords();
    const int status = isChanged ? runRemaining(remaining) : runWithExtras(options.wrapped);
    if (status == 0 && !command.links)
      addRecords();
    if (status == 0)
      llvm::errs() << warnings;
    return status;
  }

private:
  const Options &options;
  const Toolchain &toolchain;
  const Command command;
  std::optional<ScratchFolder> folder;
  Words extraFlags;
  std::string warnings;

  const ScratchFolder &scratch() { return folder ? *folder : folder.emplace(); }

  Words addedFlags() const {
    const bool isStrict =
        options.settings.floatMode == FloatMode::Strict && !command.sources.empty();
    return extraFlags + (isStrict ? Words{"-ffp-contract=off"} : Words());
  }

  int runWithExtras(const Words &words) const {
    return command.links ? linkWholeProgram(words + addedFlags() + toolchain.hostLibs(), options)
                         : execute(words + addedFlags());
  }

  /// Comes before the compile, so that an edit during it makes the record void.
  std::optional<Unit> describe(const Command::Source &source, const Prescan &scan) const {
    llvm::SmallString<128> folder;
    if (llvm::sys::fs::current_path(folder))
      return std::nullopt;
    Unit unit{.folder = folder.str().str(),
              .compiler = command.compiler.back(),
              .path = source.path,
              .language = source.language,
              .flags = command.flagsOf(source) + extraFlags,
              .target = options.target,
              .settings = options.settings,
              .mayHaveLoops = scan.mayHaveLoops};
    unit.textHash = unit.hashText();
    return unit.textHash.empty() ? std::nullopt : std::optional(unit);
  }

  /// For a call that links, whose own objects could get no record. If this fails, the call will
  /// give the errors.
  Outcome compileAsWritten(const Command::Source &source, const std::string &object) {
    const std::string logPath = scratch() / "log";
    const Words flags = colorFlags() + addedFlags();
    std::optional<Log> log(logPath);
    // The file of dependencies takes its name from the program, so a pass of its own writes it.
    const bool checksFirst = command.asksForDependencies();
    if ((checksFirst && !check(source, flags)) ||
        execute(command.compiler + command.flagsOf(source) + flags +
                (checksFirst ? Words{"-w"} : Words()) + Words{"-c", source.path, "-o", object}) !=
            0)
      return Outcome::Failed;
    log.reset();
    llvm::errs() << readFile(logPath);
    return Outcome::Built;
  }

  static Words colorFlags() {
    return llvm::errs().has_colors() ? Words{"-fdiagnostics-color=always"} : Words();
  }

  /// Gives the source's diagnostics and its file of dependencies.
  bool check(const Command::Source &source, const Words &moreFlags) const {
    return execute(Words{command.compiler.back()} + moreFlags + command.checkFlagsOf(source) +
                   extraFlags + Words{source.path}) == 0;
  }

  int runRemaining(const std::vector<Flag> &remaining) const {
    const bool hasFiles = llvm::any_of(
        remaining, [](const Flag &flag) { return !flag.words.empty() && flag.isFile(); });
    if (!hasFiles && !command.links)
      return 0;
    Words words = command.compiler;
    for (const Flag &flag : remaining)
      llvm::append_range(words, flag.words);
    // The compiler may find the flags of a source that has become an object unused.
    return runWithExtras(hasFiles ? words : words + Words{"-w"});
  }

  /// In a process of its own, which may crash or run out of time.
  Outcome buildApart(const Command::Source &source, const Prescan &scan,
                     const std::string &object) {
    if (!scan.mayHaveLoops && options.reportFile.empty())
      return Outcome::Unchanged;

    if (const std::string obstacle = command.findObstacle(options.target != Target::Threads);
        !obstacle.empty()) {
      warnAsWritten(source, obstacle);
      return Outcome::Unchanged;
    }

    const std::string log = scratch() / "log";
    writeFile(log, "");
    const pid_t child = fork();
    if (child == 0)
      _exit(static_cast<int>(buildOrLog(source, object, log)));
    int status = 0;
    const bool hasEnded = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
    const auto outcome = hasEnded ? static_cast<Outcome>(WEXITSTATUS(status)) : Outcome::Failed;
    if (outcome == Outcome::Failed)
      warnAsWritten(source, firstErrorIn(readFile(log)));
    return outcome;
  }

  void warnAsWritten(const Command::Source &source, const std::string &cause) {
    warnings += asWrittenWarning(
        source.path, cause.empty() ? "parcc crashed; please report it with this file" : cause);
  }

  Outcome buildOrLog(const Command::Source &source, const std::string &object,
                     const std::string &log) const {
    try {
      return build(source, object, log);
    } catch (const Unreadable &error) {
      writeFile(log, readFile(log) + error.what());
    } catch (const std::exception &error) {
      writeFile(log, readFile(log) + "parcc: error: " + error.what() + '\n');
    }
    return Outcome::Failed;
  }

  Outcome build(const Command::Source &source, const std::string &object,
                const std::string &logPath) const {
    const Words flags = command.flagsOf(source) + extraFlags;
    const Words forClang =
        frontendFlags(flags) + flagsToReadAs(command.compiler.back(), source.language);
    Watchdog watchdog = startWatchdog(options);
    std::optional<Log> log(logPath);
    std::optional<Deadline> deadline(options.timeLimit);
    Translated translated = translateFile(source.path, forClang, options, watchdog);
    deadline.reset();
    log.reset();
    writeReport(translated, options, llvm::errs());
    if (printDiagnostics(translated.remarks))
      return Outcome::Rejected;
    writeFile(*folder / "doubts", spellDoubts(translated.doubts));
    if (!translated.file.isChanged())
      return Outcome::Unchanged;

    translated.file.isTransient = true;
    // A path that is the same in every build lets ccache find its earlier result.
    // An option such as -ffile-prefix-map cannot name one that holds a `=`.
    const bool liesBeside = object != "/dev/null" && object.find('=') == std::string::npos;
    const ScratchFolder copies(liesBeside ? object + ".parcc" : "");
    const auto compile = [&](const Words &more) {
      toolchain.compile(translated.file, command.compiler, flags + more, copies, object);
    };
    const Words colors = colorFlags();
    log.emplace(logPath);
    std::string diagnostics;
    // Diagnostics and dependencies come from the original, so they name only the user's files. If
    // it has errors, the compile as written will give them. The copy holds all of its text, so if
    // that draws none of the default warnings, neither does the original.
    const bool wantsPass = command.asksForDependencies() || command.choosesWarnings();
    if (!wantsPass)
      compile({});
    if (wantsPass || !readFile(logPath).empty()) {
      log.reset();
      log.emplace(logPath);
      if (!check(source, colors))
        return Outcome::Failed;
      diagnostics = readFile(logPath);
    }
    if (wantsPass)
      compile({"-w"});
    writeFile(*folder / "generated", hashOf({emit::asOneFile(translated.file)}));
    log.reset();
    llvm::errs() << diagnostics;
    return Outcome::Built;
  }
};

} // namespace

int wrapCompiler(const Options &options, const Toolchain &toolchain) {
  return Wrapper(options, toolchain).run();
}

} // namespace parcc::driver
