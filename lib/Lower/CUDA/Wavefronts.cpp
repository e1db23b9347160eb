// Writes a `WavefrontKernel`.
#include "Session.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

using Table = WavefrontKernel::Table;
using Use = WavefrontKernel::Use;

/// Whether the point that owns the element runs before the one that reads it.
bool looksBack(const Use &use) {
  return use.shift.x <= 0 && use.shift.y <= 0 && use.shift.x + use.shift.y < 0;
}

/// Some rows or columns, counted from the first of the tile.
struct Interval {
  std::int64_t first, count;
};

/// A table's part of one tile, with its halo, in shared memory. A cell is the element of a point.
/// Only cells that the tile's points read are loaded, and only those that they write are stored.
class TableTile {
public:
  TableTile(Session &session, const Phase &phase, const WavefrontKernel &kernel, const Table &table,
            const std::vector<Window> &tile, Block &block)
      : session(session), lowering(session.lowering), phase(phase), kernel(kernel), table(table),
        tile(tile), array(lowering.model.arrays[table.first().array]),
        shared(allocate(block, array.name + "_tile", table.first().type, kernel.elementsOf(table),
                        true)) {
    lowering.note(applied::Staging{array.name, applied::Staging::Purpose::Halo});
    // A cell that is loaded in case the tile reads it before writing it must have a value.
    if (array.kind == Array::Kind::Local || llvm::any_of(table.uses, [](const Use &use) {
          return !use.access->isWrite && !looksBack(use);
        }))
      session.cloned.insert(table.first().array);
  }

  /// The sides of the halo come one by one, so that each is loaded by many threads at once.
  Block load() const {
    const Shift &least = table.least, &greatest = table.greatest;
    const Interval inside{0, kernel.side}, across{least.x, kernel.side + greatest.x - least.x};
    Block block;
    for (const auto &[rows, columns] : {std::pair(Interval{least.y, -least.y}, across),
                                        {inside, {least.x, -least.x}},
                                        {inside, inside},
                                        {inside, {kernel.side, greatest.x}},
                                        {{kernel.side, greatest.y}, across}})
      append(block, move(rows, columns, false));
    return block;
  }
  Block store() const { return move({0, kernel.side}, {0, kernel.side}, true); }

  /// The code of a statement, with its accesses of the table made to the tile.
  Block redirect(StatementId statement, const Block &code) const {
    Replacements addresses;
    for (const Use &use : table.uses)
      if (use.statement == statement)
        addresses[use.access->address] =
            cellAt(dimensionOf(use, 0) + i64(use.shift.y), dimensionOf(use, 1) + i64(use.shift.x));
    return replace(code, addresses);
  }

private:
  Session &session;
  Lowering &lowering;
  const Phase &phase;
  const WavefrontKernel &kernel;
  const Table &table;
  const std::vector<Window> &tile;
  const Array &array;
  Var shared;
  const std::array<Var, 2> cell = {makeVar("row", Type::I64), makeVar("column", Type::I64)};

  const Var &dimensionOf(const Use &use, unsigned axis) const {
    const Model &model = lowering.model;
    return model.loops[model.statements[use.statement].loops[phase.depth + axis]].dimension;
  }
  isl::pw_aff parameterOf(const Var &var) const {
    return poly::parameter(lowering.symbols.idOf(var));
  }

  Expr cellAt(const Expr &row, const Expr &column) const {
    return addressOf(shared,
                     (row - tile[0].first - i64(table.least.y)) * i64(kernel.pitchOf(table)) +
                         (column - tile[1].first - i64(table.least.x)));
  }

  /// In parameters: the values of `cell` that the use touches in this tile.
  isl::set cellsOf(const Use &use) const {
    isl::set instances = instancesWithin(lowering, phase, use.statement, limitsOf(phase, tile))
                             .intersect(use.access->elements.domain());
    for (const auto &[axis, shift] : llvm::enumerate(std::array{use.shift.y, use.shift.x}))
      instances = instances.intersect(poly::coordinate(instances.space(), phase.depth + axis)
                                          .add_constant(shift)
                                          .bind(lowering.symbols.idOf(cell[axis])));
    return instances.params();
  }

  isl::set contextFor(const Interval &rows, const Interval &columns) const {
    isl::set context = contextOf(lowering, phase, tile);
    for (const auto &[window, own, lines] : llvm::zip(tile, cell, std::array{rows, columns})) {
      const isl::pw_aff first = parameterOf(window.first);
      context =
          context.intersect(parameterOf(window.last).lt_set(first.add_constant(kernel.side)))
              .intersect(parameterOf(own).ge_set(first.add_constant(lines.first)))
              .intersect(parameterOf(own).lt_set(first.add_constant(lines.first + lines.count)));
    }
    return context;
  }

