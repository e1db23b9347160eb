// The search for nests: adjacent loops together, then each alone, then the loops inside it.
#include "parcc/Driver/Translate.h"
#include "BodyChoice.h"
#include "Cold.h"
#include "Flags.h"
#include "OwnMpi.h"
#include "Scopes.h"
#include "UniqueName.h"
#include "Versions.h"
#include "parcc/Frontend/Frontend.h"
#include "parcc/Target/Target.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include <map>

namespace parcc {
namespace {

/// The cost of scheduling grows fast with the size of a region.
constexpr std::size_t mostMergedLoops = 6;

/// What tells apart two compilations whose nests are the same: the file, and the macros.
std::string originOf(const std::string &path, const std::vector<std::string> &flags,
                     const Settings &settings) {
  std::string origin = settings.mapped(path);
  for (const driver::Flag &flag : driver::groupFlags(flags))
    if (flag.option == "-D" || flag.option == "-U")
      origin += flag.name();
  return withMappedPaths(origin, settings);
}

/// A dependence need not keep a loop out of a nest, as a time loop's does not. What has is first.
void putFirst(Refusal ofNest, std::optional<Refusal> &obstacle) {
  if (!obstacle || !llvm::is_contained({Reason::Site, Reason::Limit, Reason::Unprofitable,
                                        Reason::Target, Reason::Uncheckable, Reason::ControlFlow},
                                       ofNest.reason))
    return;
  ofNest.add(*obstacle);
  obstacle = ofNest;
}

/// A nest that runs a loop of another function.
struct Caller {
  std::string nest;
  std::size_t loops = 0;
  std::optional<LoopVerdict> verdict;
};

class Search {
public:
  Search(const SourceFile &file, std::string origin, const Settings &settings, const Tracer &trace,
         Watchdog &watchdog, const effects::Findings *whole)
      : file(file), origin(std::move(origin)), settings(settings), watchdog(watchdog),
        rewriter(file, this->origin, settings, trace, watchdog),
        keeper(file, this->origin, settings, watchdog, whole),
        choice(file, settings, watchdog, keeper), isJudged(file.loops().size()) {
    for (const auto &[id, loop] : llvm::enumerate(file.loops()))
      result.remarks.loops.push_back(
          {loop.place, loop.function, {.loop = static_cast<LoopId>(id)}, {}, {}, loop.lastLine});
  }

  Translation run() {
    if (settings.chosenLoops)
      cold = findOtherCandidates(file, *settings.chosenLoops);
    else if (settings.workload)
      cold = findColdCandidates(file, *settings.workload, result.remarks.warnings);
    for (const Run &run : file.runs()) {
      search(run);
      noteFewTrips(run);
    }
    for (ir::KeptBody &kept : result.keptNests)
      hideNestsFrom(kept);
    if (!targetOf(settings.target).runsOnHost() && !settings.chosenLoops)
      addScopes(file, placed, origin, settings, watchdog, result);
    result.doubts = keeper.doubts;
    result.isCxx = file.isCxx();
    result.isModuleUnit = file.isModuleUnit();
    result.predefinedMacros = file.predefinedMacros();
    result.headers = file.headers();
    result.remarks.errors = file.pragmaErrors();
    for (const auto &[loop, remark] : llvm::zip(file.loops(), result.remarks.loops))
      finish(loop, remark);
    std::ranges::sort(result.remarks.loops, {}, [](const LoopRemark &loop) {
      return std::tie(loop.place, loop.judged.loop);
    });
    std::ranges::sort(result.replacements, {}, [](const Replacement &each) {
      return std::tuple(each.site.file, each.site.begin, SIZE_MAX - each.site.end,
                        each.program.nestVariable);
    });
    return std::move(result);
  }

private:
  const SourceFile &file;
  std::string origin;
  const Settings &settings;
  Watchdog &watchdog;
  Rewriter rewriter;
  Keeper keeper;
  BodyChoice choice;
  Translation result;
  std::set<const Candidate *> cold;
  std::vector<bool> isJudged;
  std::vector<PlacedNest> placed;
  /// For each loop, the largest nest that inlines it: that one runs in place of the others.
  std::map<LoopId, Caller> callers;

