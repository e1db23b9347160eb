// The search for nests: adjacent loops together, then each alone, then the loops inside it.
#include "parcc/Driver/Translate.h"
#include "Cold.h"
#include "Flags.h"
#include "Keeper.h"
#include "Survey.h"
#include "UniqueName.h"
#include "Versions.h"
#include "parcc/Driver/Pipeline.h"
#include "parcc/Frontend/Frontend.h"
#include "parcc/IR/Print.h"
#include "parcc/IR/Walk.h"
#include "parcc/Target/Target.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include <map>

namespace parcc {
namespace {

/// The cost of scheduling grows fast with the size of a region.
constexpr std::size_t mostMergedLoops = 6;

/// A loop with fewer, as one over the sizes of a problem, seldom has even iterations.
constexpr std::int64_t fewTrips = 10;

/// In statements, with those of callees. A body of the first size is kept if rewriting would only
/// share its iterations. One of the second is kept without a try at rewriting it.
constexpr std::size_t longBody = 48, hugeBody = 240;

/// What one try at adjacent candidates gave.
struct Rewriting {
  std::vector<LoopVerdict> verdicts;
  Refusable<Replacement> replacement;
  NestRemark remark = {};
  std::set<LoopId> loops = {};        ///< with those of inlined functions
  std::set<LoopId> unknownLoops = {}; ///< not understood, and in no parallel loop
  std::optional<Extraction> extraction = {};
  PlanShape shape = {};
};

std::set<LoopId> loopsIn(const ir::Region &region) {
  std::set<LoopId> loops;
  ir::forEachStmt(region.body, [&](const ir::Stmt &stmt) {
    if (const auto *loop = stmt.as<ir::Loop>(); loop && loop->source.id)
      loops.insert(*loop->source.id);
  });
  return loops;
}

void collectUnknownLoops(const ir::Block &block, const std::vector<LoopVerdict> &verdicts,
                         std::set<LoopId> &loops) {
  for (const ir::Stmt &stmt : block) {
    if (const auto *loop = stmt.as<ir::Loop>(); loop && loop->source.id) {
      const auto found = std::ranges::find(verdicts, *loop->source.id, &LoopVerdict::loop);
      if (found == verdicts.end() || found->verdict == Verdict::Unsupported)
        loops.insert(*loop->source.id);
      else if (found->verdict == Verdict::Parallel)
        continue;
    }
    for (const ir::Block *inner : ir::blocksOf(stmt))
      collectUnknownLoops(*inner, verdicts, loops);
  }
}

/// A loop that is inlined or unrolled more than once has several verdicts.
std::vector<LoopVerdict> worstOfEach(const std::vector<LoopVerdict> &verdicts) {
  std::vector<LoopVerdict> worst;
  for (const LoopVerdict &verdict : verdicts) {
    const auto known = std::ranges::find(worst, verdict.loop, &LoopVerdict::loop);
    if (known == worst.end())
      worst.push_back(verdict);
    else if (known->verdict == Verdict::Parallel && verdict.verdict != Verdict::Parallel)
      *known = verdict;
  }
  return worst;
}

/// Only a rewritten body tells the compiler that they are apart, which it needs for vectors.
bool hasManyPointers(const ir::KeptBody &kept) {
  constexpr std::ptrdiff_t many = 3;
  return llvm::count_if(kept.variables, [](const ir::KeptVariable &variable) {
           return variable.kind == ir::KeptVariable::Kind::Scalar;
         }) >= many;
}

/// Whether it has a way to run apart what is one variable or array to the rewriter.
bool hasOwnRemedy(const ir::KeptBody &kept) {
  using effects::Role;
  return !kept.forall.workArrays.empty() ||
         llvm::any_of(kept.variables, [](const ir::KeptVariable &variable) {
           return variable.role > Role::Private ||
                  (variable.role == Role::Private &&
                   variable.kind >= ir::KeptVariable::Kind::Record);
         });
}

/// What tells apart two compilations whose nests are the same: the file, and the macros.
std::string originOf(const std::string &path, const std::vector<std::string> &flags) {
  std::string origin = path;
  for (const driver::Flag &flag : driver::groupFlags(flags))
    if (flag.option == "-D" || flag.option == "-U")
      origin += flag.name();
  return origin;
}

std::string nameOf(const ir::Region &region, std::string origin) {
  llvm::raw_string_ostream out(origin);
  ir::print(out, region);
  return uniqueName(region.name, origin);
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
      : file(file), origin(std::move(origin)), settings(settings), trace(trace), watchdog(watchdog),
        keeper(file, this->origin, settings, watchdog, whole), isJudged(file.loops().size()) {
    for (const auto &[id, loop] : llvm::enumerate(file.loops()))
      result.remarks.loops.push_back(
          {loop.place, loop.function, {.loop = static_cast<LoopId>(id)}, {}, {}});
  }

  Translation run() {
    listCandidates(file.runs());
    if (settings.workload)
      cold = findColdCandidates(file, *settings.workload, result.remarks.warnings);
    for (const Run &run : file.runs())
      search(run);
    for (ir::KeptBody &kept : result.keptNests)
      hideNestsFrom(kept);
    result.doubts = keeper.doubts;
    result.isCxx = file.isCxx();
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
  const Tracer &trace;
  Watchdog &watchdog;
  Keeper keeper;
  Translation result;
  std::set<const Candidate *> cold;
  std::vector<bool> isJudged;
  std::map<LoopId, const Candidate *> candidateOf;
  /// For each loop, the largest nest that inlines it: that one runs in place of the others.
  std::map<LoopId, Caller> callers;

  std::map<const Candidate *, Survey> surveys;
  std::map<const Candidate *, std::optional<Rewriting>> quietSteps;

  /// 0 if the rewriter cannot read it.
  std::size_t statementsIn(const Candidate &candidate) {
    const auto [survey, isNew] = surveys.try_emplace(&candidate);
    if (const Watchdog::Try watched(watchdog); isNew && !watched.refusal())
      try {
        if (const Refusable<Extraction> extraction = file.extract(candidate, candidate))
          survey->second = surveyOf(extraction->region);
      } catch (const InternalError &) {
        return 0; // The attempt at rewriting it reports this.
      }
    return survey->second.statements;
  }

  /// A GPU needs a rewritten body, whatever its size.
  bool canKeep(const Candidate &candidate, std::size_t leastStatements) {
    return settings.keepsBodies && targetOf(settings.target).runsOnHost() && candidate.loop &&
           !file.loops()[*candidate.loop].vouchedFor &&
           statementsIn(candidate) >= leastStatements && keeper.keep(candidate) &&
           !keeper.keep(candidate)->body.forall.slice;
  }

  /// Whether the plan is held back by a doubt that a kept body does not have.
  bool isBetterIfKept(const Candidate &candidate, const Rewriting &attempt) {
    const auto own = std::ranges::find(attempt.verdicts, candidate.loop, &LoopVerdict::loop);
    if (own == attempt.verdicts.end() || own->verdict != Verdict::Parallel)
      return false;
    const bool isStepped = llvm::is_contained(attempt.shape.steppedLoops, own->loop);
    if (!(isStepped || (attempt.shape.testsEachRead && attempt.remark.regrouped.empty())) ||
        !canKeep(candidate, 0))
      return false;
    const ir::KeptBody &kept = keeper.keep(candidate)->body;
    return kept.counting.span.value_or(fewTrips) >= fewTrips && !kept.goesWithoutNests &&
           (isStepped || kept.forall.checks.empty());
  }

  /// Whether the kept loop steps through the planes of a declared array. It then has the trips for
  /// all threads, and the loops over one plane need no nests of their own.
  bool isAxisOfGrid(const Candidate &candidate, const ir::KeptBody &kept) {
    std::set<LoopId> inside;
    collectLoops(candidate, inside);
    const auto hasPragma = [&](LoopId loop) {
      return file.loops()[loop].required || file.loops()[loop].vouchedFor;
    };
    return !kept.forall.slice && kept.counting.span.value_or(fewTrips) >= fewTrips &&
           statementsIn(candidate) >= longBody && surveys.at(&candidate).stepsThroughPlanes &&
           llvm::none_of(inside, hasPragma);
  }

  bool gainsLittleFromRewriting(const Candidate &candidate, const Rewriting &alone) {
    return alone.replacement && alone.shape.onlyShares && alone.remark.regrouped.empty() &&
           alone.remark.transforms.empty() && canKeep(candidate, longBody) &&
           !hasManyPointers(keeper.keep(candidate)->body) &&
           keeper.keep(candidate)->remark.checks.size() <= alone.remark.checks.size();
  }

  Rewriting attempt(const Candidate &first, const Candidate &last, const Tracer &trace) const {
    return attempt([&] { return file.extract(first, last); }, trace);
  }

  Rewriting attempt(llvm::function_ref<Refusable<Extraction>()> extract,
                    const Tracer &trace) const {
    const Watchdog::Try watched(watchdog);
    if (const std::optional<Refusal> refusal = watched.refusal())
      return {{}, *refusal};
    try {
      Refusable<Extraction> extraction = extract();
      if (!extraction)
        return {{}, extraction.refusal()};
      extraction->region.name = nameOf(extraction->region, origin);
      const bool isRequired = llvm::any_of(
          loopsIn(extraction->region), [&](LoopId loop) { return file.loops()[loop].required; });
      Outcome outcome = parallelize(extraction->region, settings, trace, isRequired);
      outcome.verdicts = worstOfEach(outcome.verdicts);
      if (!outcome.nest)
        return {std::move(outcome.verdicts), outcome.nest.refusal()};
      if (!extraction->site)
        return {std::move(outcome.verdicts), extraction->site.refusal()};
      std::set<LoopId> unknownLoops;
      collectUnknownLoops(extraction->region.body, outcome.verdicts, unknownLoops);
      return {std::move(outcome.verdicts),
              Replacement{*extraction->site, std::move(outcome.nest->program)},
              std::move(outcome.nest->remark),
              loopsIn(extraction->region),
              unknownLoops,
              *extraction,
              outcome.shape};
    } catch (const InternalError &error) {
      return {{}, Refusal{Reason::InternalError, {}, error.what()}};
    }
  }

  /// The steps between a time loop's rare tests, if they run in tiles.
  std::optional<Rewriting> &quietStepsOf(const Candidate &candidate) {
    const auto [known, isNew] = quietSteps.try_emplace(&candidate);
    if (!isNew || !candidate.loop || !targetOf(settings.target).runsOnHost())
      return known->second;
    Rewriting steps = attempt(
        [&]() -> Refusable<Extraction> {
          if (std::optional<Extraction> extraction = file.extractQuietSteps(candidate))
            return std::move(*extraction);
          return Refusal{Reason::ControlFlow, {}, "it has no rare test"};
        },
        trace);
    if (steps.replacement && steps.shape.tilesTime && steps.unknownLoops.empty())
      known->second = std::move(steps);
    return known->second;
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

  /// As `attempt`, but it refuses a nest that would run serially what is parallel on its own.
  Rewriting attemptWithoutLoss(const Candidate &first, const Candidate &last) const {
    Rewriting whole = attempt(first, last, trace);
    for (const LoopId loop : whole.unknownLoops) {
      const Candidate &inner = *candidateOf.at(loop);
      if (&inner == &first && &inner == &last)
        continue;
      const Rewriting alone = attempt(inner, inner, Tracer({}, llvm::nulls()));
      const auto found = std::ranges::find(alone.verdicts, loop, &LoopVerdict::loop);
      if (alone.replacement && found != alone.verdicts.end() && found->verdict == Verdict::Parallel)
        return {whole.verdicts, Refusal{Reason::Unprofitable, file.loops()[loop].place,
                                        "a loop in it is parallel only as a nest of its own"}};
    }
    return whole;
  }

  void listCandidates(const std::vector<Run> &runs) {
    for (const Run &run : runs)
      for (const Candidate &candidate : run) {
        if (candidate.loop)
          candidateOf[*candidate.loop] = &candidate;
        listCandidates(candidate.inner);
      }
  }

  static void collectLoops(llvm::ArrayRef<Candidate> candidates, std::set<LoopId> &loops) {
    for (const Candidate &candidate : candidates) {
      if (candidate.loop)
        loops.insert(*candidate.loop);
      for (const Run &run : candidate.inner)
        collectLoops(run, loops);
    }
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
        keepVerdicts(candidate, attempt(candidate, candidate, Tracer({}, llvm::nulls())));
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
    if (const Watchdog::Try watched(watchdog); !watched.refusal())
      llvm::append_range(result.replacements, makeVersions(attempt.extraction.value(), settings,
                                                           *attempt.replacement, attempt.remark));
    result.replacements.push_back(std::move(*attempt.replacement));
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
    isJudged[*candidate.loop] = true;
  }

  bool acceptTogether(llvm::ArrayRef<Candidate> candidates) {
    if (candidates.size() < 2 || candidates.size() > mostMergedLoops ||
        llvm::any_of(candidates, [&](const Candidate &each) {
          return cold.contains(&each) || canKeep(each, hugeBody) || quietStepsOf(each);
        }))
      return false;
    Rewriting merged = attemptWithoutLoss(candidates.front(), candidates.back());
    if (!merged.replacement || crossesAnother(merged.replacement->site) ||
        llvm::any_of(candidates,
                     [&](const Candidate &each) { return isBetterIfKept(each, merged); }))
      return false;
    accept(candidates, merged);
    return true;
  }

  /// Whether the rewriter has failed on the loop for want of understanding, and not for a reason
  /// that holds for a kept body too.
  static bool isBeyondRewriting(const Candidate &candidate, const Rewriting &alone,
                                bool isVouchedFor) {
    const auto own = std::ranges::find(alone.verdicts, candidate.loop, &LoopVerdict::loop);
    // The pragma does not stand in for what the model shows, such as a store to one bit of a word.
    if (isVouchedFor && own != alone.verdicts.end() && !own->dependences.empty() &&
        own->verdict != Verdict::Parallel)
      return false;
    if (own != alone.verdicts.end() && own->obstacle && own->obstacle->reason == Reason::Dependence)
      return !isVouchedFor && !alone.replacement && own->dependences.empty();
    if (alone.replacement)
      return own != alone.verdicts.end() && own->verdict == Verdict::Unsupported;
    return !llvm::is_contained({Reason::Disabled, Reason::Unprofitable},
                               alone.replacement.refusal().reason) ||
           (own != alone.verdicts.end() && own->verdict == Verdict::Unsupported);
  }

  /// Whether a kept body has a way around the dependence that the rewriter has found, and one that
  /// is better than the rewriter's nest, if there is one.
  bool isParallelOnlyIfKept(const Candidate &candidate, const Rewriting &alone) {
    const auto own = std::ranges::find(alone.verdicts, candidate.loop, &LoopVerdict::loop);
    if (own == alone.verdicts.end() || own->verdict != Verdict::Carried ||
        file.loops()[own->loop].vouchedFor ||
        (alone.replacement && !targetOf(settings.target).runsOnHost()))
      return false;
    const Refusable<KeptNest> &nest = keeper.keep(candidate);
    if (!nest)
      return false;
    const effects::Forall &forall = nest->body.forall;
    const bool isShown = own->obstacle && own->obstacle->reason == Reason::Dependence;
    // Neither a check nor an inspection can undo a dependence that the subscripts show.
    if (isShown && !hasOwnRemedy(nest->body) && (forall.slice || !forall.checks.empty()))
      return false;
    if (!alone.replacement)
      return true;
    if (forall.slice)
      return alone.shape.onlyShares;
    if (forall.workArrays.empty())
      return forall.checks.empty() && alone.shape.onlyShares;
    return llvm::none_of(forall.workArrays, std::mem_fn(&effects::WorkArray::isSums));
  }

  /// Returns whether the loop can run with its body kept, and has then been dealt with. If not,
  /// `alone` may get a better reason.
  bool keep(const Candidate &candidate, Rewriting &alone, unsigned keptAround) {
    // A loop within a kept one runs only if that has too few trips. One such level is enough.
    if (!settings.keepsBodies || !candidate.loop || keptAround > 1 ||
        !(isBeyondRewriting(candidate, alone, file.loops()[*candidate.loop].vouchedFor) ||
          isParallelOnlyIfKept(candidate, alone)))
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
    if (isAxisOfGrid(candidate, nest->body))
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
      const bool isHuge = keptAround <= 1 && canKeep(candidate, hugeBody);
      Rewriting alone = isHuge ? tooLong() : attemptWithoutLoss(candidate, candidate);
      if (!isHuge && !alone.shape.tilesTime && quietStepsOf(candidate)) {
        flush(index);
        acceptQuietSteps(candidate, quietStepsOf(candidate).value(), alone, keptAround);
        continue;
      }
      if (keptAround == 0 && gainsLittleFromRewriting(candidate, alone))
        alone = tooLong();
      else if (keptAround == 0 && isBetterIfKept(candidate, alone))
        alone = {{},
                 Refusal{Reason::Limit,
                         {},
                         "its iterations are known to be apart only as they are written"}};
      if (alone.replacement &&
          !(settings.keepsBodies && (isBeyondRewriting(candidate, alone, false) ||
                                     isParallelOnlyIfKept(candidate, alone)))) {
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

  /// Whether only the order that the default --fp keeps is in the loop's way. No pragma is at fault
  /// then.
  bool isKeptInOrder(LoopId loop) const {
    const Watchdog::Try watched(watchdog);
    if (settings.floatMode != FloatMode::Reproducible || watched.refusal())
      return false;
    const Candidate &candidate = *candidateOf.at(loop);
    const Refusable<Extraction> extraction = file.extract(candidate, candidate);
    if (!extraction || !extraction->site)
      return false;
    Settings fast = settings;
    fast.floatMode = FloatMode::Fast;
    const Outcome outcome = parallelize(extraction->region, fast, Tracer({}, llvm::nulls()));
    const auto found = std::ranges::find(outcome.verdicts, loop, &LoopVerdict::loop);
    return outcome.nest && found != outcome.verdicts.end() && found->verdict == Verdict::Parallel;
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
    if (judged.verdict == Verdict::Unsupported && !judged.obstacle)
      judged.obstacle = Refusal{Reason::ControlFlow, loop.place,
                                "it is not a counted loop of the nest that runs it"};
    const std::optional<Refusal> &why = judged.obstacle ? judged.obstacle : remark.leftSerial;
    const std::string because = why ? ": " + why->message : "";
    const bool isCarried =
        judged.verdict == Verdict::Carried || (why && why->reason == Reason::Dependence);
    if (loop.required && !remark.nest) {
      const bool isExcused = isCarried && isKeptInOrder(judged.loop);
      (isExcused ? result.remarks.warnings : result.remarks.errors)
          .push_back(
              {loop.place, "'#pragma parcc require', but the loop is left serial" + because});
    } else if (loop.vouchedFor && isCarried && !isKeptInOrder(judged.loop)) {
      result.remarks.errors.push_back(
          {loop.place, "'#pragma parcc independent', but the loop carries a dependence" + because});
    }
  }
};

} // namespace

Translation translate(const SourceFile &file, const std::string &path,
                      const std::vector<std::string> &flags, const Settings &settings,
                      const Tracer &trace, Watchdog &watchdog, const effects::Findings *whole) {
  return Search(file, originOf(path, flags), settings, trace, watchdog, whole).run();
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
