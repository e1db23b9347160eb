#include "Advice.h"
#include "parcc/Driver/Translate.h"
#include "llvm/ADT/StringExtras.h"

namespace parcc::driver {
namespace {

/// Null if none is known.
const char *rewriteFor(Cause cause) {
  switch (cause) {
  case Cause::GrowingContainer:
    return "give the container its size before the loop, and assign to its elements";
  case Cause::AssociativeContainer:
    return "if the keys are small numbers, use a std::vector that is sized before the loop";
  case Cause::Atomic:
    return "if no other thread uses it, use a plain variable: parcc makes sums and counts safe";
  case Cause::Input:
    return "read the input into an array in a loop of its own, before this one";
  case Cause::RandomState:
    return "draw the numbers into an array in a loop of their own, before this one";
  case Cause::UnseenCallee:
    return "if the function is yours, build its file and link through parcc too";
  case Cause::SharedWord:
    return "give each flag a byte of its own";
  case Cause::Other:
  case Cause::Overlap:
  case Cause::FloatOrder:
    break;
  }
  return nullptr;
}

void collect(const std::vector<Run> &runs, std::map<LoopId, const Candidate *> &candidates) {
  for (const Run &run : runs)
    for (const Candidate &candidate : run) {
      if (candidate.loop)
        candidates[*candidate.loop] = &candidate;
      collect(candidate.inner, candidates);
    }
}

std::string withInsertions(const std::string &text,
                           const std::map<Place, std::string> &insertions) {
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::StringRef(text).split(parts, '\n');
  Words lines(parts.begin(), parts.end());
  for (const auto &[place, inserted] : llvm::reverse(insertions))
    lines.at(place.line - 1).insert(place.column - 1, inserted);
  return llvm::join(lines, "\n");
}

class Advisor {
public:
  Advisor(Remarks &remarks, const Subject &subject) : remarks(remarks), subject(subject) {}

  void run() {
    if (subject.settings.floatMode < FloatMode::Reproducible)
      tryFloatMode(FloatMode::Reproducible, "reproducible");
    if (subject.settings.floatMode < FloatMode::Fast)
      tryFloatMode(FloatMode::Fast, "fast");
    tryRestrict();
    for (LoopRemark &loop : remarks.loops)
      if (loop.advice.empty())
        loop.advice = adviseRewrites(loop);
  }

private:
  Remarks &remarks;
  const Subject &subject;
  using Proposals = std::map<LoopId, Advice>;

  std::vector<LoopId> loopsWith(llvm::function_ref<bool(const Refusal &)> test) const {
    std::vector<LoopId> ids;
    for (const LoopRemark &loop : remarks.loops)
      if (!loop.nest && loop.advice.empty() && loop.obstacle() &&
          llvm::any_of(loop.obstacle()->all(), test))
        ids.push_back(loop.judged.loop);
    return ids;
  }

  void tryFloatMode(FloatMode mode, const std::string &name) {
    Proposals proposals;
    for (const LoopId id : loopsWith([](auto &each) { return each.cause == Cause::FloatOrder; }))
      proposals[id] = {"if the last bits may change, build with --fp=" + name};
    Settings settings = subject.settings;
    settings.floatMode = mode;
    keepWhatWorks(proposals, subject.file, settings);
  }

  void tryRestrict() {
    std::map<LoopId, const Candidate *> candidates;
    collect(subject.file.runs(), candidates);
    Proposals proposals;
    std::map<Place, std::string> insertions;
    for (const LoopId id : loopsWith([](auto &each) { return each.cause == Cause::Overlap; })) {
      Advice advice;
      Words names;
      for (const auto &[place, name] : subject.file.plainPointersOf(*candidates.at(id)))
        if (place.file == subject.path) {
          advice.fixIts.push_back({place, insertions[place] = "__restrict "});
          names.push_back(quotedName(name));
        }
      advice.message = "if what the function writes never overlaps what else it uses, declare " +
                       llvm::join(names, ", ") + " as __restrict";
      if (!names.empty())
        proposals[id] = advice;
    }
    if (proposals.empty())
      return;
    if (const auto edited = llvm::expectedToOptional(SourceFile::parse(
            subject.path, withInsertions(subject.text, insertions), subject.flags)))
      keepWhatWorks(proposals, *edited, subject.settings);
  }

  void keepWhatWorks(const Proposals &proposals, const SourceFile &file, Settings settings) {
    if (proposals.empty())
      return;
    settings.chosenLoops.emplace();
    for (const LoopId id : llvm::make_first_range(proposals))
      settings.chosenLoops->insert(id);
    settings.workload.reset();
    const Translation trial = translate(file, subject.path, subject.flags, settings,
                                        Tracer({}, llvm::nulls()), subject.watchdog, nullptr);
    std::set<LoopId> parallel;
    for (const LoopRemark &loop : trial.remarks.loops)
      if (loop.nest && loop.judged.verdict == Verdict::Parallel)
        parallel.insert(loop.judged.loop);
    for (LoopRemark &loop : remarks.loops)
      if (proposals.contains(loop.judged.loop) && parallel.contains(loop.judged.loop))
        loop.advice.push_back(proposals.at(loop.judged.loop));
  }
};

} // namespace

void addAdvice(Remarks &remarks, const Subject &subject) { Advisor(remarks, subject).run(); }

std::vector<Advice> adviseRewrites(const LoopRemark &loop) {
  std::vector<Advice> advice;
  if (loop.nest || !loop.obstacle())
    return advice;
  for (const Refusal &obstacle : loop.obstacle()->all()) {
    const char *rewrite = rewriteFor(obstacle.cause);
    if (!rewrite)
      return {};
    if (std::ranges::count(advice, rewrite, &Advice::message) == 0)
      advice.push_back({rewrite});
  }
  return advice;
}

} // namespace parcc::driver