  void noteFewTrips(const Run &run) {
    for (const Candidate &candidate : run) {
      if (candidate.loop)
        result.remarks.loops[*candidate.loop].hasFewTrips =
            file.constantSpanOf(candidate).value_or(fewTrips) < fewTrips;
      for (const Run &inner : candidate.inner)
        noteFewTrips(inner);
    }
  }

  /// The loop's own text runs the other steps, with the nests in it.
  void acceptQuietSteps(const Candidate &candidate, Rewriting &steps, const Rewriting &whole,
                        unsigned keptAround) {
    keepVerdicts(candidate, whole);
    for (const Run &inner : candidate.inner)
      search(inner, keptAround);
    LoopRemark &remark = result.remarks.loops[candidate.loop.value()];
    remark.nest = steps.remark.id;
    remark.leftSerial.reset();
    steps.remark.transforms.insert(steps.remark.transforms.begin(),
                                   applied::QuietSteps{steps.extraction.value().skippedLines});
    result.replacements.push_back(std::move(*steps.replacement));
    result.remarks.nests.push_back(std::move(steps.remark));
  }

  /// The instantiations of a template share their text, in which two ranges must not cross.
  bool crossesAnother(const ir::Site &site) const {
    return llvm::any_of(result.replacements, [&](const Replacement &other) {
      const auto crosses = [](const ir::Site &a, const ir::Site &b) {
        return a.begin < b.begin && b.begin < a.end && a.end < b.end;
      };
      return other.site.file == site.file &&
             (crosses(site, other.site) || crosses(other.site, site));
    });
  }

  /// A nest's model leaves out the loops that it unrolls or takes as one statement.
  void judgeRest(const Candidate &candidate) {
    if (candidate.loop && !isJudged[*candidate.loop]) {
      const SourceLoop &source = file.loops()[*candidate.loop];
      if (settings.wantsVerdicts || source.required || source.vouchedFor)
        keepVerdicts(candidate, rewriter.attempt(candidate, candidate, Tracer({}, llvm::nulls())));
      isJudged[*candidate.loop] = true;
    }
    for (const Run &run : candidate.inner)
      for (const Candidate &inner : run)
        judgeRest(inner);
  }

  void accept(llvm::ArrayRef<Candidate> candidates, Rewriting &attempt) {
    std::set<LoopId> own;
    collectLoops(candidates, own);
    for (const LoopId loop : own) {
      LoopRemark &remark = result.remarks.loops[loop];
      remark.nest = attempt.remark.id;
      remark.leftSerial.reset();
    }
    for (const LoopId loop : attempt.loops) {
      const auto found = std::ranges::find(attempt.verdicts, loop, &LoopVerdict::loop);
      const auto verdict = found == attempt.verdicts.end() ? std::nullopt : std::optional(*found);
      if (own.contains(loop) && verdict) {
        result.remarks.loops[loop].judged = *verdict;
        isJudged[loop] = true;
      } else if (!own.contains(loop) && callers[loop].loops < attempt.loops.size()) {
        callers[loop] = {attempt.remark.id, attempt.loops.size(), verdict};
      }
    }
    for (const Candidate &candidate : candidates)
      judgeRest(candidate);
    const ir::Site &site = attempt.replacement->site;
    placed.push_back(
        {&candidates.front(), &candidates.back(),
         attempt.remark.runsElsewhere ? PlacedNest::Kind::Elsewhere : PlacedNest::Kind::OnThreads,
         site.begin, site.end});
    if (const Watchdog::Try watched(watchdog); !watched.refusal())
      llvm::append_range(result.replacements, makeVersions(attempt.extraction.value(), settings,
                                                           *attempt.replacement, attempt.remark));
    result.replacements.push_back(std::move(*attempt.replacement));
    if (attempt.onThreads)
      result.replacements.push_back(std::move(*attempt.onThreads));
    if (attempt.shape.isSearch && settings.keepsBodies && candidates.front().loop)
      if (const Refusable<KeptNest> &onThreads = keeper.keep(candidates.front()))
        result.keptNests.push_back(onThreads->body);
    result.remarks.nests.push_back(std::move(attempt.remark));
  }

