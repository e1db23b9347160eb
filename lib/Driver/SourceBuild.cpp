#include "SourceBuild.h"
#include "Cache.h"
#include "Copy.h"
#include "Failure.h"
#include "Hosted.h"
#include "Launchers.h"
#include "Libtool.h"
#include "Process.h"
#include "Steps.h"
#include "Verdicts.h"
#include "llvm/Support/FileSystem.h"
#include <csignal>
#include <cstring>
#include <sys/wait.h>
#include <unistd.h>

namespace parcc::driver {
namespace {

using Outcome = SourceBuild::Outcome;
/// What the child hands to its parent.
using Answer = std::pair<Unit::Results, std::pair<std::string, Words>>;

Words colorFlags() {
  return llvm::errs().has_colors() ? Words{"-fdiagnostics-color=always"} : Words();
}

std::string describeSignal(int signal) {
  return llvm::is_contained({SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP}, signal)
             ? "parcc crashed; please report it with this file"
             : std::string("parcc was stopped by a signal: ") + strsignal(signal);
}

} // namespace

Outcome SourceBuild::run() {
  writeFile(logPath(), "");
  standsAlone = isLinkedWithoutParcc(command);
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  if (child == 0)
    _exit(static_cast<int>(buildOrLog()));
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) {
    results.whyAsWritten = std::string("cannot start a process: ") + std::strerror(errno);
    return Outcome::Failed;
  }
  const auto outcome = WIFEXITED(status) ? Outcome(WEXITSTATUS(status)) : Outcome::Failed;
  if (outcome == Outcome::Built || outcome == Outcome::Unchanged) {
    const auto answer = Codec::decode<Answer>(readFile(folder / "answer"));
    results = answer.first;
    std::tie(copyPath, copyFlags) = answer.second;
  } else if (outcome != Outcome::Rejected) {
    const std::string error = firstErrorIn(readFile(logPath()));
    results.whyAsWritten = WIFSIGNALED(status) ? describeSignal(WTERMSIG(status))
                           : error.empty()     ? "Clang cannot read it with these flags"
                                               : error;
    return Outcome::Failed;
  }
  return outcome;
}

Outcome SourceBuild::compileAsWritten() const {
  const Words flags = colorFlags() + extraFlags;
  std::optional<Log> log(logPath());
  // The file of dependencies takes its name from the program, so a pass of its own writes it.
  const bool checksFirst = command.asksForDependencies();
  if ((checksFirst && !check(flags)) ||
      execute(command.compiler + command.flagsOf(source) + flags +
              (checksFirst ? Words{"-w"} : Words()) + Words{"-c", source.path, "-o", object}) != 0)
    return Outcome::Failed;
  log.reset();
  llvm::errs() << readFile(logPath());
  return Outcome::Built;
}

/// Gives the source's diagnostics and its file of dependencies.
bool SourceBuild::check(const Words &moreFlags) const {
  return execute(withoutCaches(command.compiler) + moreFlags + command.checkFlagsOf(source) +
                 extraFlags + Words{source.path}) == 0;
}

Outcome SourceBuild::buildOrLog() {
  try {
    const Outcome outcome = build();
    writeFile(folder / "answer", Codec::encode(Answer(results, {copyPath, copyFlags})));
    return outcome;
  } catch (const Unreadable &error) {
    writeFile(logPath(), readFile(logPath()) + error.what());
  } catch (const std::exception &error) {
    writeFile(logPath(), readFile(logPath()) + "parcc: error: " + error.what() + '\n');
  }
  return Outcome::Failed;
}

Outcome SourceBuild::build() {
  const Words flags = command.flagsOf(source) + extraFlags;
  Words forClang =
      makeUnit(command.compiler, source.path, source.language, flags, options).readingFlags();
  // The other sources of the call still need its `-include` flags.
  if (command.namesFilesAfterSources())
    std::erase(forClang, ownBuildFlag);
  Watchdog watchdog = startWatchdog(options);
  std::optional<Log> log(logPath());
  std::optional<Deadline> deadline(options.timeLimit);
  Translated translated = translateFile(source.path, forClang, options, watchdog);
  deadline.reset();
  log.reset();
  writeReport(translated, options, llvm::errs());
  if (printDiagnostics(translated.remarks))
    return Outcome::Rejected;
  results.doubts = translated.doubts;
  results.verdicts = encodeVerdicts(translated.remarks);
  if (!translated.file.isChanged())
    return Outcome::Unchanged;
  translated.file.isTransient = true;
  results.generatedHash = hashOf({emit::asOneFile(translated.file)});
  if (standsAlone && options.target != Target::Threads)
    throw Failure("libtool will link without parcc; configure with CC=parcc-cc CXX=parcc-c++");
  if (command.namesFilesAfterSources())
    writeCopy(translated.file, flags);
  else
    compile(translated.file, flags);
  return Outcome::Built;
}

void SourceBuild::writeCopy(const emit::File &file, const Words &flags) {
  const Copy copy(file, emit::asOneFile(file), folder, toolchain.runtimeHeaders(), source.index);
  copyPath = copy.path;
  copyFlags = copy.ownFlags(flags, command.compiler.back());
  const Log log(logPath());
  Command::Source standIn = source;
  standIn.path = copyPath;
  if (execute(withoutCaches(command.compiler) + command.checkFlagsOf(standIn) + copyFlags +
              Words{copyPath}) != 0)
    throw Failure("the compiler rejects the generated code");
}

void SourceBuild::compile(const emit::File &file, const Words &flags) const {
  // A path that is the same in every build lets ccache find its earlier result.
  // An option such as -ffile-prefix-map cannot name one that holds a `=`.
  const bool liesBeside = object != "/dev/null" && object.find('=') == std::string::npos;
  const ScratchFolder copies(liesBeside ? object + ".parcc" : "");
  const auto compileWith = [&](const Words &more) {
    toolchain.compile(file, command.compiler,
                      flags + more + (standsAlone ? Words{"-fno-lto"} : Words()), copies, object);
    if (standsAlone)
      embedRuntime(object, command.compiler, toolchain.runtimeLibrary());
  };
  const Words colors = colorFlags();
  std::optional<Log> log(logPath());
  std::string diagnostics;
  // Diagnostics and dependencies come from the original, so they name only the user's files. If
  // it has errors, the compile as written will give them. The copy holds all of its text, so if
  // that draws none of the default warnings, neither does the original.
  const bool wantsPass = command.asksForDependencies() || command.choosesWarnings();
  if (!wantsPass)
    compileWith({});
  if (wantsPass || !readFile(logPath()).empty()) {
    log.reset();
    log.emplace(logPath());
    if (!check(colors))
      throw Failure("the compiler rejects it under -fsyntax-only");
    diagnostics = readFile(logPath());
  }
  if (wantsPass)
    compileWith({"-w"});
  log.reset();
  llvm::errs() << diagnostics;
}

} // namespace parcc::driver
