#include "Partials.h"
#include "Checks.h"
#include "Loops.h"
#include "Speculation.h"
#include "parcc/Transform/Accumulators.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

using Kind = Relaxation::Kind;
constexpr std::int64_t copyAlignment = 64;
/// The bytes of all copies of an array that do not depend on the threads; a few are always allowed.
constexpr std::int64_t fixedCopyBytes = std::int64_t{1} << 22, leastFixedCopies = 8;

/// Partial sums may overflow where the serial sum does not.
Stmt wrapping(const Stmt &update) {
  return assignTo(targetValueOf(update),
                  withWrapping(targetValueOf(update), storedValueOf(update)));
}

/// Whether the phase's strips or tiles set terms of the sum side by side that are apart in the
/// source.
bool interleaves(const Model &model, const Phase &phase, ArrayId sum) {
  if (phase.tiledAxes)
    return true;
  const auto hasStrips = [](const Axis &axis) { return axis.strip > 1; };
  if (llvm::none_of(phase.axes, hasStrips))
    return false;
  std::vector<StatementId> updates;
  llvm::copy_if(phase.statements, std::back_inserter(updates), [&](StatementId id) {
    return assignedVars(model.statements[id].body).contains(model.arrays[sum].source);
  });
  return llvm::any_of(llvm::drop_end(phase.axes), hasStrips) || updates.size() > 1 ||
         model.statements[updates.front()].loops.size() > phase.depth + phase.axes.size();
}

Copied copiedRowsOf(const Model &model, const Relaxation &relaxation, Block &host) {
  const Array &array = model.arrays[relaxation.array], &table = model.arrays[array.rows->table];
  const Type element = elementTypeOf(model, relaxation.array);
  const auto named = [&](const char *role, const Expr &value) {
    return let(host, array.name + '_' + role, value);
  };
  const Span &span = array.span.value();
  const auto [begin, end] = entriesWithin(*array.rows, table.span->low, table.span->high);
  const Expr first = named("first_row", begin), count = named("rows", max(end - first, i64(0)));
  const Expr from = named("from", floorDiv(span.low, sizeOf(element)));
  const Expr length = named("length", max(saturatingSum(floorDiv(span.high, sizeOf(element)),
                                                        saturatingProduct(from, i64(-1))),
                                          i64(0)));
  const Expr high =
      named("to", saturatingProduct(saturatingProduct(count, length), i64(sizeOf(element))));
  const Expr bytes =
      saturatingSum(saturatingSum(high, saturatingProduct(count, i64(array.rows->entryBytes))),
                    i64(2 * copyAlignment));
  const Expr stride = named("stride", binary(Op::BitAnd, bytes, i64(-copyAlignment)));
  const CopiedRows rows{table, first, count, from, length, element};
  return {relaxation, array, i64(0), high, i64(0), stride, false, rows};
}

} // namespace

Partials::Partials(Lowering &lowering, const Phase &phase, bool inOrder)
    : lowering(lowering), model(lowering.model), phase(phase), inOrder(inOrder) {
  for (const Relaxation &relaxation : phase.relaxations) {
    const Array &array = model.arrays[relaxation.array];
    if (relaxation.fold && rounds(*relaxation.fold, elementTypeOf(model, relaxation.array))) {
      rounding = true;
      lowering.noteRegrouped(array.name);
    }
    if (array.kind != Array::Kind::Scalar ||
        (relaxation.kind == Kind::Private && !relaxation.keepsLast))
      continue;
    (relaxation.kind == Kind::Scan ? scannedVars : mergedVars).push_back(array.source);
    // A strictly better value was assigned, and in order it came later.
    const bool isChoice =
        relaxation.preference && !(inOrder && relaxation.preference->comparison == Op::Less);
    if (relaxation.kind == Kind::Private || isChoice)
      mergedVars.push_back(positions[relaxation.array] =
                               makeVar(array.name + "_position", Type::I64));
  }
  Block bodies;
  for (const StatementId id : phase.statements)
    append(bodies, model.statements[id].body);
  for (const Var &var : scannedVars)
    sliced.insert(var);
  for (const Var &var : readVars(sliceFor(bodies, sliced)))
    sliced.insert(var);
  for (const Relaxation &relaxation : phase.relaxations)
    if (relaxation.isDeferred)
      defer(relaxation, bodies);
  for (const Relaxation &relaxation : phase.relaxations) {
    const Array &sum = model.arrays[relaxation.array];
    if (relaxation.fold == Fold::Sum && sum.kind == Array::Kind::Scalar &&
        interleaves(model, phase, relaxation.array) && mayCancel(bodies, sum.source) &&
        sumInOrder(relaxation))
      mergedVars.push_back(peakVars[sum.source] = makeVar(sum.name + "_peak", sum.source->type));
  }
}

