// From the addresses of a profile to the loops of a report.
#include "parcc/Report/Ranking.h"
#include "llvm/DebugInfo/Symbolize/Symbolize.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace parcc::report {
namespace {

/// Without parameters and template arguments.
std::string shortName(const std::string &whole) {
  return whole.substr(0, whole.find_first_of("(<.@", 1));
}

class Locator {
public:
  Locator(const Remarks &remarks, const Profile &profile) : loops(remarks.loops), profile(profile) {
    // The instantiations of a template share their lines. One that has a nest stands for all.
    std::map<Place, std::size_t> byPlace;
    for (const auto &[index, loop] : llvm::enumerate(loops))
      if (std::size_t &chosen = byPlace.try_emplace(loop.place, index).first->second;
          loop.nest && !loops[chosen].nest)
        chosen = index;
    for (const auto &[place, index] : byPlace)
      loopsOfFile[place.file].push_back(index);
    for (const Module &module : profile.modules)
      isAsRun.push_back(module.isAsRun());
  }

  void locate(Sample &sample) {
    for (const std::vector<std::int64_t> &frame : llvm::reverse(sample.stack)) {
      if (frame.size() != 2 || std::size_t(frame[0]) >= isAsRun.size() || !isAsRun[frame[0]])
        continue;
      const auto [known, isNew] = found.try_emplace(frame);
      if (isNew)
        known->second = find(profile.modules[frame[0]].path, frame[1]);
      llvm::append_range(sample.loops, known->second.loops);
      if (!known->second.function.empty())
        sample.function = known->second.function;
    }
  }

private:
  const std::vector<LoopRemark> &loops;
  const Profile &profile;
  std::vector<bool> isAsRun;
  llvm::symbolize::LLVMSymbolizer symbolizer;
  std::map<std::string, std::vector<std::size_t>> loopsOfFile; ///< in the order of their places
  std::map<std::string, const std::vector<std::size_t> *> byDebugPath;
  std::map<std::vector<std::int64_t>, Sample> found;

  Sample find(const std::string &module, std::uint64_t address) {
    Sample sample;
    const auto frames =
        llvm::expectedToOptional(symbolizer.symbolizeInlinedCode(module, {address}));
    for (unsigned index = frames ? frames->getNumberOfFrames() : 0; index-- > 0;) {
      const llvm::DILineInfo &frame = frames->getFrame(index);
      if (sample.function.empty() && frame.FunctionName != llvm::DILineInfo::BadString)
        sample.function = shortName(frame.FunctionName);
      std::vector<std::size_t> around;
      if (const std::vector<std::size_t> *candidates = loopsIn(frame.FileName))
        llvm::copy_if(*candidates, std::back_inserter(around), [&](std::size_t loop) {
          return loops[loop].place.line <= frame.Line && frame.Line <= loops[loop].lastLine;
        });
      if (!around.empty())
        sample.loops.push_back(around);
    }
    return sample;
  }

  /// A build may have changed the start of the path. It is then known by its end.
  const std::vector<std::size_t> *loopsIn(const std::string &debugPath) {
    const auto [known, isNew] = byDebugPath.try_emplace(debugPath);
    if (!isNew)
      return known->second;
    const bool exists = llvm::sys::fs::exists(debugPath);
    std::ptrdiff_t longest = 0;
    for (const auto &[file, indices] : loopsOfFile) {
      namespace path = llvm::sys::path;
      const auto differing = std::mismatch(path::rbegin(file), path::rend(file),
                                           path::rbegin(debugPath), path::rend(debugPath));
      const std::ptrdiff_t common = std::distance(path::rbegin(file), differing.first);
      if (exists ? llvm::sys::fs::equivalent(file, debugPath) : common > longest) {
        known->second = &indices;
        longest = common;
      }
    }
    return known->second;
  }
};

} // namespace

void locateSamples(Report &report) {
  Profile &profile = report.profile.value();
  Locator locator(report.remarks, profile);
  for (Sample &sample : profile.samples)
    locator.locate(sample);
}

} // namespace parcc::report
