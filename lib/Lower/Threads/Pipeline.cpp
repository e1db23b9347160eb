// Writes a wavefront as a pipeline of tiles (DOACROSS), with waits between neighbours and no
// barrier:
//
//   for (i …)                                       for (row = rank; …; row += size)
//     for (j …)                                to     for (column …)
//       a[i][j] = a[i - 1][j] + a[i][j - 1];            wait(row - 1), tile(), post(row);
#include "../Work.h"
#include "Team.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {

/// Rows of tiles are dealt in turn. A tile waits for the one above it, which implies all that come
/// before it on both axes; a row's last ticket says that it is done.
Block lowerPipeline(Team &team, const Phase &phase) {
  Lowering &lowering = team.lowering;
  Block block;
  std::vector<Range> ranges = rangesOf(lowering, phase, block);
  if (team.share)
    llvm::copy(team.share->box, ranges.begin());
  const Range &down = ranges[0], &across = ranges[1];
  // Tiles shrink until every thread has several.
  const Expr share = limited(down.count / (i64(2) * team.size), i64(1), i64(phase.axes[0].strip));
  // The rows of a tile that is swept along its diagonals fill whole vectors.
  constexpr std::int64_t lanes = 16;
  const Expr unit =
      let(block, "unit",
          phase.diagonals ? select(less(share, i64(lanes)), i64(1), i64(lanes)) : i64(1));
  const Expr height = let(block, "height", phase.diagonals ? share / unit * unit : share);
  const Expr rowLength = rowLengthOf(lowering, phase, phase.axes[1], across.count);
  // A rank's box is narrow already, and a lone thread has no other to hand its columns to.
  const Expr columns = team.share ? i64(4) * team.size - i64(3) : i64(4) * team.size;
  const Expr width =
      let(block, "width", limited(rowLength / columns, i64(1), i64(phase.axes[1].strip)));
  // Every thread gets as many rows, unless they must line up with the columns.
  const Expr fewest = ceilDiv(down.count, height),
             units = let(block, "units", phase.diagonals ? ceilDiv(down.count, unit) : down.count);
  const Expr rows =
      let(block, "rows",
          phase.contracted ? fewest : min(ceilDiv(fewest, team.size) * team.size, units));
  const auto startOf = [&](const Expr &row) {
    return down.first +
           min(phase.contracted ? row * height : cutAt(units, row, rows) * unit, down.count);
  };
  const Expr perRow = let(block, "tickets_per_row", ceilDiv(across.count, width) + i64(1));

  const Window tall = makeWindow(phase.axes[0]), wide = makeWindow(phase.axes[1]);
  std::vector<Window> windows{tall, wide};
  for (std::size_t index = 2; index < ranges.size(); ++index) {
    windows.push_back(makeWindow(phase.axes[index]));
    append(block, {Assign{windows.back().first, ranges[index].first},
                   Assign{windows.back().last, ranges[index].last()}});
  }
  const Var row = define(block, "row", team.rank);
  // The last row of tiles leaves its work arrays behind.
  Substitution workArrays;
  for (const Copied &each : copiedArraysOf(lowering.model, phase, team.host)) {
    const Var copies = team.reserve(each.array.name + "_copies", std::nullopt,
                                    saturatingProduct(each.stride, team.threads));
    workArrays[each.array.pointer] =
        select(both(boolean(each.relaxation.keepsLast), equal(row, rows - i64(1))),
               each.array.pointer, each.baseOf(copies, team.rank));
  }
  const auto bodyOf = [&](StatementId id) { return lowering.model.statements[id].body; };
  const Invoke task =
      outlineTile(team, phase, writePiece(team, phase, windows, bodyOf), workArrays);

  const auto awaitAbove = [&](const Expr &ticket) {
    const Expr above = Expr(row) - i64(1);
    return when(less(i64(0), row), {team.await(above % team.size, above * perRow + ticket)});
  };
  Block eachRow{Assign{tall.first, startOf(row)},
                Assign{tall.last, startOf(Expr(row) + i64(1)) - i64(1)}};
  Reach reach = reachOf(lowering, phase, phase.axes[1], tall);
  if (team.share) {
    reach.first = max(reach.first, across.first);
    reach.last = min(reach.last, across.last());
    reach.exists = both(reach.exists, atMost(reach.first, reach.last));
  }
  append(eachRow,
         when(reach.exists,
              {repeat("column", (reach.first - across.first) / width,
                      (reach.last - across.first) / width + i64(1), [&](const Var &column) {
                        Block each{
                            Assign{wide.first, across.first + column * width},
                            Assign{wide.last, min(wide.first + width - i64(1), across.last())}};
                        append(each, awaitAbove(column + i64(1)));
                        append(each, {task, team.post(row * perRow + column + i64(1))});
                        return each;
                      })}));
  append(eachRow, awaitAbove(perRow));
  append(eachRow, {team.post(row * perRow + perRow), Assign{row, Expr(row) + team.size}});
  block.push_back(repeatWhile(less(row, rows), eachRow));
  block.push_back(Assign{team.tickets, team.tickets + rows * perRow});
  return block;
}

} // namespace parcc::lowering
