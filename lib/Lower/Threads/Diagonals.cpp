// Writes a tile that runs by its anti-diagonals, as the plan asks.
#include "Team.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// A smaller tile has mostly short diagonals.
constexpr std::int64_t leastRows = 16, leastColumns = 32;
/// Of each diagonal in a buffer. It holds the cells above the tile, and keeps the others aligned.
constexpr std::int64_t margin = 16;

class DiagonalWriter {
public:
  DiagonalWriter(Team &team, const Phase &phase, const Window &tall, const Window &wide)
      : team(team), phase(phase), sweep(phase.diagonals.value()), tall(tall), wide(wide),
        pitch(phase.axes[0].strip + margin) {
    const Model &model = team.lowering.model;
    const std::vector<LoopIndex> &loops = model.statements[phase.statements.front()].loops;
    down = model.loops[loops[phase.depth]].dimension, across = model.loops[loops.back()].dimension;
  }

  /// Whether the cells of a row lie side by side, which the plan has only estimated.
  Expr areRowsDense() const {
    Expr dense = boolean(true);
    for (const DiagonalSweep::Table &table : sweep.tables)
      dense = both(dense, equal(binary(Op::Distance, at(table.address, i64(0), i64(1)),
                                       at(table.address, i64(0), i64(0))),
                                i64(sizeOf(table.value->type))));
    return dense;
  }

  Block run() {
    height = let(block, "height", tall.last - tall.first + i64(1));
    width = let(block, "width", wide.last - wide.first + i64(1));
    for (const DiagonalSweep::Operand &operand : sweep.operands)
      pack(operand);
    for (const DiagonalSweep::Table &table : sweep.tables)
      keep(table);
    Block each = loads;
    append(each, substitute(sweep.cell, counters(row, column)));
    append(each, stores);
    const For vector{
        row, max(diagonal - width + i64(1), i64(0)), min(diagonal + i64(1), height), 1, each, {},
        true};
    block.push_back(For{diagonal, i64(0), height + width - i64(1), 1, {vector}});
    append(block, copiesOut);
    return block;
  }

private:
  Team &team;
  const Phase &phase;
  const DiagonalSweep &sweep;
  const Window &tall, &wide;
  const std::int64_t pitch;
  Var down, across; ///< the dimensions of the two loops
  const Var diagonal = makeVar("diagonal", Type::I64), row = makeVar("row", Type::I64);
  const Expr column = Expr(diagonal) - row;
  Expr height, width;
  Block block, loads, stores, copiesOut;
  unsigned buffers = 0;

  Substitution counters(const Expr &below, const Expr &right) const {
    return {{down, tall.first + below}, {across, wide.first + right}};
  }
  Expr at(const Expr &expr, const Expr &below, const Expr &right) const {
    return substitute(expr, counters(below, right));
  }

  Expr placeOf(const Expr &number, const Expr &below) const {
    return (number + i64(2 * DiagonalSweep::reach)) * i64(pitch) + below + i64(margin);
  }

  Var skewedBuffer(Type type) {
    const std::int64_t diagonals =
        phase.axes[0].strip + phase.axes[1].strip + 2 * DiagonalSweep::reach;
    return define(
        block, "skewed",
        team.workspace("skewed" + std::to_string(++buffers), diagonals * pitch * sizeOf(type)),
        type);
  }

  void copyIn(const Var &buffer, const Expr &value, const Range &rows, const Range &columns) {
    block.push_back(
        repeat("row", rows.first, rows.first + rows.count, [&](const Var &below) -> Block {
          return {repeat("column", columns.first, columns.first + columns.count,
                         [&](const Var &right) -> Block {
                           return {setElement(buffer, placeOf(Expr(below) + right, below),
                                              at(value, below, right))};
                         })};
        }));
  }

  /// Along a diagonal the columns fall, so their operands are packed in reverse.
  void pack(const DiagonalSweep::Operand &operand) {
    const auto &[value, variable] = operand;
    const bool isOfRow = !reads(value, across);
    if (!isOfRow && reads(value, down)) {
      const Var buffer = skewedBuffer(value.type());
      copyIn(buffer, value, {i64(0), height}, {i64(0), width});
      loads.push_back(Assign{variable, elementOf(buffer, placeOf(diagonal, row))});
      return;
    }
    const Var buffer =
        define(block, "packed",
               team.workspace("packed" + std::to_string(++buffers),
                              phase.axes[isOfRow ? 0 : 1].strip * sizeOf(value.type())),
               value.type());
    const Expr last = width - i64(1);
    block.push_back(
        repeat("place", i64(0), isOfRow ? height : width, [&](const Var &place) -> Block {
          return {setElement(buffer, place, at(value, place, last - place))};
        }));
    loads.push_back(
        Assign{variable, elementOf(buffer, isOfRow ? Expr(row) : last - diagonal + row)});
  }