  void keepVerdicts(const Candidate &candidate, const Rewriting &attempt) {
    std::set<LoopId> own;
    collectLoops(candidate, own);
    // An inner loop is judged best with the bounds of the loops around it.
    for (const LoopVerdict &verdict : attempt.verdicts)
      if (own.contains(verdict.loop) &&
          (!isJudged[verdict.loop] ||
           result.remarks.loops[verdict.loop].judged.verdict == Verdict::Unsupported)) {
        result.remarks.loops[verdict.loop].judged = verdict;
        isJudged[verdict.loop] = true;
      }
    if (!candidate.loop || attempt.replacement)
      return;
    LoopRemark &remark = result.remarks.loops[*candidate.loop];
    if (!isJudged[*candidate.loop] || attempt.replacement.refusal().reason == Reason::InternalError)
      remark.judged = {.loop = *candidate.loop, .obstacle = attempt.replacement.refusal()};
    else if (remark.judged.verdict == Verdict::Parallel && !remark.nest)
      remark.leftSerial = attempt.replacement.refusal();
    else if (remark.judged.verdict == Verdict::Carried)
      putFirst(attempt.replacement.refusal(), remark.judged.obstacle);
    isJudged[*candidate.loop] = true;
  }

  bool acceptTogether(llvm::ArrayRef<Candidate> candidates) {
    if (candidates.size() < 2 || candidates.size() > mostMergedLoops ||
        llvm::any_of(candidates, [&](const Candidate &each) {
          return cold.contains(&each) || choice.canKeep(each, hugeBody) ||
                 rewriter.quietStepsOf(each);
        }))
      return false;
    Rewriting merged = rewriter.attemptWithoutLoss(candidates.front(), candidates.back());
    if (!merged.replacement || crossesAnother(merged.replacement->site) ||
        llvm::any_of(candidates,
                     [&](const Candidate &each) { return choice.isBetterIfKept(each, merged); }))
      return false;
    accept(candidates, merged);
    return true;
  }

  /// Returns whether the loop can run with its body kept, and has then been dealt with. If not,
  /// `alone` may get a better reason.
  bool keep(const Candidate &candidate, Rewriting &alone, unsigned keptAround) {
    // A loop within a kept one runs only if that has too few trips. One such level is enough.
    if (!settings.keepsBodies || !candidate.loop || keptAround > 1 ||
        !(BodyChoice::isBeyondRewriting(candidate, alone,
                                        file.loops()[*candidate.loop].vouchedFor) ||
          choice.isParallelOnlyIfKept(candidate, alone)))
      return false;
    Refusable<KeptNest> nest = keeper.keep(candidate);
    if (!nest || crossesAnother(nest->body.site)) {
      if (!nest && !alone.replacement && alone.verdicts.empty() &&
          explainsBetter(nest.refusal(), alone.replacement.refusal()))
        alone.replacement = nest.refusal();
      return false;
    }
    if (!alone.replacement)
      nest->remark.transforms.emplace_back(
          applied::NotRewritten{alone.replacement.refusal().message});
    const std::size_t nestsBefore = result.remarks.nests.size();
    keepVerdicts(candidate, alone);
    if (choice.isAxisOfGrid(candidate, nest->body))
      judgeRest(candidate);
    else
      for (const Run &inner : candidate.inner)
        search(inner, keptAround + 1);
    ir::KeptBody &body = nest->body;
    body.holdsNests = result.remarks.nests.size() > nestsBefore ||
                      llvm::any_of(body.calledLoops, [&](LoopId loop) {
                        return !isJudged[loop] || result.remarks.loops[loop].nest;
                      });
    LoopVerdict &judged = result.remarks.loops[*candidate.loop].judged;
    if (nest->verdict.verdict == Verdict::Carried)
      nest->verdict.dependences = judged.dependences;
    judged = nest->verdict;
    isJudged[*candidate.loop] = true;
    if (const SourceLoop &source = file.loops()[*candidate.loop];
        body.holdsNests && body.counting.span.value_or(fewTrips) < fewTrips && !source.required &&
        !source.vouchedFor) {
      result.remarks.loops[*candidate.loop].leftSerial =
          Refusal{Reason::Unprofitable, source.place,
                  "it has few trips, and the loops in it use the threads better"};
      return true;
    }
    std::set<LoopId> own;
    collectLoops(candidate, own);
    for (const LoopId loop : own)
      if (LoopRemark &remark = result.remarks.loops[loop]; !remark.nest) {
        remark.nest = nest->remark.id;
        remark.leftSerial.reset();
      }
    placed.push_back(
        {&candidate, &candidate, PlacedNest::Kind::Kept, body.site.begin, body.site.end});
    result.keptNests.push_back(std::move(nest->body));
    result.remarks.nests.push_back(std::move(nest->remark));
    return true;
  }

