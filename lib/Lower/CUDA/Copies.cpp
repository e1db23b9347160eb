#include "Copies.h"
#include "../Checks.h"
#include "../HostUses.h"
#include "parcc/Transform/Pieces.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

Expr flag(const char *name) { return symbol(Type::I32, name); }
Expr joined(const Expr &flags, const Expr &more) { return binary(Op::BitOr, flags, more); }

/// Holds if an element may be read before the region has written it.
Expr needsOldValues(Lowering &lowering, const Dependences &dependences, ArrayId id) {
  const Model &model = lowering.model;
  const Array &array = model.arrays[id];
  if (llvm::all_of(accessesOf(model, id), std::mem_fn(&Access::isWrite)))
    return boolean(false);
  if (!array.isWritten || array.span.value().isDense.asInteger() == 0 ||
      !hasExactAccesses(model, id))
    return boolean(true);
  isl::set needed = poly::nothing(model.statements.front().domain.ctx());
  for (const auto &[number, statement] : llvm::enumerate(model.statements))
    for (const auto &[index, access] : llvm::enumerate(statement.accesses)) {
      if (access.array != id || access.isWrite)
        continue;
      isl::set first = access.elements.domain();
      for (const Dependence &flow : dependences.all)
        if (flow.kind == DependenceKind::True && flow.sink.statement == number &&
            flow.sink.index == index && accessAt(model, flow.source).isCertain)
          first = first.subtract(flow.pairs.range());
      needed = needed.unite(first.params()).coalesce();
    }
  return lowering.symbols.toExpr(needed);
}

/// An element that has not changed is not stored on the host either, so the runtime needs its size.
Expr storeBytesOf(const Model &model, ArrayId id) {
  std::int64_t least = sizeOf(Type::I64);
  for (const Access *access : accessesOf(model, id))
    if (access->isWrite)
      least = std::min<std::int64_t>(
          least, access->info && access->info->unaligned ? 1 : sizeOf(access->type));
  return constant(Type::I32, least) * flag("PARCC_STORE_BYTES");
}

Expr flagsOf(const Session &session, const Dependences &dependences, ArrayId id) {
  const Model &model = session.lowering.model;
  const Array &array = model.arrays[id];
  const Expr writes = array.isWritten ? joined(flag("PARCC_COPY_OUT"), storeBytesOf(model, id))
                                      : constant(Type::I32, 0);
  // A row that the nest skips may be null, and one that it barely touches may be short.
  if (array.rows)
    return joined(joined(writes, flag("(PARCC_COPY_IN | PARCC_HAS_GAPS | PARCC_IS_ROW)")),
                  array.rows->endField ? constant(Type::I32, 0)
                                       : flag("(PARCC_IS_ESTIMATE | PARCC_IS_GUESS)"));
  const Span &span = array.span.value();
  const Expr copiesIn = session.cloned.contains(id)
                            ? boolean(true)
                            : needsOldValues(session.lowering, dependences, id);
  const Expr ownsAll = array.isWritten ? storesToAll(model, id) : span.isDense;
  const Expr flags =
      joined(joined(select(copiesIn, flag("PARCC_COPY_IN"), constant(Type::I32, 0)), writes),
             select(ownsAll, constant(Type::I32, 0), flag("PARCC_HAS_GAPS")));
  return span.isWithinObject         ? flags
         : hasKnownPieces(model, id) ? joined(flags, flag("PARCC_IS_ESTIMATE"))
                                     : joined(flags, flag("(PARCC_IS_ESTIMATE | PARCC_IS_GUESS)"));
}

/// The threads' copies of such an array cover all of its span.
bool isRelaxed(const Plan &plan, ArrayId id) {
  return llvm::any_of(phasesOf(plan.steps), [&](const Phase *phase) {
    return std::ranges::count(phase->relaxations, id, &Relaxation::array) != 0;
  });
}

/// Points one entry in the copy of a table at the device's row.
Block redirectRow(const Session &session, const RowTable &rows, const Piece &row, const Expr &entry,
                  const Expr &flags) {
  const Var moved = makeVar("row_device", Type::Ptr);
  Block block{
      Invoke{"parcc_cuda_address", {session.handle, row.base, row.low, row.high, flags}, moved}};
  if (rows.endField && !rows.countedBytes) {
    const auto endOf = [&](const Expr &begin) { return offset(begin, i64(*rows.endField), 1); };
    const Expr bytes = binary(Op::Distance, load(Type::Ptr, endOf(row.entry)), row.base);
    block.push_back(Store{endOf(entry), offset(moved, bytes, 1)});
  }
  block.push_back(Store{entry, moved});
  return when(less(row.low, row.high), block);
}

