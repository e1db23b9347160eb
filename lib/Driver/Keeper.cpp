#include "Keeper.h"
#include "UniqueName.h"
#include "parcc/Target/Target.h"

namespace parcc {
namespace {

using effects::Role;

/// As the report names it; empty if the variable needs nothing.
std::string needOf(const ir::KeptVariable &variable) {
  static const std::map<Role, std::string> words = {
      {Role::Private, "private "},         {Role::PartlyPrivate, "private "},
      {Role::PartlyCarried, "private "},   {Role::Recurrent, "precomputing "},
      {Role::Flag, "last value of "},      {Role::Generator, "jumping ahead of "},
      {Role::Sum, "reduction + on "},      {Role::Product, "reduction * on "},
      {Role::BitAnd, "reduction & on "},   {Role::BitOr, "reduction | on "},
      {Role::BitXor, "reduction ^ on "},   {Role::Minimum, "reduction min on "},
      {Role::Maximum, "reduction max on "}};
  return words.contains(variable.role) ? words.at(variable.role) + variable.name : "";
}

void describeSlice(const effects::LeadingSlice &slice, LoopVerdict &verdict, NestRemark &remark) {
  if (slice.inspected.empty())
    remark.transforms.emplace_back(applied::RecurrenceAhead{});
  else
    remark.transforms.emplace_back(applied::Inspection{slice.inspected});
  if (slice.dependence) {
    verdict.verdict = Verdict::Carried;
    verdict.obstacle = slice.dependence;
  }
}

KeptNest describe(ir::KeptBody body, LoopId loop, const Target &target) {
  const effects::Forall &forall = body.forall;
  LoopVerdict verdict{loop, Verdict::Parallel};
  NestRemark remark{body.id, body.place, {applied::KeptBody{}}, {}, {}};
  remark.isKept = true;
  for (const ir::KeptVariable &variable : body.variables) {
    if (const std::string need = needOf(variable); !need.empty())
      verdict.needs.push_back(need);
    if (variable.kind == ir::KeptVariable::Kind::Floating &&
        (variable.role == Role::Sum || variable.role == Role::Product))
      remark.regrouped.push_back(variable.name);
  }
  for (const effects::WorkArray &array : forall.workArrays) {
    using Use = effects::WorkArray::Use;
    verdict.needs.push_back((array.isSums()    ? "reduction + on "
                             : array.isState() ? "precomputing "
                                               : "private ") +
                            array.name);
    if (array.use == Use::Cursors)
      remark.checks.push_back("no two cursors in '" + array.name + "' pass over the same place");
    if (array.use == Use::FloatSums)
      remark.regrouped.push_back(array.name);
    if (array.use == Use::Inspected)
      remark.checks.push_back("an iteration writes each element of '" + array.name +
                              "' before it reads it");
  }
  if (forall.slice)
    describeSlice(*forall.slice, verdict, remark);
  if (forall.prints)
    remark.transforms.emplace_back(applied::OrderedOutput{});
  if (forall.mayEnd || forall.mayThrow)
    remark.transforms.emplace_back(applied::OrderedStops{});
  if (body.isSearch())
    remark.transforms.emplace_back(applied::SerialTakeover{});
  if (!target.runsOnHost())
    remark.transforms.emplace_back(
        applied::HostFallback{std::string(target.name()) + " needs a body that parcc can rewrite"});
  for (const effects::Check &check : forall.checks)
    if (!check.meaning.empty() && !llvm::is_contained(remark.checks, check.meaning))
      remark.checks.push_back(check.meaning);
  if (forall.needsMain)
    remark.checks.emplace_back("'main' is running");
  return {std::move(body), std::move(verdict), std::move(remark)};
}

} // namespace

Refusable<std::optional<effects::Program>> Keeper::analyse() const {
  const Watchdog::Try watched(watchdog);
  if (const std::optional<Refusal> refusal = watched.refusal())
    return *refusal;
  if (file.bitcode().empty())
    return Refusal{Reason::Construct, {}, "Clang cannot generate code for the file"};
  if (whole)
    return std::optional<effects::Program>();
  auto program = effects::Program::link({file.bitcode().str()}, {}, settings.floatMode);
  if (!program)
    return Refusal{Reason::InternalError, {}, llvm::toString(program.takeError())};
  return std::optional(*program);
}

const Refusable<KeptNest> &Keeper::keep(const Candidate &loop) {
  if (!judged.contains(&loop))
    judged.emplace(&loop, judge(loop));
  return judged.at(&loop);
}

Refusable<KeptNest> Keeper::judge(const Candidate &loop) {
  if (const std::optional<Refusal> obstacle = file.findObstacleToKeeping(loop))
    return *obstacle;
  if (!alone)
    alone = analyse();
  const std::optional<effects::Program> program = PARCC_TRY(*alone);
  const Watchdog::Try watched(watchdog);
  if (const std::optional<Refusal> refusal = watched.refusal())
    return *refusal;
  const effects::LoopKey key = file.keyOf(loop);
  if (!program && !whole->loops.contains(key))
    return Refusal{Reason::Unprofitable, {}, "the program never runs it"};
  const Refusable<effects::Forall> verdict =
      program ? program->judge(0, key) : whole->loops.at(key);
  Refusable<ir::KeptBody> kept = verdict ? file.keep(loop, *verdict) : verdict.refusal();
  if (const auto standing = kept ? effects::standingOf(verdict) : effects::Standing::Serial;
      standing != effects::Standing::Parallel)
    doubts[key] = {standing, std::uint64_t(file.constantSpanOf(loop).value_or(0)),
                   loop.loop.value()};
  ir::KeptBody body = PARCC_TRY(std::move(kept));
  body.id = settings.mapped(body.id);
  // The linker joins the lambdas of inline functions by name, so other code needs another.
  body.name = uniqueName(body.name, origin + effects::digest({{{key, body.forall}}}));
  return describe(std::move(body), loop.loop.value(), targetOf(settings.target));
}

bool explainsBetter(const Refusal &kept, const Refusal &rewritten) {
  const auto isOfEffects = [](Reason reason) {
    return llvm::is_contained({Reason::Call, Reason::SideEffect, Reason::Dependence,
                               Reason::Aliasing, Reason::Target, Reason::Uncheckable,
                               Reason::Limit},
                              reason);
  };
  // A call, as such, is no obstacle to a kept body.
  return kept.reason == Reason::InternalError ||
         (rewritten.reason == Reason::Call && kept.reason != Reason::Unprofitable) ||
         (isOfEffects(kept.reason) && rewritten.cause != Cause::Overlap &&
          llvm::is_contained(
              {Reason::SideEffect, Reason::Construct, Reason::Aliasing, Reason::Uncheckable},
              rewritten.reason));
}

} // namespace parcc