  void leaveCold(const Candidate &candidate, unsigned keptAround) {
    if (candidate.loop && !isJudged[*candidate.loop])
      keepVerdicts(
          candidate,
          {{},
           Refusal{Reason::Unprofitable, {}, "the profile shows that threads gain little on it"}});
    for (const Run &inner : candidate.inner)
      search(inner, keptAround);
  }

  static Rewriting tooLong() {
    return {{}, Refusal{Reason::Limit, {}, "a body of this length gains little from it"}};
  }

  void search(const Run &run, unsigned keptAround = 0) {
    if (acceptTogether(run))
      return;
    // Those that succeed alone get one more chance with their neighbours.
    std::vector<Rewriting> waiting;
    const auto flush = [&](std::size_t end) {
      const auto adjacent = llvm::ArrayRef(run).slice(end - waiting.size(), waiting.size());
      if (adjacent.size() == run.size() || !acceptTogether(adjacent))
        for (auto [candidate, alone] : llvm::zip(adjacent, waiting))
          accept(candidate, alone);
      waiting.clear();
    };
    for (const auto &[index, candidate] : llvm::enumerate(run)) {
      if (cold.contains(&candidate)) {
        flush(index);
        leaveCold(candidate, keptAround);
        continue;
      }
      const bool isHuge = keptAround <= 1 && choice.canKeep(candidate, hugeBody);
      Rewriting alone = isHuge ? tooLong() : rewriter.attemptWithoutLoss(candidate, candidate);
      if (!isHuge && !alone.shape.tilesTime && rewriter.quietStepsOf(candidate)) {
        flush(index);
        acceptQuietSteps(candidate, rewriter.quietStepsOf(candidate).value(), alone, keptAround);
        continue;
      }
      if (keptAround == 0 && choice.gainsLittleFromRewriting(candidate, alone))
        alone = tooLong();
      else if (keptAround == 0 && choice.isBetterIfKept(candidate, alone))
        alone = {{},
                 Refusal{Reason::Limit,
                         {},
                         "its iterations are known to be apart only as they are written"}};
      if (alone.replacement &&
          !(settings.keepsBodies && (BodyChoice::isBeyondRewriting(candidate, alone, false) ||
                                     choice.isParallelOnlyIfKept(candidate, alone)))) {
        waiting.push_back(std::move(alone));
        continue;
      }
      flush(index);
      if (keep(candidate, alone, keptAround))
        continue;
      if (alone.replacement) {
        waiting.push_back(std::move(alone));
        continue;
      }
      keepVerdicts(candidate, alone);
      for (const Run &inner : candidate.inner)
        search(inner, keptAround);
    }
    flush(run.size());
  }

  /// Keeps the nests that would not use a loop's stand-ins from running in its chunks.
  void hideNestsFrom(ir::KeptBody &kept) {
    const auto visit = [&](ir::Site &site, const std::string &id) {
      const auto holds = [&](ir::Span span) {
        return span.begin <= site.begin && site.begin < span.end;
      };
      const auto [first, last] = kept.blindCallees.equal_range(site.file);
      const bool isInCallee =
          std::any_of(first, last, [&](const auto &each) { return holds(each.second); });
      if (const char *condition = "!parcc_has_work_arrays()";
          isInCallee && !llvm::is_contained(site.conditions, condition))
        site.conditions.emplace_back(condition);
      if (isInCallee || (kept.goesWithoutNests && site.file == kept.site.file && holds(kept.body)))
        kept.skipsRegrouping |= llvm::any_of(result.remarks.nests, [&](const NestRemark &nest) {
          return nest.id == id && !nest.regrouped.empty();
        });
    };
    for (Replacement &replacement : result.replacements)
      visit(replacement.site, replacement.program.id);
    for (ir::KeptBody &other : result.keptNests)
      visit(other.site, other.id);
  }

