#include "Command.h"
#include "Failure.h"
#include "Hosted.h"
#include "Prescan.h"
#include "Steps.h"
#include <fcntl.h>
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

/// Sends the standard error to a file while it lives.
class Log {
public:
  explicit Log(const std::string &path) {
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dup2(file, STDERR_FILENO);
    close(file);
  }
  Log(const Log &) = delete;
  Log &operator=(const Log &) = delete;
  ~Log() {
    dup2(original, STDERR_FILENO);
    close(original);
  }

private:
  int original = dup(STDERR_FILENO);
};

class Wrapper {
public:
  Wrapper(const Options &options, const Toolchain &toolchain)
      : options(options), toolchain(toolchain), command(options.wrapped) {}

  int run() {
    std::vector<Flag> remaining = command.arguments;
    bool isChanged = false;
    for (const Command::Source &source : command.sources) {
      const std::string object = command.links ? scratch() / (std::to_string(source.index) + ".o")
                                               : command.objectOf(source);
      const Outcome outcome = buildApart(source, object);
      if (outcome == Outcome::Rejected)
        return 1;
      if (outcome != Outcome::Built)
        continue;
      isChanged = true;
      remaining[source.index].words = command.links ? Words{"-Xlinker", object} : Words();
    }
    const int status = isChanged ? runRemaining(remaining) : runWithExtras(options.wrapped);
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

  int runWithExtras(const Words &words) const {
    const bool isStrict =
        options.settings.floatMode == FloatMode::Strict && !command.sources.empty();
    return execute(words + extraFlags + (isStrict ? Words{"-ffp-contract=off"} : Words()) +
                   (command.links ? toolchain.hostLibs() : Words()));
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
  Outcome buildApart(const Command::Source &source, const std::string &object) {
    const Prescan found = prescan(source.path, command.flagsOf(source));
    if (found.mayHavePragmas)
      extraFlags = {"-Wno-unknown-pragmas"};
    if (!found.mayHaveLoops && options.reportFile.empty())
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
    if (!translated.file.isChanged())
      return Outcome::Unchanged;

    // Diagnostics and dependencies come from the original, so they name only the user's files. If
    // it has errors, the compile as written will give them.
    const Words colors = llvm::errs().has_colors() ? Words{"-fdiagnostics-color=always"} : Words();
    log.emplace(logPath);
    if (execute(Words{command.compiler.back()} + colors + command.checkFlagsOf(source) +
                extraFlags + Words{source.path}) != 0)
      return Outcome::Failed;
    const std::string diagnostics = readFile(logPath);
    translated.file.isTransient = true;
    // A path that is the same in every build lets ccache find its earlier result.
    // An option such as -ffile-prefix-map cannot name one that holds a `=`.
    const bool liesBeside = object != "/dev/null" && object.find('=') == std::string::npos;
    const ScratchFolder copies(liesBeside ? object + ".parcc" : "");
    toolchain.compile(translated.file, command.compiler, flags + Words{"-w"}, copies, object);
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