  void keep(const DiagonalSweep::Table &table) {
    const Type type = table.value->type;
    const Var buffer = skewedBuffer(type);
    for (const auto &[value, up, left] : table.neighbours) {
      if (up > 0)
        copyIn(buffer, load(type, table.address), {i64(-up), i64(up)}, {i64(-left), width});
      if (left > 0)
        copyIn(buffer, load(type, table.address), {i64(0), height - i64(up)},
               {i64(-left), i64(left)});
      loads.push_back(
          Assign{value, elementOf(buffer, placeOf(diagonal - i64(up + left), row - i64(up)))});
    }
    stores.push_back(setElement(buffer, placeOf(diagonal, row), table.value));
    const Var starts = allocate(copiesOut, "rows", Type::Ptr, phase.axes[0].strip);
    copiesOut.push_back(repeat("row", i64(0), height, [&](const Var &below) -> Block {
      return {setElement(starts, below, at(table.address, below, i64(0)))};
    }));
    copiesOut.push_back(Invoke{"parcc_unskew",
                               {starts, addressOf(buffer, placeOf(i64(0), i64(0))), i64(pitch),
                                height, width, i64(sizeOf(type))}});
  }
};

/// Whether the windows hold only cells of the interior.
Expr isInterior(Lowering &lowering, const Phase &phase, const std::vector<Window> &windows) {
  const isl::set &interior = phase.diagonals.value().interior;
  isl::set box = isl::set::universe(interior.space());
  for (const auto &[dimension, window] : llvm::enumerate(windows)) {
    const isl::pw_aff value = poly::coordinate(interior.space(), dimension);
    const auto end = [&](const Var &var) {
      return poly::parameter(lowering.symbols.idOf(var)).insert_domain(interior.space());
    };
    box = box.intersect(value.ge_set(end(window.first))).intersect(value.le_set(end(window.last)));
  }
  return negation(lowering.symbols.toExpr(box.subtract(interior).params().coalesce(),
                                          contextOf(lowering, phase, windows)));
}

} // namespace

Block sweepDiagonals(Team &team, const Phase &phase, const std::vector<Window> &tile,
                     llvm::function_ref<Block(const std::vector<Window> &)> writePlain) {
  Lowering &lowering = team.lowering;
  const isl::set &interior = phase.diagonals.value().interior;
  Block block{Comment{"The rows above the interior, the columns to its left, and then the rest."}};
  const Expr exists = lowering.symbols.toExpr(interior.params(), contextOf(lowering, phase, tile));
  const auto startOf = [&](const char *name, unsigned axis) {
    const Expr first = select(exists, lowering.symbols.toExpr(poly::boundsOf(interior, axis).first),
                              tile[axis].first);
    return let(block, name, limited(first, tile[axis].first, tile[axis].last + i64(1)));
  };
  const Expr top = startOf("top", 0), left = startOf("left", 1);
  const std::vector<Window> parts = {makeWindow(phase.axes[0]), makeWindow(phase.axes[1])};
  const Window &tall = parts[0], &wide = parts[1];
  block.push_back(repeat("part", i64(0), i64(3), [&](const Var &part) {
    const Expr isAbove = equal(part, i64(0)), isLeft = equal(part, i64(1)),
               isRest = equal(part, i64(2));
    Block each{Assign{tall.first, select(isAbove, tile[0].first, top)},
               Assign{tall.last, select(isAbove, top - i64(1), tile[0].last)},
               Assign{wide.first, select(isRest, left, tile[1].first)},
               Assign{wide.last, select(isLeft, left - i64(1), tile[1].last)}};
    DiagonalWriter writer(team, phase, tall, wide);
    const Expr isLarge = both(atMost(tall.first + i64(leastRows - 1), tall.last),
                              atMost(wide.first + i64(leastColumns - 1), wide.last));
    append(each,
           when(both(atMost(tall.first, tall.last), atMost(wide.first, wide.last)),
                {If{both(both(isLarge, isInterior(lowering, phase, parts)), writer.areRowsDense()),
                    writer.run(), writePlain(parts)}}));
    return each;
  }));
  lowering.hasFasterLoop = true;
  return block;
}

} // namespace parcc::lowering
