#include "Rewriter.h"
#include "UniqueName.h"
#include "parcc/IR/Print.h"
#include "parcc/IR/Walk.h"
#include "parcc/Target/Target.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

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

/// Spares the site the sizes of allocations that no generated code reads, or all if there is none.
void dropAllocations(Extraction &extraction, ir::Function *entry = nullptr) {
  const ir::VarSet used = entry ? ir::readVars(entry->body) : ir::VarSet();
  std::vector<ir::Input> &inputs = extraction.region.inputs;
  std::erase_if(extraction.region.allocations, [&](const ir::Extent &allocation) {
    if (used.contains(allocation.bytes.var()))
      return false;
    const auto index =
        std::ranges::find(inputs, allocation.bytes.var(), &ir::Input::var) - inputs.begin();
    inputs.erase(inputs.begin() + index);
    if (extraction.site)
      extraction.site->arguments.erase(extraction.site->arguments.begin() + index);
    if (entry)
      entry->parameters.erase(entry->parameters.begin() + index);
    return true;
  });
}

std::string nameOf(const ir::Region &region, std::string origin, const Settings &settings) {
  llvm::raw_string_ostream out(origin);
  ir::print(out, region);
  return uniqueName(region.name, withMappedPaths(origin, settings));
}

} // namespace

void collectLoops(llvm::ArrayRef<Candidate> candidates, std::set<LoopId> &loops) {
  for (const Candidate &candidate : candidates) {
    if (candidate.loop)
      loops.insert(*candidate.loop);
    for (const Run &run : candidate.inner)
      collectLoops(run, loops);
  }
}

Rewriting Rewriter::attempt(const Candidate &first, const Candidate &last,
                            const Tracer &trace) const {
  return attempt([&] { return file.extract(first, last); }, trace);
}

Rewriting Rewriter::attempt(llvm::function_ref<Refusable<Extraction>()> extract,
                            const Tracer &trace) const {
  const Watchdog::Try watched(watchdog);
  if (const std::optional<Refusal> refusal = watched.refusal())
    return {{}, *refusal};
  try {
    Refusable<Extraction> extraction = extract();
    if (!extraction)
      return {{}, extraction.refusal()};
    if (targetOf(settings.target).runsOnHost())
      dropAllocations(*extraction);
    extraction->region.name = nameOf(extraction->region, origin, settings);
    extraction->region.id = settings.mapped(extraction->region.id);
    const bool isRequired = llvm::any_of(loopsIn(extraction->region),
                                         [&](LoopId loop) { return file.loops()[loop].required; });
    Outcome outcome = parallelize(extraction->region, settings, trace, isRequired);
    outcome.verdicts = worstOfEach(outcome.verdicts);
    if (!outcome.nest)
      return {std::move(outcome.verdicts), outcome.nest.refusal()};
    if (!extraction->site)
      return {std::move(outcome.verdicts), extraction->site.refusal()};
    const ir::Site wholeSite = *extraction->site;
    dropAllocations(*extraction, &outcome.nest->program.functions.back());
    std::set<LoopId> unknownLoops;
    collectUnknownLoops(extraction->region.body, outcome.verdicts, unknownLoops);
    return {std::move(outcome.verdicts),
            Replacement{*extraction->site, std::move(outcome.nest->program)},
            std::move(outcome.nest->remark),
            loopsIn(extraction->region),
            unknownLoops,
            *extraction,
            outcome.shape,
            outcome.onThreads ? std::optional(Replacement{wholeSite, std::move(*outcome.onThreads)})
                              : std::nullopt};
  } catch (const InternalError &error) {
    return {{}, Refusal{Reason::InternalError, {}, error.what()}};
  }
}

std::optional<Rewriting> &Rewriter::quietStepsOf(const Candidate &candidate) {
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

Rewriting Rewriter::attemptWithoutLoss(const Candidate &first, const Candidate &last) const {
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

void Rewriter::listCandidates(const std::vector<Run> &runs) {
  for (const Run &run : runs)
    for (const Candidate &candidate : run) {
      if (candidate.loop)
        candidateOf[*candidate.loop] = &candidate;
      listCandidates(candidate.inner);
    }
}

bool Rewriter::isKeptInOrder(LoopId loop) const {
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

} // namespace parcc