  void finish(const SourceLoop &loop, LoopRemark &remark) {
    // Where a nest has inlined a function, the function's own nest runs only as a fallback.
    if (const Caller &caller = callers[remark.judged.loop]; !caller.nest.empty()) {
      const bool isParallelThere = caller.verdict && caller.verdict->verdict == Verdict::Parallel;
      if (isParallelThere || !caller.verdict || !remark.nest ||
          remark.judged.verdict != Verdict::Parallel) {
        remark.nest = caller.nest;
        remark.leftSerial.reset();
      }
      if (isParallelThere)
        remark.judged = *caller.verdict;
    }
    LoopVerdict &judged = remark.judged;
    if (judged.verdict == Verdict::Unsupported && !judged.obstacle &&
        (settings.wantsVerdicts || !remark.nest))
      judged.obstacle = Refusal{Reason::ControlFlow, loop.place,
                                "it is not a counted loop of the nest that runs it"};
    const std::optional<Refusal> &why = judged.obstacle ? judged.obstacle : remark.leftSerial;
    const std::string because = why ? ": " + why->message : "";
    const bool isCarried =
        judged.verdict == Verdict::Carried || (why && why->reason == Reason::Dependence);
    if (loop.required && !remark.nest) {
      const bool isExcused = isCarried && rewriter.isKeptInOrder(judged.loop);
      (isExcused ? result.remarks.warnings : result.remarks.errors)
          .push_back(
              {loop.place, "'#pragma parcc require', but the loop is left serial" + because});
    } else if (loop.vouchedFor && isCarried && !rewriter.isKeptInOrder(judged.loop)) {
      result.remarks.errors.push_back(
          {loop.place, "'#pragma parcc independent', but the loop carries a dependence" + because});
    }
  }
};

} // namespace

Translation translate(const SourceFile &file, const std::string &path,
                      const std::vector<std::string> &flags, const Settings &settings,
                      const Tracer &trace, Watchdog &watchdog, const effects::Findings *whole) {
  Settings own = settings;
  for (const driver::Flag &flag : driver::groupFlags(flags))
    if (flag.option == "-ffile-prefix-map=" || flag.option == "-fmacro-prefix-map=")
      own.prefixMaps.emplace_back(llvm::StringRef(flag.value).split('='));
  Translation translation =
      Search(file, originOf(path, flags, own), own, trace, watchdog, whole).run();
  if (settings.target == TargetKind::Mpi && startsMpi(file.bitcode()))
    translation.remarks.errors.push_back(
        {{path, 1, 1},
         "this program starts MPI itself, so --target=mpi cannot run it; with --target=threads "
         "each of its ranks runs its loops on threads"});
  return translation;
}

llvm::Expected<std::string> bitcodeOf(const std::string &path, const std::string &text,
                                      const std::vector<std::string> &flags) {
  llvm::Expected<SourceFile> file = SourceFile::parse(path, text, flags);
  if (!file)
    return file.takeError();
  if (file->bitcode().empty())
    return llvm::createStringError("error: Clang cannot generate code for '" + path + "'");
  return file->bitcode().str();
}

bool compiles(const std::string &path, const std::string &text,
              const std::vector<std::string> &flags) {
  return SourceFile::compiles(path, text, flags);
}

bool compilesAsCxx(const std::string &path, const std::string &text,
                   const std::vector<std::string> &flags) {
  std::vector<std::string> asCxx;
  llvm::copy_if(flags, std::back_inserter(asCxx),
                [](const std::string &flag) { return !flag.starts_with("-std="); });
  asCxx.insert(asCxx.end(), {"-x", "c++", "-std=c++17", "-Werror=vla-cxx-extension"});
  return compiles(path, text, asCxx);
}

} // namespace parcc
