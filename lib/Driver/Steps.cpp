#include "Steps.h"
#include "Advice.h"
#include "Failure.h"
#include "Files.h"
#include "parcc/Driver/Translate.h"
#include "parcc/Report/Ranking.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <filesystem>

namespace parcc::driver {
namespace {

void print(llvm::raw_ostream &out, const report::Report &report, ReportFormat format) {
  if (format == ReportFormat::Text)
    report::printText(out, report);
  else if (format == ReportFormat::Json)
    report::printJson(out, report);
  else if (format == ReportFormat::Sarif)
    report::printSarif(out, report);
  else if (format == ReportFormat::Html)
    report::printHtml(out, report);
}

/// Code for a GPU is beyond the frontend.
bool compiles(const emit::File &file, const Words &flags) {
  const bool isCuda = file.target == TargetKind::Cuda;
  return parcc::compiles(file.path, isCuda ? emit::asTwoFiles(file).host : emit::asOneFile(file),
                         flags);
}

/// Halves the nests until it has those that fail alone.
void findBroken(const emit::File &file, llvm::ArrayRef<std::string> ids, const Words &flags,
                std::set<std::string> &broken) {
  emit::File part = file;
  std::erase_if(part.nests,
                [&](const emit::Nest &nest) { return !llvm::is_contained(ids, nest.program.id); });
  std::erase_if(part.keptNests,
                [&](const ir::KeptBody &kept) { return !llvm::is_contained(ids, kept.id); });
  if (ids.empty() || compiles(part, flags))
    return;
  if (ids.size() == 1) {
    broken.insert(ids.front());
    return;
  }
  findBroken(file, ids.take_front(ids.size() / 2), flags, broken);
  findBroken(file, ids.drop_front(ids.size() / 2), flags, broken);
}

} // namespace

report::Profile readProfile(const std::string &path) {
  llvm::Expected<report::Profile> profile = report::parseProfile(readFile(path));
  if (!profile)
    throw Failure("'" + path + "' is not a profile: " + llvm::toString(profile.takeError()));
  return std::move(*profile);
}

std::shared_ptr<const Workload> readWorkload(const std::string &path) {
  return std::make_shared<Workload>(std::filesystem::absolute(path), readProfile(path).uses());
}

Watchdog startWatchdog(const Options &options) {
  Watchdog watchdog;
  // A pipe cannot be read again, and whoever asks for dumps would rather see the crash.
  if (options.dumps.empty() && llvm::all_of(options.inputs, [](const std::string &input) {
        return llvm::sys::fs::is_regular_file(input);
      }))
    watchdog.start(options.timeLimit / 10);
  return watchdog;
}

Translated translateFile(const std::string &input, const Words &flags, const Options &options,
                         Watchdog &watchdog, const effects::Findings *whole,
                         const SourceFile *parsed) {
  emit::File file{.path = input == "-" ? "<stdin>" : input, .text = readFile(input)};
  std::optional<SourceFile> own;
  if (!parsed) {
    if (llvm::Error error = SourceFile::parse(file.path, file.text, flags).moveInto(own))
      throw Unreadable(llvm::toString(std::move(error)));
    parsed = &own.value();
  }
  Translation translation = translate(*parsed, file.path, flags, options.settings,
                                      Tracer(options.dumps, console(options)), watchdog, whole);
  llvm::outs().flush();
  if (options.report != ReportFormat::None)
    addAdvice(translation.remarks,
              {*parsed, file.path, file.text, flags, options.settings, watchdog});

  if (!translation.isCxx)
    file.language = asksForC89(flags) ? emit::Language::C89 : emit::Language::C;
  file.target = options.settings.target;
  file.isModuleUnit = translation.isModuleUnit;
  file.predefinedMacros = std::move(translation.predefinedMacros);
  file.headers = std::move(translation.headers);
  file.keptNests = std::move(translation.keptNests);
  file.isOrdered =
      (whole && whole->isOrdered) || llvm::any_of(file.keptNests, [](const ir::KeptBody &kept) {
        return kept.forall.prints || kept.forall.mayEnd;
      });
  std::map<std::string, Place> placeOfNest;
  for (const NestRemark &nest : translation.remarks.nests)
    placeOfNest[nest.id] = nest.place;
  for (Replacement &replacement : translation.replacements) {
    const Place &place = placeOfNest.at(replacement.program.id);
    file.nests.push_back({std::move(replacement.site), std::move(replacement.program), place});
  }
  file.scopes = std::move(translation.scopes);
  for (Replacement &footprint : translation.footprints)
    file.nests.push_back(
        {std::move(footprint.site), std::move(footprint.program), {file.path, 1}, true});
  return {std::move(file), std::move(translation.remarks), std::move(translation.doubts)};
}

std::string firstErrorIn(llvm::StringRef log) {
  for (llvm::StringRef line : llvm::split(log, '\n'))
    if (line.consume_front("parcc: error: ") || line.contains("error: "))
      return line.str();
  return "";
}

std::string asWrittenWarning(const std::string &path, const std::string &cause) {
  return "parcc: warning: '" + path + "' is compiled as written: " + cause + '\n';
}

void dropBrokenNests(Translated &translated, const Words &flags) {
  emit::File &file = translated.file;
  Remarks &remarks = translated.remarks;
  if (!file.scopes.empty()) {
    if (compiles(file, flags))
      return;
    // A scope counts on each of its nests.
    file.scopes.clear();
    std::erase_if(file.nests, std::mem_fn(&emit::Nest::isFootprint));
    for (ScopeRemark &scope : remarks.scopes)
      scope = {scope.place,
               scope.function,
               {},
               Refusal{Reason::InternalError,
                       {},
                       "its guards do not compile; please report this bug in parcc"}};
  }
  std::set<std::string> ids, broken;
  for (const NestRemark &nest : remarks.nests)
    ids.insert(nest.id);
  findBroken(file, Words(ids.begin(), ids.end()), flags, broken);
  std::erase_if(file.nests,
                [&](const emit::Nest &nest) { return broken.contains(nest.program.id); });
  std::erase_if(file.keptNests, [&](const ir::KeptBody &kept) { return broken.contains(kept.id); });

  const std::string why = "its generated code does not compile; please report this bug in parcc";
  for (const NestRemark &nest : remarks.nests)
    if (broken.contains(nest.id))
      remarks.warnings.push_back({nest.place, "left serial: " + why});
  std::erase_if(remarks.nests, [&](const NestRemark &nest) { return broken.contains(nest.id); });
  for (LoopRemark &loop : remarks.loops)
    if (loop.nest && broken.contains(*loop.nest)) {
      loop.nest.reset();
      loop.leftSerial = Refusal{Reason::InternalError, loop.place, why};
    }
}

Remarks writeReport(llvm::ArrayRef<Translated> files, const Options &options,
                    llvm::raw_ostream &console) {
  report::Report report;
  for (const Translated &translated : files) {
    report.add(translated.remarks);
    report.sources[translated.file.path] = translated.file.text;
    if (options.report != ReportFormat::Html)
      continue;
    for (const emit::Nest &nest : translated.file.nests)
      report.generated.emplace(nest.program.id, emit::asExcerpt(translated.file, nest));
    for (const ir::KeptBody &kept : translated.file.keptNests)
      report.generated.emplace(kept.id, emit::asExcerpt(translated.file, kept));
  }
  if (!options.profileFile.empty() && options.report != ReportFormat::None) {
    report.profile = readProfile(options.profileFile);
    if (options.wrapped.empty())
      report::locateSamples(report);
  }
  printReport(report, options, console);
  return report.remarks;
}

void printReport(report::Report &report, const Options &options, llvm::raw_ostream &console) {
  report.listsDependences = options.listsDependences;
  for (const LoopRemark &loop : report.remarks.loops)
    if (!report.sources.contains(loop.place.file) && llvm::sys::fs::exists(loop.place.file))
      report.sources[loop.place.file] = readFile(loop.place.file);
  if (options.report == ReportFormat::Text && options.isBrief)
    report.sources.clear();
  if (options.reportFile.empty()) {
    console.enable_colors(console.has_colors() && !std::getenv("NO_COLOR"));
    print(console, report, options.report);
    console.flush();
  } else {
    std::string text;
    llvm::raw_string_ostream out(text);
    print(out, report, options.report);
    writeFile(options.reportFile, text);
  }
}

std::string warningsOf(const Remarks &remarks) {
  std::string text;
  for (const Note &warning : remarks.warnings)
    text += warning.place.str() + ": warning: " + warning.message + '\n';
  return text;
}

bool printDiagnostics(const Remarks &remarks) {
  llvm::errs() << warningsOf(remarks);
  for (const Note &error : remarks.errors)
    llvm::errs() << error.place.str() << ": error: " << error.message << '\n';
  return !remarks.errors.empty();
}

llvm::raw_ostream &console(const Options &options) {
  return options.output == "-" ? llvm::errs() : llvm::outs();
}

} // namespace parcc::driver
