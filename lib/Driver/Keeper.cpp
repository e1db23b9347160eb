#include "Keeper.h"
#include "UniqueName.h"
#include "llvm/ADT/StringExtras.h"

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
    remark.transforms.emplace_back("runs its recurrence alone first, for the start of each chunk");
  else
    remark.transforms.push_back("inspects where the iterations touch " +
                                llvm::join(slice.inspected, " and ") +
                                ", and keeps the order of those that meet");
  if (slice.dependence) {
    verdict.verdict = Verdict::Carried;
    verdict.obstacle = slice.dependence;
  }
}

KeptNest describe(ir::KeptBody body, LoopId loop, TargetKind target) {
  const effects::Forall &forall = body.forall;
  LoopVerdict verdict{loop, Verdict::Parallel};
  NestRemark remark{
      body.id, body.place, {"kept the body as written, and shared its iterations"}, {}, {}};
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
  for (const auto &[holds, text] :
       {std::pair(forall.prints, "its output comes in the serial order"),
        {forall.mayEnd || forall.mayThrow,
         "the first iteration to end the program, or to throw, wins"},
        {body.isSearch(), "the original loop takes over where an iteration would leave it"},
        {target == TargetKind::Cuda,
         "on CPU threads, as a GPU needs a body that parcc can rewrite"}})
    if (holds)
      remark.transforms.emplace_back(text);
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
  ir::KeptBody body = PARCC_TRY(
      file.keep(loop, PARCC_TRY(program ? program->judge(0, key) : whole->loops.at(key))));
  // The linker joins the lambdas of inline functions by name, so other code needs another.
  body.name = uniqueName(body.name, origin + effects::digest({{{key, body.forall}}}));
  return describe(std::move(body), loop.loop.value(), settings.target);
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
         (isOfEffects(kept.reason) &&
          llvm::is_contained({Reason::SideEffect, Reason::Construct}, rewritten.reason));
}

} // namespace parcc
