#include "Checks.h"
#include "Measuring.h"
#include "Work.h"
#include "parcc/Transform/Pieces.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace parcc::lowering {
namespace {

/// `entry` is where the table keeps the row's pointer.
Expr bytesOfRow(const RowTable &rows, const Expr &entry) {
  const Expr field = offset(entry, i64(rows.endField.value()), 1);
  if (rows.countedBytes)
    return cast(Type::I64, load(Type::U64, field)) * i64(rows.countedBytes) + i64(rows.spareBytes);
  return binary(Op::Distance, load(Type::Ptr, field), load(Type::Ptr, entry));
}

class CheckWriter {
public:
  CheckWriter(Lowering &lowering, const AliasChecks &checks) : lowering(lowering), checks(checks) {}

  Block run(llvm::ArrayRef<Plan> plans) {
    for (const Assumption &assumption : llvm::concat<const Assumption>(
             lowering.model.assumptions, lowering.dependences.assumptions))
      check(assumption.holds, assumption.what);
    append(block, measure(lowering, !plans.empty() && !plans.front().target->runsOnHost()));
    std::set<std::pair<std::string, std::string>> named;
    for (const auto &[first, second] : checks.pairs) {
      const Piece a = pieceOf(first), b = pieceOf(second);
      const Expr areApart =
          equal(call(Type::I32, "parcc_overlap", {a.base, a.low, a.high, b.base, b.low, b.high}),
                constant(Type::I32, 0));
      const Expr areOne = either(worksInPlace(first, second), worksInPlace(second, first));
      // A container and its elements have one name.
      std::string name = quotedName(checks.areas[first].name),
                  other = quotedName(checks.areas[second].name);
      if (named.contains({other, name}))
        std::swap(name, other);
      named.emplace(name, other);
      check(either(areOne, areApart),
            (name == other ? "the parts of " + name + " do not overlap"
                           : name + " does not overlap " + other) +
                (areOne.asInteger() == 0 ? "" : ", or is the same array"));
    }
    for (const Plan &plan : plans)
      for (const Phase *phase : phasesOf(plan.steps))
        for (const Relaxation &relaxation : phase->relaxations)
          for (const ArrayId array : relaxation.readsAhead)
            checkReadable(lowering.model.arrays[array], lowering.model.arrays[array].reach.value());
    for (const Array &array : lowering.model.arrays)
      if (array.rows && array.rows->mayReadAhead) {
        const Array &table = lowering.model.arrays[array.rows->table];
        if (table.span)
          checkReadable(table, *table.span);
      }
    if (!checks.swept.empty())
      sweep(!plans.empty());
    append(block, rewriteStmts(lowering.model.region.inspection, [&](const Stmt &stmt) {
             const auto *needed = stmt.as<Require>();
             Block code = demandUnwrittenReads(stmt);
             append(code, needed ? demand(needed->condition, needed->what) : Block{stmt});
             return code;
           }));
    return block;
  }

private:
  Lowering &lowering;
  const AliasChecks &checks;
  Block block;
  std::vector<Expr> tested;
  std::map<unsigned, Piece> pieces;

  void check(const Expr &holds, const std::string &what) {
    if (holds.asInteger() == 1 || llvm::is_contained(tested, holds))
      return;
    tested.push_back(holds);
    append(block, demand(holds, what));
  }

  Block demand(const Expr &holds, const std::string &what) {
    if (!llvm::is_contained(lowering.nest.remark.checks, what))
      lowering.nest.remark.checks.push_back(what);
    return lowering.demand(holds, "cannot confirm that " + what);
  }

  /// Holds if the two areas are one, and the nest may run all the same.
  Expr worksInPlace(unsigned read, unsigned written) const {
    const auto baseOf = [&](ArrayId array) {
      while (lowering.model.arrays[array].rows)
        array = lowering.model.arrays[array].rows->table;
      return lowering.model.arrays[array].source;
    };
    for (const SharedBase *pair : checks.inPlace)
      if (pair->read == checks.areas[read].array && pair->written == checks.areas[written].array)
        return both(equal(baseOf(pair->read), baseOf(pair->written)), pair->isLaidOutAlike);
    return boolean(false);
  }

  /// The inspection runs before the nest's stores, and must not follow an index that they replace.
  Block demandUnwrittenReads(const Stmt &stmt) {
    Expr hits = boolean(false);
    for (const Expr &expr : exprsOf(stmt))
      hits = either(hits, holdsForSomeLoad(expr, [&](const Expr &read) {
                      Expr any = boolean(false);
                      for (const unsigned written : llvm::make_second_range(checks.watched)) {
                        const Piece piece = pieceOf(written);
                        any = either(any, unequal(call(Type::I32, "parcc_overlap",
                                                       {read[0], i64(0), i64(sizeOf(read.type())),
                                                        piece.base, piece.low, piece.high}),
                                                  constant(Type::I32, 0)));
                      }
                      return any;
                    }));
    return lowering.demand(negation(hits), "an indirect read overlaps what the loop writes");
  }

  void checkReadable(const Array &array, const Span &reach) {
    if (reach.isWithinObject)
      return;
    check(array.extent
              ? both(atMost(i64(0), reach.low), atMost(reach.high, array.extent))
              : unequal(call(Type::I32, "parcc_is_readable", {array.source, reach.low, reach.high}),
                        constant(Type::I32, 0)),
          "'" + array.name + "' can be read where the loop may skip it");
  }

  Piece pieceOf(unsigned index) {
    if (!pieces.contains(index)) {
      const Area &area = checks.areas[index];
      const Expr low = let(block, area.name + "_low", area.span.value().low);
      pieces[index] = {area.base, low, let(block, area.name + "_high", area.span.value().high)};
    }
    return pieces[index];
  }

