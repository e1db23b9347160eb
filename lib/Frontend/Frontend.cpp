#include "Evaluation/Evaluator.h"
#include "KeptSite.h"
#include "SearchCall.h"
#include "Site.h"
#include "SmallSizes.h"
#include "Unknowns.h"

using namespace clang;

namespace parcc {
namespace {

using frontend::Position;
using frontend::StatementRange;

StatementRange rangeBetween(const Position &first, const Position &last) {
  StatementRange statementRange{first, {first.statement}};
  if (&first != &last) {
    const auto block = first.ancestors.back()->children();
    statementRange.statements.assign(llvm::find(block, first.statement),
                                     std::next(llvm::find(block, last.statement)));
  }
  return statementRange;
}

} // namespace

bool SourceFile::isCxx() const { return unit->context.getLangOpts().CPlusPlus; }
const std::vector<SourceLoop> &SourceFile::loops() const { return unit->loops; }
const ir::Headers &SourceFile::headers() const { return unit->headers; }
const std::vector<Run> &SourceFile::runs() const { return unit->runs; }
const std::vector<Note> &SourceFile::pragmaErrors() const { return unit->pragmaErrors; }

std::set<std::string> SourceFile::predefinedMacros() const {
  std::set<std::string> names;
  for (const frontend::MacroName name : llvm::make_first_range(unit->directives.atStart))
    names.insert(name->getName().str());
  return names;
}

Refusable<Extraction> SourceFile::extract(const Candidate &first, const Candidate &last) const {
  const Position &start = unit->positions[first.statement];
  if (start.disabled)
    return *start.disabled;
  const StatementRange statementRange = rangeBetween(start, unit->positions[last.statement]);
  if (llvm::any_of(statementRange.statements, frontend::isSearchCall))
    return Refusal{Reason::Call, unit->placeOf(statementRange.begin()), "it ends at its first hit"};
  frontend::Evaluation evaluation = PARCC_TRY(frontend::evaluate(*unit, statementRange));
  const frontend::Reliance reliance(*unit, statementRange, evaluation);
  if (std::optional<Refusal> refusal = frontend::findUnknown(*unit, statementRange, reliance))
    return *refusal;
  if (reliance.dispute)
    return *reliance.dispute;
  ir::Region &region = evaluation.region;
  region.place =
      first.loop ? unit->loops[*first.loop].place : unit->placeOf(statementRange.begin());
  region.id = region.place.str();
  region.name = start.regionName;
  return Extraction{region, frontend::makeSite(*unit, statementRange, evaluation, reliance),
                    frontend::findSmallSizes(*unit, statementRange, evaluation)};
}

std::optional<Refusal> SourceFile::findObstacleToKeeping(const Candidate &loop) const {
  const Position &start = unit->positions[loop.statement];
  if (!start.disabled && frontend::isSearchCall(start.statement))
    return frontend::checkSearchCall(*unit, start);
  const Refusable<frontend::CountedFor> form = frontend::readCountedFor(*unit, start);
  if (start.disabled || !form)
    return start.disabled ? start.disabled : form.refusal();
  if (!unit->loops[loop.loop.value()].vouchedFor && frontend::onlyPrints(*unit, *form))
    return Refusal{Reason::Unprofitable, {}, "it does little besides its output"};
  return std::nullopt;
}

StringRef SourceFile::bitcode() const {
  if (!unit->generated)
    unit->generated = unit->generate();
  return *unit->generated ? StringRef((*unit->generated)->bytes) : "";
}

effects::LoopKey SourceFile::keyOf(const Candidate &loop) const {
  return unit->generated.value()->loops.at(loop.statement).key;
}

Refusable<ir::KeptBody> SourceFile::keep(const Candidate &loop, effects::Forall forall) const {
  return frontend::makeKeptBody(*unit, *unit->generated.value(), loop.statement, std::move(forall));
}

} // namespace parcc
