#include "BodyChoice.h"
#include "parcc/Target/Target.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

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

} // namespace

std::size_t BodyChoice::statementsIn(const Candidate &candidate) {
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

bool BodyChoice::canKeep(const Candidate &candidate, std::size_t leastStatements) {
  return settings.keepsBodies && targetOf(settings.target).runsOnHost() && candidate.loop &&
         !file.loops()[*candidate.loop].vouchedFor && statementsIn(candidate) >= leastStatements &&
         keeper.keep(candidate) && !keeper.keep(candidate)->body.forall.slice;
}

bool BodyChoice::isBetterIfKept(const Candidate &candidate, const Rewriting &attempt) {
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

bool BodyChoice::isAxisOfGrid(const Candidate &candidate, const ir::KeptBody &kept) {
  std::set<LoopId> inside;
  collectLoops(candidate, inside);
  const auto hasPragma = [&](LoopId loop) {
    return file.loops()[loop].required || file.loops()[loop].vouchedFor;
  };
  return !kept.forall.slice && kept.counting.span.value_or(fewTrips) >= fewTrips &&
         statementsIn(candidate) >= longBody && surveys.at(&candidate).stepsThroughPlanes &&
         llvm::none_of(inside, hasPragma);
}

bool BodyChoice::gainsLittleFromRewriting(const Candidate &candidate, const Rewriting &alone) {
  return alone.replacement && alone.shape.onlyShares && alone.remark.regrouped.empty() &&
         alone.remark.transforms.empty() && canKeep(candidate, longBody) &&
         !hasManyPointers(keeper.keep(candidate)->body) &&
         keeper.keep(candidate)->remark.checks.size() <= alone.remark.checks.size();
}

bool BodyChoice::isBeyondRewriting(const Candidate &candidate, const Rewriting &alone,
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

bool BodyChoice::isParallelOnlyIfKept(const Candidate &candidate, const Rewriting &alone) {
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

} // namespace parcc
