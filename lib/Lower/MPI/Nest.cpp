// On rank 0: lists the arrays of a nest for the runtime, and hands it the code for all ranks.
#include "../Checks.h"
#include "../HostUses.h"
#include "../Threads/Team.h"
#include "../Work.h"
#include "Phases.h"
#include "parcc/Transform/Pieces.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace parcc::lowering {
namespace {

/// Room for any scalar.
constexpr std::int64_t scalarBytes = 16;

Expr flagsOf(const Ranks &ranks, ArrayId id) {
  const Model &model = ranks.lowering.model;
  const Array &array = model.arrays[id];
  const bool isOwn = array.kind == Array::Kind::Local;
  const bool isWithinObject =
      isOwn || (array.rows ? array.rows->endField.has_value() : array.span->isWithinObject);
  const bool isOverread = !isOwn && ranks.overread.contains(id);
  const std::pair<const char *, bool> all[] = {
      {"PARCC_IS_READ", !llvm::all_of(accessesOf(model, id), std::mem_fn(&Access::isWrite))},
      {"PARCC_IS_WRITTEN", array.isWritten},
      {"PARCC_MAY_BE_UNREADABLE", isOverread},
      {"PARCC_MAY_BE_FOREIGN", isOverread && !isWithinObject},
      {"PARCC_MAY_BE_SMALLER", !isOwn && (array.rows || !hasKnownPieces(model, id))},
      {"PARCC_MAY_SKIP_STORES", !isOwn && ranks.overwritten.contains(id)},
      {"PARCC_IS_TABLE", isTableOfRows(model, id)},
      {"PARCC_IS_TEMPORARY", isOwn}};
  std::vector<std::string> flags;
  for (const auto &[flag, isSet] : all)
    if (isSet)
      flags.emplace_back(flag);
  return flags.empty() ? constant(Type::I32, 0) : symbol(Type::I32, llvm::join(flags, " | "));
}

Block listArray(const Ranks &ranks, ArrayId id) {
  const Model &model = ranks.lowering.model;
  const Array &array = model.arrays[id];
  if (array.kind == Array::Kind::Local)
    return {Invoke{"parcc_ranks_array",
                   {constant(Type::Ptr, 0), i64(0), array.span.value().high, flagsOf(ranks, id)}}};
  if (!array.rows)
    return {Invoke{"parcc_ranks_array",
                   {array.source, array.span.value().low, array.span->high, flagsOf(ranks, id)}}};
  const RowTable &rows = *array.rows;
  Block block = fetchTable(ranks.lowering, rows);
  block.push_back(
      Invoke{"parcc_ranks_rows",
             {numberOf(model, rows.table), i64(rows.countedBytes ? 0 : rows.endField.value_or(0)),
              flagsOf(ranks, id)}});
  append(block, forEachPiece(model, id, [&](const Piece &row) -> Block {
           const Expr entry = binary(Op::Distance, row.entry, model.arrays[rows.table].source);
           return {Invoke{"parcc_ranks_row", {entry, row.low, row.high}}};
         }));
  return block;
}

/// For each of its runs. With deep halos, the steps of a stencil share theirs.
double exchangesOf(const Phase &phase) {
  constexpr double typicalSteps = 4;
  const Distribution &distribution = phase.distribution.value();
  return distribution.kind == Distribution::Kind::Replicated ? 0
         : distribution.radius && phase.depth > 0            ? 1 / typicalSteps
                                                             : 1;
}

Block listCopies(const Ranks &ranks) {
  Block block;
  for (const Expr &bytes : ranks.bytesOfCopies)
    block.push_back(
        Invoke{"parcc_ranks_array",
               {constant(Type::Ptr, 0), i64(0), bytes,
                symbol(Type::I32, "PARCC_IS_READ | PARCC_IS_WRITTEN | PARCC_IS_TEMPORARY")}});
  return withNeeded(ranks.sizing, block);
}

} // namespace

Refusable<Block> runOnRanks(Lowering &lowering, const Plan &plan, const Block &checks) {
  if (!lowering.aliasing.watched.empty() || lowering.aliasing.isIncomplete)
    return Refusal{Reason::Aliasing, plan.model.region.place, "its arrays may overlap one another"};
  Ranks ranks(lowering);
  const auto readFlag = [&](const Var &value, ArrayId flag) -> Block {
    return {Assign{value, elementOf(lowering.homeOf(flag))}};
  };
  const Block steps = lowerSteps(
      lowering, plan.steps, [&](const Step &step) { return lowerOnRanks(ranks, *step.phase); },
      readFlag);

  // The scalars travel side by side.
  Block run, homes, results;
  const std::int64_t bytes = scalarBytes * std::ssize(lowering.homes);
  const Expr packed =
      bytes == 0 ? constant(Type::Ptr, 0) : Expr(allocate(run, "scalars", Type::U8, bytes));
  const Var own = makeVar("scalars", Type::Ptr, Type::I64);
  const auto anywhere =
      std::make_shared<AccessInfo>(AccessInfo{.place = {}, .spelling = {}, .unaligned = true});
  for (const auto &[index, home] : llvm::enumerate(llvm::make_second_range(lowering.homes))) {
    const Expr number = i64(static_cast<std::int64_t>(index));
    homes.push_back(Assign{home, offset(own, number, scalarBytes)});
    run.push_back(Store{offset(packed, number, scalarBytes), elementOf(home), anywhere});
    results.push_back(setElement(
        home, i64(0), load(home->pointee.value(), offset(packed, number, scalarBytes), anywhere)));
  }
  const Invoke body =
      lowering.outlineForRuntime(FunctionKind::Callback, "ranks", "Every rank runs this.", own,
                                 ranks.withPointers(withNeeded(homes, steps)),
                                 {{ranks.lanesFrom, lanesFromOf(lowering, plan)}});

  for (const ArrayId id : sharedArraysOf(lowering.model))
    append(run, listArray(ranks, id));
  append(run, listCopies(ranks));
  const Expr exchanges = sumOverPhases(
      lowering, plan.steps, [](const Step &step) { return real(exchangesOf(*step.phase)); });
  const Var ran = makeVar("ran", Type::I32);
  const Expr nest = symbol(Type::Ptr, '&' + lowering.nest.program.nestVariable);
  run.push_back(Fork{body.function,
                     body.arguments,
                     {nest, packed, i64(bytes), lowering.work, exchanges},
                     ran,
                     "parcc_ranks_run"});
  append(results, lowering.remembering);
  results.push_back(Return{ran});
  const Expr zero = constant(Type::I32, 0);
  run.push_back(If{unequal(ran, zero), results});

  Block block = checks;
  append(block, when(unequal(call(Type::I32, "parcc_ranks_may_pay", {lowering.work}), zero), run));
  append(block, useArraysOnHost(lowering));
  return block;
}

} // namespace parcc::lowering
