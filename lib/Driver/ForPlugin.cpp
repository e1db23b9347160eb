#include "Failure.h"
#include "Hosted.h"
#include "Prescan.h"
#include "Steps.h"
#include "llvm/Support/JSON.h"

namespace parcc::driver {
namespace {

using llvm::json::Array;
using llvm::json::Object;

std::string valid(const std::string &bytes) {
  return llvm::json::isUTF8(bytes) ? bytes : llvm::json::fixUTF8(bytes);
}

Array diagnosticsOf(const Remarks &remarks) {
  Array diagnostics;
  const auto add = [&](const char *kind, const Place &place, const std::string &text) {
    diagnostics.push_back(Object{{"kind", kind},
                                 {"file", valid(place.file)},
                                 {"line", place.line},
                                 {"column", place.column},
                                 {"text", valid(text)}});
  };
  for (const report::Finding &finding : report::explain(remarks)) {
    add(finding.nest ? "passed" : "missed", finding.place, finding.message);
    for (const Note &note : finding.notes)
      add("note", note.place, note.message);
  }
  for (const Note &error : remarks.errors)
    add("error", error.place, error.message);
  return diagnostics;
}

Array writeReplacements(emit::File file, const Options &options, const Toolchain &toolchain) {
  file.isTransient = true;
  Array files;
  for (const auto &[path, text] :
       emit::asOverrides(file, toolchain.runtimeHeader(file.isOrdered))) {
    const std::string replacement = options.pluginFolder + '/' + std::to_string(files.size());
    writeFile(replacement, text);
    files.push_back(Object{{"path", valid(path)}, {"replacement", valid(replacement)}});
  }
  return files;
}

} // namespace

void answerPlugin(const Options &options, const Toolchain &toolchain) {
  if (options.target != Target::Threads)
    throw UsageError("the plugin generates only threads; for CUDA or MPI use parcc --wrap");
  const std::string &input = options.inputs.at(0);
  Object answer{{"files", Array()}, {"diagnostics", Array()}};
  if (!options.reportFile.empty() || prescan(input, options.flags).mayHaveLoops) {
    Watchdog watchdog = startWatchdog(options);
    const Deadline deadline(options.timeLimit);
    Translated translated = translateFile(input, options.flags, options, watchdog);
    dropBrokenNests(translated, options.flags + Words{toolchain.includeFlag()});
    if (!options.reportFile.empty())
      writeReport(translated, options, llvm::errs());
    answer["warnings"] = valid(warningsOf(translated.remarks));
    answer["diagnostics"] = diagnosticsOf(translated.remarks);
    if (translated.file.isChanged())
      answer["files"] = writeReplacements(translated.file, options, toolchain);
  }
  std::string text;
  llvm::raw_string_ostream(text) << llvm::json::Value(std::move(answer));
  writeFile(options.pluginFolder + "/answer.json", text);
}

} // namespace parcc::driver