/// The nest may never read the end of the last row, but its copy has that too.
Span withEndPointers(const Span &span, const RowTable &rows, const Span &listed) {
  if (!rows.endField || rows.countedBytes)
    return span;
  const auto [first, end] = entriesWithin(rows, listed.low, listed.high);
  const auto endOf = [&](const Expr &entry) {
    return entry * i64(rows.entryBytes) + i64(rows.field + *rows.endField);
  };
  return {select(less(first, end), min(span.low, endOf(first)), span.low),
          select(less(first, end), max(span.high, endOf(end - i64(1)) + i64(sizeOf(Type::Ptr))),
                 span.high)};
}

/// The device gets a copy of the table whose pointers lead to its own rows.
Block mapTable(const Session &session, ArrayId id, const std::map<ArrayId, Expr> &flags) {
  const Model &model = session.lowering.model;
  const Array &table = model.arrays[id];
  Span span = table.span.value();
  const Var copy = makeVar(table.name + "_table", Type::Ptr);
  Block rows;
  for (const ArrayId each : rowsOfTable(model, id))
    span = withEndPointers(span, *model.arrays[each].rows, *table.span);
  for (const ArrayId each : rowsOfTable(model, id))
    append(rows, forEachPiece(model, each, [&](const Piece &row) {
             const Expr entry = offset(copy, binary(Op::Distance, row.entry, table.source), 1);
             return redirectRow(session, *model.arrays[each].rows, row, entry, flags.at(each));
           }));
  return {Invoke{"parcc_cuda_duplicate", {session.handle, table.source, span.low, span.high}, copy},
          If{unequal(copy, constant(Type::Ptr, 0)), rows},
          Invoke{"parcc_cuda_map",
                 {session.handle, copy, span.low, span.high, flag("PARCC_COPY_IN")},
                 table.pointer}};
}

} // namespace

Copies planCopies(const Session &session, const Plan &plan, const Dependences &dependences) {
  const Model &model = session.lowering.model;
  Copies copies;
  std::map<ArrayId, Expr> flags;
  for (const auto &[id, array] : llvm::enumerate(model.arrays)) {
    if (!firstUseOf(model, id) || isTableOfRows(model, id))
      continue;
    flags[id] = let(copies.uses, array.name + "_copy", flagsOf(session, dependences, id));
    if (array.rows)
      append(copies.uses, fetchTable(session.lowering, *array.rows));
    append(copies.uses, forEachPiece(model, id, [&](const Piece &piece) {
             Block block;
             const std::vector<Expr> use = {
                 session.handle, piece.base, let(block, array.name + "_low", piece.low),
                 let(block, array.name + "_high", piece.high), flags[id]};
             const Invoke whole{"parcc_cuda_use", use};
             block.push_back(piece.rows && !isRelaxed(plan, id)
                                 ? withRows(whole, "parcc_cuda_use_rows", *piece.rows)
                                 : whole);
             if (!array.rows)
               copies.pointers.push_back(Invoke{"parcc_cuda_address", use, array.pointer});
             return block;
           }));
  }
  for (const auto &[id, array] : llvm::enumerate(model.arrays))
    if (array.kind == Array::Kind::Local)
      copies.pointers.push_back(
          Invoke{"parcc_cuda_allocate", {session.handle, array.span.value().high}, array.pointer});
    else if (isTableOfRows(model, id))
      append(copies.pointers, mapTable(session, id, flags));
  for (const auto &[id, deviceCopy] : session.deviceCopies) {
    const bool isResult = model.arrays[id].isLiveOut;
    copies.hasResults |= isResult;
    copies.pointers.push_back(Invoke{
        "parcc_cuda_map",
        {session.handle, session.lowering.homeOf(id), i64(0),
         i64(sizeOf(deviceCopy->pointee.value())),
         joined(flag("PARCC_COPY_IN"), isResult ? flag("PARCC_COPY_OUT") : constant(Type::I32, 0))},
        deviceCopy});
  }
  return copies;
}

} // namespace parcc::lowering
