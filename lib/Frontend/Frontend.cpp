#include "Evaluation/Evaluator.h"
#include "KeptSite.h"
#include "SearchCall.h"
#include "Site.h"
#include "SmallSizes.h"
#include "TimeLoop.h"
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

void addPremises(ir::Premises &premises, const ir::Premises &more) {
  for (const auto part : {&ir::Premises::atStart, &ir::Premises::atEnd, &ir::Premises::facts})
    for (const std::string &premise : more.*part)
      if (!llvm::is_contained(premises.*part, premise))
        (premises.*part).push_back(premise);
}

/// `whole` holds all the text that the evaluation has read.
Refusable<Extraction> conclude(frontend::Unit &unit, const StatementRange &whole,
                               frontend::Evaluation evaluation, const Place &place) {
  const frontend::Reliance reliance(unit, whole, evaluation);
  if (std::optional<Refusal> refusal = frontend::findUnknown(unit, whole, reliance))
    return *refusal;
  if (reliance.dispute)
    return *reliance.dispute;
  ir::Region &region = evaluation.region;
  region.place = place;
  region.id = place.str();
  region.name = whole.start.regionName;
  Refusable<ir::Site> site = frontend::makeSite(unit, whole, evaluation, reliance);
  if (site)
    for (const ir::Premises &premises : evaluation.foreignPremises)
      addPremises(site->premises, premises);
  return Extraction{region, site, frontend::findSmallSizes(unit, whole, evaluation)};
}

} // namespace

void SourceFile::linkWith(const SourceFile &other) { unit->linked.push_back(other.unit.get()); }

bool SourceFile::isCxx() const { return unit->context.getLangOpts().CPlusPlus; }
bool SourceFile::isModuleUnit() const { return unit->context.getCurrentNamedModule(); }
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
  return conclude(*unit, statementRange, PARCC_TRY(frontend::evaluate(*unit, statementRange)),
                  placeOf(first));
}

std::optional<Extraction> SourceFile::extractQuietSteps(const Candidate &loop) const {
  const Position &start = unit->positions[loop.statement];
  const std::optional<frontend::TimeLoop> form = frontend::readTimeLoop(start.statement);
  if (!form || start.disabled)
    return std::nullopt;
  Position inside = start;
  inside.ancestors.push_back(std::exchange(inside.statement, form->body));
  StatementRange body{inside, {form->body}};
  llvm::copy_if(std::array<const Stmt *, 2>{form->limit, form->increment},
                std::back_inserter(body.header), std::identity());
  llvm::append_range(body.header, form->conditions);
  const Refusable<frontend::Evaluation> evaluation = frontend::evaluate(*unit, body, &*form);
  if (!evaluation)
    return std::nullopt;
  Refusable<Extraction> extraction =
      conclude(*unit, {start, {start.statement}}, *evaluation, placeOf(loop));
  if (!extraction || !extraction->site || extraction->site->firstLine != 0)
    return std::nullopt;
  const Refusable<ir::Span> span = frontend::spanOfTokens(
      *unit, form->body,
      unit->sources().getFileID(unit->sources().getExpansionLoc(start.statement->getBeginLoc())));
  const FileID file = unit->sources().getFileID(form->body->getBeginLoc());
  if (!span || !form->body->getBeginLoc().isFileID() ||
      !frontend::hasBalancedDirectives(*unit, file, span->begin, span->end))
    return std::nullopt;
  ir::Site &site = *extraction->site;
  site.begin = span->begin, site.end = span->end;
  site.conditions.emplace_back("!parcc_verifying");
  extraction->region.isPrelude = site.isPrelude = true;
  extraction->smallSizes.clear();
  for (const frontend::RareTest &test : form->tests)
    extraction->skippedLines.push_back(unit->placeOf(test.branch->getBeginLoc()).line);
  return *extraction;
}

Place SourceFile::placeOf(const Candidate &candidate) const {
  return candidate.loop
             ? unit->loops[*candidate.loop].place
             : unit->placeOf(unit->positions[candidate.statement].statement->getBeginLoc());
}

std::vector<Note> SourceFile::plainPointersOf(const Candidate &loop) const {
  const Position &start = unit->positions[loop.statement];
  std::vector<Note> pointers;
  for (const ParmVarDecl *parameter : start.function->parameters())
    if (const QualType type = parameter->getOriginalType();
        type->isObjectPointerType() && !type.isRestrictQualified() &&
        parameter->getLocation().isFileID() && frontend::mentions(start.statement, parameter))
      pointers.push_back({unit->placeOf(parameter->getLocation()), parameter->getNameAsString()});
  return pointers;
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

std::optional<std::int64_t> SourceFile::constantSpanOf(const Candidate &loop) const {
  const auto form = frontend::readCountedFor(*unit, unit->positions[loop.statement]);
  return form ? frontend::constantSpanOf(*unit, *form) : std::nullopt;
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