void Partials::defer(const Relaxation &companion, const Block &bodies) {
  const Var &var = model.arrays[companion.array].source;
  VarSet changing = assignedVars(bodies);
  for (const AffineLoop &loop : model.loops)
    if (loop.depth >= phase.depth)
      changing.insert(loop.dimension);
  Deferred &own = deferred[companion.array];
  own.leader = companion.leader.value();
  own.wasAssigned = define(own.keeping, var->name + "_found", boolean(true));
  forEachStmt(bodies, [&](const Stmt &stmt) {
    if (targetOf(stmt) != var)
      return;
    Substitution kept;
    for (const Var &needed : readVars({stmt}))
      if (changing.contains(needed))
        kept[needed] = define(own.keeping, var->name + '_' + needed->name, needed, needed->pointee);
    own.value = substitute(storedValueOf(stmt), kept);
  });
  llvm::append_range(mergedVars, assignedVars(own.keeping));
}

const Relaxation *Partials::relaxationFor(const Var &var) const {
  const auto found = llvm::find_if(phase.relaxations, [&](const Relaxation &each) {
    return model.arrays[each.array].kind == Array::Kind::Scalar &&
           model.arrays[each.array].source == var;
  });
  return found == phase.relaxations.end() ? nullptr : &*found;
}

Var Partials::homeOf(const Var &var) const { return lowering.homeOf(relaxationFor(var)->array); }

Expr Partials::startOf(const Var &var, const Expr &isFirst) const {
  const Relaxation *relaxation = relaxationFor(var);
  if (!relaxation)
    return llvm::is_contained(llvm::make_second_range(positions), var) ? i64(-1)
                                                                       : constant(var->type, 0);
  const Expr before = elementOf(homeOf(var));
  if (!relaxation->fold || isIdempotent(*relaxation->fold))
    return before;
  return select(isFirst, before, identityOf(*relaxation->fold, var->type));
}

Expr Partials::fold(const Var &scanned, const Expr &left, const Expr &right) const {
  return applyFold(relaxationFor(scanned)->fold.value(), left, right);
}

Block Partials::mergeChoice(const Relaxation &leader, Values right) const {
  const Var &value = model.arrays[leader.array].source;
  const auto found = positions.find(leader.array);
  const Var position = found == positions.end() ? nullptr : found->second;
  const auto replaces = [&](const Expr &later, const Expr &earlier) {
    if (!leader.preference)
      return boolean(true);
    const auto [comparison, prefersSmaller] = *leader.preference;
    return prefersSmaller ? binary(comparison, later, earlier) : binary(comparison, earlier, later);
  };
  Expr takesRight = replaces(right(value), value);
  if (position) {
    if (!inOrder)
      takesRight =
          either(less(position, i64(0)), select(less(position, right(position)), takesRight,
                                                negation(replaces(value, right(value)))));
    takesRight = both(atMost(i64(0), right(position)), takesRight);
  }
  Block taking{Assign{value, right(value)}};
  if (position)
    taking.push_back(Assign{position, right(position)});
  for (const Relaxation &other : phase.relaxations)
    if (other.kind == Kind::Companion && other.leader == leader.array)
      taking.push_back(
          Assign{model.arrays[other.array].source, right(model.arrays[other.array].source)});
  for (const Deferred &each : llvm::make_second_range(deferred))
    if (each.leader == leader.array)
      for (const Var &kept : assignedVars(each.keeping))
        taking.push_back(Assign{kept, right(kept)});
  return when(takesRight, taking);
}

Block Partials::merge(Values right) const {
  Block block;
  for (const Var &var : mergedVars) {
    const Relaxation *relaxation = relaxationFor(var);
    if (relaxation && relaxation->fold)
      block.push_back(Assign{var, fold(var, var, right(var))});
    else if (relaxation && relaxation->kind != Kind::Companion)
      append(block, mergeChoice(*relaxation, right));
    if (const auto peak = peakVars.find(var); peak != peakVars.end())
      block.push_back(raise(peak->second, right(peak->second)));
  }
  return withPeaks(block, peakVars);
}

std::optional<Block> Partials::sumInOrder(const Relaxation &relaxation) const {
  if (!relaxation.fold || !rounds(*relaxation.fold, elementTypeOf(model, relaxation.array)) ||
      lowering.settings.floatMode == FloatMode::Fast)
    return std::nullopt;
  const Phase serial{Phase::Kind::Single, phase.depth, phase.statements,
                     sourceForest(model, phase.statements, phase.depth)};
  const Block loops =
      Loops(lowering, serial, {}).write([&](StatementId id) { return model.statements[id].body; });
  const std::optional<Block> slice =
      repeatableSlice(loops, rootVariableOf(model, relaxation.array));
  if (!slice || storesUnchecked(model, loops))
    return std::nullopt;
  Block block;
  for (const Var &var : flowOf(*slice).exposed) {
    if (llvm::is_contained(scannedVars, var))
      return std::nullopt;
    if (llvm::is_contained(mergedVars, var))
      block.push_back(Assign{var, elementOf(homeOf(var))});
  }
  append(block, *slice);
  return block;
}

