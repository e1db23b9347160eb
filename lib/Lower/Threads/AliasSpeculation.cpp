#include "AliasSpeculation.h"
#include "../Checks.h"
#include "Team.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// In bytes. A few updates of a huge array do not pay for saving all of it.
constexpr std::int64_t mostSavedPerCycle = 16;

bool loadsFrom(const Model &model, const Expr &address, ArrayId array) {
  const std::optional<RowTable> &rows = model.arrays[array].rows;
  if (!rows)
    return arrayOf(model, address) == array;
  const Expr &row = address.is(Op::Offset) ? address[0] : address;
  return row.is(Op::Load) && loadsFrom(model, row[0], rows->table);
}

bool canStopEarly(const Model &model, const Phase &phase) {
  if (phase.kind == Phase::Kind::Single)
    return llvm::all_of(phase.statements, [&](StatementId id) {
      return llvm::all_of(model.statements[id].accesses, [&](const Access &access) {
        return model.arrays[access.array].kind == Array::Kind::Scalar;
      });
    });
  return phase.kind == Phase::Kind::Forall && phase.depth == 0 && phase.relaxedLoops > 0 &&
         !phase.contracted && llvm::none_of(phase.relaxations, [](const Relaxation &each) {
           return each.kind == Relaxation::Kind::Scan;
         });
}

} // namespace

std::optional<Refusal> AliasSpeculation::findObstacle(const Plan &plan, const AliasChecks &checks) {
  if (checks.watched.empty())
    return std::nullopt;
  const std::vector<const Phase *> phases = phasesOf(plan.steps);
  const auto isSingle = [](const Phase *phase) { return phase->kind == Phase::Kind::Single; };
  // A statement after the loop could divide by a sum that is not complete.
  const bool endsWithLoop =
      llvm::all_of(llvm::drop_end(phases), isSingle) ||
      (phases.size() == 2 && phases[0]->relaxations.empty() && isSingle(phases[1]));
  if (endsWithLoop &&
      llvm::all_of(phases, [&](const Phase *phase) { return canStopEarly(plan.model, *phase); }) &&
      llvm::all_of(checks.areas, [](const Area &area) {
        return !area.isWritten || !area.array ||
               (area.base && area.span && area.span->isWithinObject);
      }))
    return std::nullopt;
  const auto [read, written] = checks.watched.front();
  return Refusal{Reason::Aliasing,
                 plan.model.region.place,
                 "which elements of " + quotedName(checks.areas[read].name) +
                     " the loop touches is not known before it runs, so they may overlap " +
                     quotedName(checks.areas[written].name),
                 {},
                 Cause::Overlap};
}

AliasSpeculation::AliasSpeculation(Team &team, const AliasChecks &checks)
    : team(team), checks(checks) {
  if (checks.watched.empty())
    return;
  alarm = allocate(team.host, "alarm", Type::I32, 1);
  for (const auto &[read, written] : checks.watched) {
    const Area &area = checks.areas[written];
    const ArrayId array = checks.areas[read].array.value();
    std::int64_t widest = 1;
    for (const Statement &statement : team.lowering.model.statements)
      for (const Access &access : statement.accesses)
        widest = std::max(widest, access.array == array ? sizeOf(access.type) : 1);
    const Expr low = area.span.value().low, high = area.span.value().high;
    const Expr first =
        let(team.host, area.name + "_first",
            cast(Type::U64, area.base) + cast(Type::U64, low) - constant(Type::U64, widest - 1));
    const Expr bytes =
        select(less(low, high),
               cast(Type::U64, high) - cast(Type::U64, low) + constant(Type::U64, widest - 1),
               constant(Type::U64, 0));
    watched.push_back({array, first, let(team.host, area.name + "_bytes", bytes)});
    const std::string words = "no read of " + quotedName(checks.areas[read].name) +
                              " falls within " + quotedName(area.name);
    if (std::vector<std::string> &said = team.lowering.nest.remark.checks;
        !llvm::is_contained(said, words))
      said.push_back(words);
  }
}

Expr AliasSpeculation::hits(const Expr &expr) const {
  return holdsForSomeLoad(expr, [&](const Expr &read) {
    Expr any = boolean(false);
    for (const Watched &each : watched)
      if (loadsFrom(team.lowering.model, read[0], each.array))
        any = either(any, less(cast(Type::U64, read[0]) - each.first, each.bytes));
    return any;
  });
}

Block AliasSpeculation::guard(const Block &body) const {
  if (watched.empty())
    return body;
  return rewriteStmts(body, [&](const Stmt &stmt) {
    Expr any = boolean(false);
    for (const Expr &expr : exprsOf(stmt))
      any = either(any, hits(expr));
    Block block =
        when(any, {Invoke{"__atomic_store_n",
                          {alarm, constant(Type::I32, 1), symbol(Type::I32, "__ATOMIC_RELAXED")}},
                   Return{}});
    block.push_back(stmt);
    return block;
  });
}

Block AliasSpeculation::around(const Block &work) {
  if (watched.empty())
    return work;
  Block block, restoring;
  for (const Area &area : checks.areas) {
    if (!area.isWritten || !area.array)
      continue;
    const Expr low = let(team.host, area.name + "_from", area.span.value().low);
    const Expr bytes =
        let(team.host, area.name + "_size",
            max(saturatingSum(area.span.value().high, saturatingProduct(low, i64(-1))), i64(0)));
    const Expr isCheap =
        atMost(cast(Type::F64, bytes), team.lowering.work * constant(Type::F64, mostSavedPerCycle));
    append(team.host,
           team.lowering.demand(either(isCheap, Lowering::paysFor(constant(Type::F64, 0))),
                                "too little work to save '" + area.name + "' beforehand"));
    const Var saved = team.reserve(area.name + "_saved", Type::U8, bytes),
              original = define(block, area.name + "_bytes", offset(area.base, low, 1), Type::U8);
    const Expr begin = let(block, "begin", cutAt(bytes, team.rank, team.size)),
               end = let(block, "end", cutAt(bytes, team.rank + i64(1), team.size));
    append(block,
           when(less(begin, end), {Invoke{"__builtin_memcpy",
                                          {addressOf(saved, begin), addressOf(original, begin),
                                           cast(Type::U64, end - begin)}}}));
    // Bytes that the nest did not change may be another thread's.
    restoring.push_back(repeat("byte", begin, end, [&](const Var &byte) {
      return when(unequal(elementOf(original, byte), elementOf(saved, byte)),
                  {setElement(original, byte, elementOf(saved, byte))});
    }));
  }
  block.push_back(team.barrier());
  append(block, work);
  block.push_back(team.barrier());
  append(block, when(unequal(elementOf(alarm), constant(Type::I32, 0)), restoring));
  team.host.push_back(setElement(alarm, i64(0), constant(Type::I32, 0)));
  return block;
}

Block AliasSpeculation::conclude() const {
  return watched.empty() ? Block()
                         : team.lowering.demand(equal(elementOf(alarm), constant(Type::I32, 0)),
                                                "an indirect read overlaps what the loop writes");
}

} // namespace parcc::lowering
