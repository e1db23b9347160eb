#include "Executable.h"
#include "Binaries.h"
#include "Failure.h"
#include "Hosted.h"
#include "Input.h"
#include "Link.h"
#include "LinkLine.h"
#include "Prescan.h"
#include "Process.h"
#include "Rebuild.h"
#include "Verdicts.h"
#include "parcc/Driver/Translate.h"
#include "parcc/Target/Target.h"
#include "llvm/Support/FileSystem.h"

namespace parcc::driver {
namespace {

/// By the index of the input. A file that has none is judged alone.
using AllFindings = std::map<std::size_t, effects::Findings>;

class Builder {
public:
  Builder(const Options &options, const Toolchain &toolchain)
      : options(options), toolchain(toolchain) {
    for (const std::string &path : options.inputs)
      inputs.emplace_back(path, options, toolchain);
  }

  Remarks run() {
    if (isWorthAnalysis())
      readProgram();
    watchdog = startWatchdog(options);
    if (const AllFindings findings = judge(); !findings.empty())
      if (std::optional<Remarks> remarks = buildWith(findings))
        return std::move(*remarks);
    std::vector<Translated> files = translate({});
    const Remarks remarks = report(files);
    writeFile(options.output, build(files), true);
    // Only now is it clear that the fault was not the program's.
    if (!cause.empty())
      llvm::errs() << separateFilesWarning(cause);
    return remarks;
  }

private:
  const Options &options;
  const Toolchain &toolchain;
  std::vector<Input> inputs;
  Watchdog watchdog;
  std::vector<std::string> bitcodes;
  std::vector<std::size_t> owners; ///< the index of each bitcode's input
  effects::Outside outside;
  std::string cause; ///< why the whole program could not be used

  /// The input whose language and flags the link takes.
  const Input &leader() const {
    const auto found = llvm::find_if(inputs, std::mem_fn(&Input::isCxx));
    return found == inputs.end() ? inputs.front() : *found;
  }

  bool isWorthAnalysis() const {
    return llvm::all_of(options.inputs, canBeReadTwice) &&
           linkageOf(groupFlags(leader().flags)) != Linkage::Opaque &&
           llvm::any_of(inputs, [](const Input &input) {
             return prescan(input.path, input.flags).mayHaveLoops;
           });
  }

  static void parse(Input &input) {
    llvm::consumeError(SourceFile::parse(input.path, readFile(input.path), input.readingFlags)
                           .moveInto(input.parsed));
  }

  void readProgram() {
    outside = outsideOf(groupFlags(leader().flags), hostCompiler(leader().isCxx));
    // Several files are read side by side. For one, the tree is kept for its translation, which
    // also reports any error.
    if (inputs.size() == 1)
      return parse(inputs.front());
    const ScratchFolder folder;
    const Log log(folder / "log");
    const std::vector<bool> isRead = runApart(inputs.size(), [&](std::size_t index) {
      const Input &input = inputs[index];
      const Deadline deadline(options.timeLimit);
      llvm::Expected<std::string> bitcode =
          bitcodeOf(input.path, readFile(input.path), input.readingFlags);
      if (!bitcode)
        throw Unreadable(llvm::toString(bitcode.takeError()));
      writeFile(folder / std::to_string(index), *bitcode);
    });
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      outside.seesAll |= !isRead[index];
      if (isRead[index]) {
        bitcodes.push_back(readFile(folder / std::to_string(index)));
        owners.push_back(index);
      }
    }
    if (!targetOf(options.settings.target).runsOnHost())
      linkFiles();
  }

  /// A device cannot call the host's code, so a kernel must inline its callees from any file. The
  /// caller's file tests their premises, and so must be built with the same flags.
  void linkFiles() {
    for (const std::size_t index : owners)
      parse(inputs[index]);
    for (Input &caller : inputs)
      for (const Input &other : inputs)
        if (&caller != &other && caller.parsed && other.parsed && caller.isCxx == other.isCxx &&
            caller.readingFlags == other.readingFlags)
          caller.parsed->linkWith(*other.parsed);
  }