Block Partials::loadSlots(const Slots &slots, const Expr &index) const {
  Block block;
  for (const Var &var : mergedVars)
    block.push_back(Assign{var, elementOf(slots.at(var), index)});
  return block;
}

Block Partials::mergeSlots(const Slots &slots, const Expr &left, const Expr &right) const {
  Block block = loadSlots(slots, left);
  append(block, merge([&](const Var &var) { return elementOf(slots.at(var), right); }));
  for (const Var &var : mergedVars)
    block.push_back(setElement(slots.at(var), left, var));
  return block;
}

Expr Partials::isSound(const Var &sum) const {
  const auto peak = peakVars.find(sum);
  return peak == peakVars.end() ? isFinite(sum) : cancelsLittle(peak->second, sum);
}

Expr Partials::readsToPublish() const {
  Expr reads = boolean(false);
  for (const Deferred &each : llvm::make_second_range(deferred))
    reads = either(reads, boolean(hasLoad(each.value)));
  for (const Var &var : mergedVars)
    if (const Relaxation *relaxation = relaxationFor(var); relaxation && sumInOrder(*relaxation))
      reads = either(reads, negation(isSound(var)));
  return reads;
}

Block Partials::publish() const {
  Block block;
  for (const auto &[array, each] : deferred)
    append(block, when(each.wasAssigned, {Assign{model.arrays[array].source, each.value}}));
  for (const Var &var : mergedVars) {
    const Relaxation *relaxation = relaxationFor(var);
    if (!relaxation)
      continue;
    if (const std::optional<Block> again = sumInOrder(*relaxation))
      append(block, when(negation(isSound(var)), *again));
    block.push_back(setElement(homeOf(var), i64(0), var));
  }
  return withScalars(block);
}

Block Partials::bodyOf(StatementId statement, const Expr &position) const {
  const Block body = withHarmlessSpeculation(model, phase, model.statements[statement].body);
  return rewriteStmts(body, [&](const Stmt &stmt) -> Block {
    const Relaxation *relaxation = stmt.is<Assign>() ? relaxationFor(targetOf(stmt)) : nullptr;
    if (const auto *store = stmt.as<Store>())
      for (const Relaxation &each : phase.relaxations)
        if (rootVariableOf(model, each.array) == rootOf(store->address).var())
          relaxation = &each;
    if (relaxation && relaxation->kind == Kind::Reduction)
      return {wrapping(stmt)};
    if (relaxation && relaxation->isDeferred)
      return deferred.at(relaxation->array).keeping;
    if (!relaxation || !positions.contains(relaxation->array))
      return {stmt};
    const Var &target = targetOf(stmt), &own = positions.at(relaxation->array);
    const Expr value = storedValueOf(stmt);
    if (!relaxation->preference || !reads(value, target))
      return {stmt, Assign{own, position}};
    const bool keepsIfTrue = value[1] == Expr(target);
    return when(keepsIfTrue ? negation(value[0]) : value[0],
                {Assign{target, value[keepsIfTrue ? 2 : 1]}, Assign{own, position}});
  });
}

Block Partials::sliceOf(StatementId statement) const {
  const Block body = withHarmlessSpeculation(model, phase, model.statements[statement].body);
  return rewriteStmts(sliceFor(body, sliced), [&](const Stmt &stmt) -> Block {
    return {llvm::is_contained(scannedVars, targetOf(stmt)) ? wrapping(stmt) : stmt};
  });
}

Block Partials::withScalars(const Block &code) const {
  const VarSet exposed = flowOf(code).exposed, assigned = assignedVars(code);
  Block block, stores;
  for (const auto &[id, array] : llvm::enumerate(model.arrays)) {
    if (array.kind != Array::Kind::Scalar || llvm::is_contained(mergedVars, array.source) ||
        llvm::is_contained(scannedVars, array.source))
      continue;
    const bool isPrivate = relaxationOf(phase, id) != nullptr;
    const bool isStored = !isPrivate && assigned.contains(array.source);
    invariant(!isStored || phase.kind == Phase::Kind::Single,
              "workers share a variable that they assign");
    if (exposed.contains(array.source) || isStored)
      block.push_back(Assign{array.source, isPrivate ? constant(array.source->type, 0)
                                                     : elementOf(lowering.homeOf(id))});
    if (isStored)
      stores.push_back(setElement(lowering.homeOf(id), i64(0), array.source));
  }
  append(block, code);
  append(block, stores);
  return block;
}