  /// Between the cell and the array, at the use's own address.
  Block moveCell(const Use &use) const {
    const Access &access = *use.access;
    const Expr address =
        substitute(access.address, {{dimensionOf(use, 0), cell[0] - i64(use.shift.y)},
                                    {dimensionOf(use, 1), cell[1] - i64(use.shift.x)}});
    const Expr own = cellAt(cell[0], cell[1]);
    if (access.isWrite)
      return {Store{address, ir::load(access.type, own), access.info}};
    const Stmt fetch = Store{own, ir::load(access.type, address, access.info)};
    if (access.isCertain)
      return {fetch};
    // What the data may keep the loop from reading need not exist.
    const Expr byte = binary(Op::Distance, address, array.pointer);
    return when(both(atMost(let(session.host, array.name + "_from", array.span.value().low), byte),
                     less(byte, let(session.host, array.name + "_to", array.span.value().high))),
                {fetch});
  }

  Block move(const Interval &rows, const Interval &columns, bool stores) const {
    if (rows.count == 0 || columns.count == 0)
      return {};
    const isl::set context = contextFor(rows, columns);
    isl::set written = poly::nothing(context.ctx()), done = written;
    for (const Use &use : table.uses)
      if (use.access->isWrite)
        written = written.unite(cellsOf(use));
    Block code;
    for (const Use &use : table.uses) {
      if (use.access->isWrite != stores)
        continue;
      isl::set cells = cellsOf(use).intersect(context).subtract(done);
      if (looksBack(use))
        cells = cells.subtract(written);
      if (cells.is_empty())
        continue;
      append(code, when(lowering.symbols.toExpr(cells.coalesce(), context), moveCell(use)));
      done = done.unite(cells).coalesce();
    }
    if (code.empty())
      return {};
    const auto atNumber = [&](const Var &number) {
      const Expr length = i64(table.isTransposed ? rows.count : columns.count);
      const Expr along = number % length, line = number / length;
      Block each{
          Assign{cell[0], tile[0].first + i64(rows.first) + (table.isTransposed ? along : line)},
          Assign{cell[1],
                 tile[1].first + i64(columns.first) + (table.isTransposed ? line : along)}};
      append(each, code);
      return each;
    };
    return {repeat("cell", builtIn("threadIdx"), i64(rows.count * columns.count), atNumber,
                   kernel.side)};
  }
};

/// A block runs the points within the windows, one diagonal after another.
Block runTile(Session &session, const Phase &phase, const WavefrontKernel &kernel,
              const std::vector<Window> &tile) {
  Lowering &lowering = session.lowering;
  Block block;
  std::vector<TableTile> tables;
  for (const Table &table : kernel.tables)
    append(block, tables.emplace_back(session, phase, kernel, table, tile, block).load());
  if (!tables.empty())
    block.push_back(syncThreads());

  const std::vector<Window> point{makeWindow(phase.axes[0], true), makeWindow(phase.axes[1], true)};
  const Var &row = point[0].first, &column = point[1].first;
  const Block code = Loops(lowering, phase, point).write([&](StatementId id) {
    Block body = lowering.model.statements[id].body;
    for (const TableTile &table : tables)
      body = table.redirect(id, body);
    return body;
  });
  const Expr isInside = both(atMost(row, tile[0].last),
                             both(atMost(tile[1].first, column), atMost(column, tile[1].last)));
  const Expr lastStep = (Expr(tile[0].last) - tile[0].first) + (Expr(tile[1].last) - tile[1].first);
  block.push_back(Assign{row, tile[0].first + builtIn("threadIdx")});
  block.push_back(repeat("step", i64(0), lastStep + i64(1), [&](const Var &step) -> Block {
    return {Assign{column, Expr(tile[1].first) + step - builtIn("threadIdx")}, If{isInside, code},
            syncThreads()};
  }));
  for (const TableTile &table : tables)
    append(block, table.store());
  return block;
}

} // namespace

Block launchWavefront(Session &session, const Phase &phase, const WavefrontKernel &kernel) {
  Lowering &lowering = session.lowering;
  Block block;
  const std::vector<Range> ranges = rangesOf(lowering, phase, block);
  const std::vector<Window> tile{makeWindow(phase.axes[0]), makeWindow(phase.axes[1])};
  const Expr side = i64(kernel.side);
  const Expr rows = let(block, "rows", ceilDiv(ranges[0].count, side));
  const Expr columns = let(block, "columns", ceilDiv(ranges[1].count, side));
  block.push_back(repeat("diagonal", i64(0), rows + columns - i64(1), [&](const Var &diagonal) {
    Block each, body;
    const Expr firstRow = let(each, "first_row", max(diagonal - columns + i64(1), i64(0)));
    const Expr endRow = let(each, "end_row", min(diagonal + i64(1), rows));
    const Expr row = let(body, "tile_row", firstRow + builtIn("blockIdx"));
    for (const auto &[range, window, index] :
         llvm::zip(ranges, tile, std::array{row, diagonal - row})) {
      body.push_back(Assign{window.first, range.first + index * side});
      body.push_back(Assign{window.last, min(window.first + i64(kernel.side - 1), range.last())});
    }
    append(body, runTile(session, phase, kernel, tile));
    each.push_back(session.launch(
        "diagonal",
        "A block for each tile on one diagonal of " + describe(lowering.model, phase) + '.',
        Partials(lowering, phase, false).withScalars(body), {endRow - firstRow}, {side}));
    return each;
  }));
  return block;
}

} // namespace parcc::lowering