  AllFindings judge() {
    const std::optional<SourceFile> &parsed = inputs.front().parsed;
    if (bitcodes.empty() && !parsed)
      return {};
    const Watchdog::Try watched(watchdog);
    if (const std::optional<Refusal> refusal = watched.refusal()) {
      cause = refusal->reason == Reason::Limit
                  ? "out of time; --time-limit allows more"
                  : "parcc crashed; please report it with this program";
      return {};
    }
    if (bitcodes.empty()) {
      if (parsed->bitcode().empty())
        return {};
      bitcodes = {parsed->bitcode().str()};
      owners = {0};
    }
    try {
      AllFindings findings;
      for (std::vector<effects::Findings> all =
               judgeProgram(bitcodes, outside, options.settings.floatMode);
           const auto &[owner, each] : llvm::zip(owners, all))
        findings.emplace(owner, std::move(each));
      return findings;
    } catch (const std::exception &error) {
      cause = error.what();
      return {};
    }
  }

  std::vector<Translated> translate(const AllFindings &findings) {
    std::vector<Translated> files;
    for (const auto &[index, input] : llvm::enumerate(inputs)) {
      const auto found = findings.find(index);
      Translated &translated = files.emplace_back(input.translateOrKeep(
          options, watchdog, found == findings.end() ? nullptr : &found->second));
      dropBrokenNests(translated, input.readingFlags);
    }
    return files;
  }

  Remarks report(llvm::ArrayRef<Translated> files) const {
    Remarks remarks = writeReport(files, options, console(options));
    if (printDiagnostics(remarks))
      throw Failure("");
    return remarks;
  }

  /// The bytes of the program.
  std::string build(llvm::ArrayRef<Translated> files) const {
    const ScratchFolder folder;
    Words objects;
    for (std::size_t index = 0; index < files.size(); ++index)
      objects.push_back(folder / (std::to_string(index) + ".o"));
    const std::vector<bool> isBuilt = runApart(files.size(), [&](std::size_t index) {
      emit::File file = files[index].file;
      file.isTransient = true;
      const ScratchFolder copies;
      toolchain.compile(file, hostCompiler(file.language == emit::Language::Cxx),
                        inputs[index].flags, copies, objects[index]);
    });
    if (llvm::is_contained(isBuilt, false))
      throw Failure("");
    const auto isCxx = [](const Translated &each) {
      return each.file.language == emit::Language::Cxx;
    };
    const auto hasNests = [](const Translated &each) { return !each.file.nests.empty(); };
    toolchain.link(hostCompiler(llvm::any_of(files, isCxx)), objects, leader().flags,
                   llvm::any_of(files, hasNests), folder / "program");
    std::vector<Unit> units;
    for (const auto &[input, translated] : llvm::zip(inputs, files))
      units
          .emplace_back(makeUnit(hostCompiler(input.isCxx), input.path, input.isCxx ? "c++" : "c",
                                 compileFlags(input.flags), options))
          .results.verdicts = encodeVerdicts(translated.remarks);
    if (!isStripped(groupFlags(leader().flags)))
      keepVerdicts(folder / "program", units);
    return readFile(folder / "program");
  }

  /// The findings hold only if every file is built with them. If one is not, this sets the cause
  /// and prints nothing.
  std::optional<Remarks> buildWith(const AllFindings &findings) {
    std::vector<Translated> files;
    try {
      files = translate(findings);
    } catch (const Failure &error) {
      cause = error.what();
      return std::nullopt;
    }
    const bool isRejected =
        llvm::any_of(files, [](const Translated &each) { return !each.remarks.errors.empty(); });
    if (isRejected)
      return report(files);

    const ScratchFolder folder;
    std::string program;
    try {
      for (const auto &[index, each] : findings)
        if (each.isOrdered && !files[index].file.isOrdered)
          throw Failure("the output of '" + inputs[index].path + "' cannot be kept in order");
      const Log log(folder / "log");
      program = build(files);
    } catch (const Failure &error) {
      const std::string logged =
          llvm::sys::fs::exists(folder / "log") ? firstErrorIn(readFile(folder / "log")) : "";
      cause = !logged.empty() ? logged : *error.what() ? error.what() : "a compile failed";
      return std::nullopt;
    }
    Remarks remarks = report(files);
    llvm::errs() << readFile(folder / "log");
    writeFile(options.output, program, true);
    return remarks;
  }
};

} // namespace

Remarks buildExecutable(const Options &options, const Toolchain &toolchain) {
  return Builder(options, toolchain).run();
}

} // namespace parcc::driver