Expr Copied::baseOf(const Var &copies, const Expr &index) const {
  if (interleaving == 1)
    return offset(copies, index * stride - origin, 1);
  const Expr group = i64(interleaving);
  return offset(copies,
                (index / group * stride - origin) * group + index % group * i64(sizeOf(element())),
                1);
}

Expr Copied::pointerTo(const Expr &base) const {
  if (!rows)
    return base;
  const Expr aligned = binary(Op::BitAnd, high + i64(copyAlignment - 1), i64(-copyAlignment));
  return offset(base,
                aligned - (rows->first * i64(array.rows->entryBytes) + i64(array.rows->field)), 1);
}

Block Copied::link(const Expr &base) const {
  if (!rows)
    return {};
  return {repeat("row", i64(0), rows->count, [&](const Var &row) -> Block {
    return {Store{entryAt(*array.rows, pointerTo(base), rows->first + row),
                  at(base, row * rows->length - rows->from)}};
  })};
}

Stmt Copied::initialize(const Expr &base, const Expr &index) const {
  return Store{inCopy(base, index), relaxation.fold ? emptyFold(*relaxation.fold, element())
                                                    : load(element(), at(array.pointer, index))};
}

Block Copied::foldIn(const Expr &base, const Expr &index) const {
  const Fold fold = relaxation.fold.value();
  const Expr own = load(element(), inCopy(base, index));
  const Expr target =
      rows
          ? at(load(Type::Ptr, entryAt(*array.rows, pointer(), rows->first + index / rows->length)),
               rows->from + index % rows->length)
          : at(array.pointer, index);
  return when(isAllStored ? boolean(true) : differs(own, emptyFold(fold, element())),
              {Store{target, applyFold(fold, load(element(), target), own)}});
}

Block Copied::foldCopies(const Var &copies, const Expr &count, const Expr &begin,
                         const Expr &end) const {
  const auto foldCopy = [&](const Expr &number) {
    Block code;
    const Var copy = define(code, array.name + "_copy", baseOf(copies, number), element());
    code.push_back(
        repeat("element", begin, end, [&](const Var &index) { return foldIn(copy, index); }));
    return code;
  };
  return count.asInteger() == 1 ? foldCopy(i64(0))
                                : Block{repeat("other", i64(0), count, foldCopy)};
}

Block Copied::sumIntoFirst(const Var &copies, const Expr &count, const Expr &begin, const Expr &end,
                           const Var &overflows) const {
  Block code;
  const Var total = define(code, array.name + "_total", baseOf(copies, i64(0)), element());
  code.push_back(repeat("other", i64(1), count, [&](const Var &other) {
    Block adding;
    const Var copy = define(adding, array.name + "_copy", baseOf(copies, other), element());
    adding.push_back(repeat("element", begin, end, [&](const Var &index) -> Block {
      return {setElement(total, index, elementOf(total, index) + elementOf(copy, index))};
    }));
    return adding;
  }));
  code.push_back(repeat("element", begin, end, [&](const Var &index) -> Block {
    return {Assign{overflows,
                   overflows + cast(Type::I64, negation(isFinite(elementOf(total, index))))}};
  }));
  return code;
}

Expr Copied::mostFixedCopies() const {
  return max(i64(fixedCopyBytes) / stride, i64(leastFixedCopies));
}

std::vector<Copied> copiedArraysOf(const Model &model, const Phase &phase, Block &host) {
  std::vector<Copied> copied;
  for (const Relaxation &relaxation : phase.relaxations) {
    const Array &array = model.arrays[relaxation.array];
    if (array.kind == Array::Kind::Scalar ||
        (relaxation.kind != Kind::Private && relaxation.kind != Kind::Reduction))
      continue;
    if (array.rows) {
      copied.push_back(copiedRowsOf(model, relaxation, host));
      continue;
    }
    const Expr low = let(host, array.name + "_from", array.span.value().low);
    const Expr high = let(host, array.name + "_to", max(array.span.value().high, low));
    const Expr origin =
        let(host, array.name + "_origin", binary(Op::BitAnd, low, i64(-copyAlignment)));
    const Expr bytes =
        saturatingSum(saturatingSum(high, saturatingProduct(origin, i64(-1))), i64(copyAlignment));
    copied.push_back(
        {relaxation, array, low, high, origin,
         let(host, array.name + "_stride", binary(Op::BitAnd, bytes, i64(-copyAlignment))),
         storesToAll(model, relaxation.array).asInteger() == 1});
  }
  return copied;
}

} // namespace parcc::lowering