  /// Listing a row costs as much as a short loop over it.
  void demandWorkForRows(const Area &area) {
    constexpr std::int64_t leastCyclesForRow = 200;
    const Model &model = lowering.model;
    const RowTable &rows = model.arrays[area.array.value()].rows.value();
    const Array &table = model.arrays[rows.table];
    if (table.rows)
      return;
    const Span &span = table.span.value();
    const auto [first, end] = entriesWithin(rows, span.low, span.high);
    const Expr count = let(block, "rows", end - first);
    const Expr trips =
        rows.endField ? cast(Type::F64,
                             bytesOfRow(rows, entryAt(rows, table.source, first + count / i64(2))) /
                                 i64(sizeOf(Type::F64)))
                      : Expr();
    const auto all = llvm::seq<StatementId>(model.statements.size());
    const Expr forRow =
        workOf(lowering, {all.begin(), all.end()}, 0, trips) / cast(Type::F64, count);
    append(block,
           lowering.demand(either(atMost(count, i64(0)),
                                  Lowering::paysFor(
                                      forRow * constant(Type::F64, leastWork / leastCyclesForRow))),
                           "too little work for each row"));
  }

  void sweep(bool isForNest) {
    const auto rows =
        llvm::find_if(checks.swept, [&](unsigned index) { return !checks.areas[index].base; });
    if (isForNest)
      demandWorkForRows(checks.areas[*rows]);
    const Var ranges = makeVar("ranges", Type::Ptr), apart = makeVar("apart", Type::I32);
    block.push_back(Invoke{"parcc_ranges_begin", {}, ranges});
    std::string tables;
    for (const unsigned index : checks.swept) {
      const Area &area = checks.areas[index];
      const auto add = [&](const Piece &piece) -> Block {
        return {Invoke{
            "parcc_ranges_add",
            {ranges, piece.base, piece.low, piece.high, constant(Type::I32, area.isWritten)}}};
      };
      const Block adding =
          area.base ? add(pieceOf(index)) : forEachPiece(lowering.model, area.array.value(), add);
      // What is read in place lies within what is written, and is checked with that.
      Expr isCovered = boolean(false);
      for (const unsigned other : checks.swept)
        isCovered = either(isCovered, worksInPlace(index, other));
      append(block, when(negation(isCovered), adding));
      if (!area.base)
        tables += (tables.empty() ? "'" : ", '") + area.name + "'";
    }
    block.push_back(Invoke{"parcc_ranges_end", {ranges}, apart});
    check(unequal(apart, constant(Type::I32, 0)),
          "the rows of " + tables + " overlap nothing that is written");
  }
};

} // namespace

std::pair<Expr, Expr> entriesWithin(const RowTable &rows, const Expr &low, const Expr &high) {
  return {floorDiv(low + i64(rows.entryBytes - 1 - rows.field), rows.entryBytes),
          floorDiv(high + i64(rows.entryBytes - sizeOf(Type::Ptr) - rows.field), rows.entryBytes)};
}

Expr entryAt(const RowTable &rows, const Expr &table, const Expr &number) {
  return offset(offset(table, number, rows.entryBytes), i64(rows.field), 1);
}

Block writeChecks(Lowering &lowering, const AliasChecks &checks, llvm::ArrayRef<Plan> plans) {
  return CheckWriter(lowering, checks).run(plans);
}

Expr holdsForSomeLoad(const Expr &expr, llvm::function_ref<Expr(const Expr &)> test) {
  Expr any = boolean(false);
  if (expr.is(Op::Select) || expr.is(Op::And) || expr.is(Op::Or)) {
    const Expr then = holdsForSomeLoad(expr[1], test),
               otherwise = expr.is(Op::Select) ? holdsForSomeLoad(expr[2], test) : any;
    return either(holdsForSomeLoad(expr[0], test),
                  select(expr.is(Op::Or) ? negation(expr[0]) : expr[0], then, otherwise));
  }
  for (const Expr &operand : expr.operands())
    any = either(any, holdsForSomeLoad(operand, test));
  return expr.is(Op::Load) ? either(any, test(expr)) : any;
}

Block forEachPiece(const Model &model, ArrayId id, llvm::function_ref<Block(const Piece &)> code) {
  const Array &array = model.arrays[id];
  if (!array.rows)
    return code({array.source, array.span.value().low, array.span->high, {}, array.span->rows});
  const RowTable &rows = *array.rows;
  const Var place = makeVar("entry_offset", Type::I64);
  const std::optional<Span> own = spanOfRow(model, id, place);
  return forEachPiece(model, rows.table, [&](const Piece &table) -> Block {
    const auto [first, end] = entriesWithin(rows, table.low, table.high);
    return {repeat("entry", first, end, [&](const Var &index) {
      Block block;
      const Expr entry = entryAt(rows, table.base, index);
      Piece row{let(block, "row", load(Type::Ptr, entry)), array.span ? array.span->low : i64(0),
                array.span ? array.span->high : Expr(), entry};
      if (rows.endField) {
        const Expr bytes = bytesOfRow(rows, entry);
        row.low = max(row.low, i64(0));
        row.high = row.high ? min(row.high, bytes) : bytes;
      }
      if (own) {
        block.push_back(Assign{place, index * i64(rows.entryBytes) + i64(rows.field)});
        row.low = max(row.low, own->low);
        row.high = min(row.high, own->high);
      }
      append(block, code(row));
      return block;
    })};
  });
}

} // namespace parcc::lowering
