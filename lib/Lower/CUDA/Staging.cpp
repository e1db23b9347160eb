#include "Session.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

constexpr std::int64_t blockRows = StagedKernel::blockRows, tileHeight = StagedKernel::height,
                       sectorBytes = 32;

using Group = StagedKernel::Tile;

class Stager {
public:
  Stager(Session &session, const Phase &phase, const StagedKernel &kernel)
      : session(session), lowering(session.lowering), model(lowering.model), phase(phase),
        statement(model.statements[phase.statements.front()]), kernel(kernel), loops(kernel.loops),
        width(kernel.width) {
    for (const Axis &axis : phase.axes)
      windows.push_back(makeWindow(axis, true));
  }

  Block run() { return launch(rangesOf(lowering, phase, host)); }

private:
  Session &session;
  Lowering &lowering;
  const Model &model;
  const Phase &phase;
  const Statement &statement;
  const StagedKernel &kernel;
  const std::vector<unsigned> &loops;
  std::int64_t width;
  std::vector<Window> windows;
  Block host;

  const Var &dimensionOf(unsigned axis) const {
    return model.loops[statement.loops[loops[axis]]].dimension;
  }

  /// Each warp takes a line of the tile that is contiguous in memory. All its loads come before its
  /// stores, so that they travel together. A corner of the halo may lie outside the array, and is
  /// then never used.
  Stmt fill(const Group &group, const Var &tile, const std::array<Expr, 2> &corner,
            const std::vector<Range> &ranges) {
    const Array &array = model.arrays[group.access->array];
    const Type type = group.access->type;
    const Expr low = let(session.host, array.name + "_from", array.span.value().low),
               high = let(session.host, array.name + "_to", array.span.value().high);
    const std::int64_t length = group.isTransposed ? StagedKernel::heightOf(group)
                                                   : kernel.widthOf(group),
                       lines = group.isTransposed ? kernel.widthOf(group)
                                                  : StagedKernel::heightOf(group),
                       loads = (length + warpSize - 1) / warpSize,
                       perSector = sectorBytes / sizeOf(type);
    const auto forLine = [&](const Expr &line) {
      const auto placeAt = [&](const Expr &along) {
        return group.isTransposed ? std::pair(line, along) : std::pair(along, line);
      };
      const auto pointAt = [&](const Expr &along) {
        Substitution values{
            {dimensionOf(0), corner[0] + placeAt(along).first + i64(group.least.x)},
            {dimensionOf(1), corner[1] + placeAt(along).second + i64(group.least.y)}};
        if (loops.size() > 2)
          values[dimensionOf(2)] = windows[2].first;
        return values;
      };
      const Expr &subscript = group.reference[0][1];
      Block block;
      // Spare lanes go before the line, so that each load starts with a sector.
      const Expr own = let(
          block, "own",
          builtIn("threadIdx") -
              (length + perSector - 1 <= loads * warpSize
                   ? binary(Op::BitAnd, substitute(subscript, pointAt(i64(0))), i64(perSector - 1))
                   : i64(0)));
      const Var values = allocate(block, "values", type, loads);
      const auto forLoads = [&](llvm::function_ref<Block(const Var &, const Expr &)> code) {
        block.push_back(unrolled("load", i64(loads), [&](const Var &number) {
          Block each;
          const Expr along = let(each, "along", own + number * i64(warpSize));
          append(each,
                 when(both(atMost(i64(0), along), less(along, i64(length))), code(number, along)));
          return each;
        }));
      };
      forLoads([&](const Var &number, const Expr &along) {
        Block each;
        Substitution point = pointAt(along);
        const Expr index = let(each, "index", substitute(subscript, point)),
                   bytes = index * i64(sizeOf(type)), &x = point[dimensionOf(0)];
        const Expr isNear =
            both(both(atMost(ranges[0].first + i64(group.least.x), x),
                      atMost(x, ranges[0].last() + i64(group.greatest.x))),
                 atMost(point[dimensionOf(1)], ranges[1].last() + i64(group.greatest.y)));
        each.push_back(
            setElement(values, number,
                       select(both(isNear, both(atMost(low, bytes), less(bytes, high))),
                              load(type, addressOf(array.pointer, index), group.reference.access()),
                              constant(type, 0))));
        return each;
      });
      forLoads([&](const Var &number, const Expr &along) -> Block {
        const auto [column, row] = placeAt(along);
        return {
            setElement(tile, row * i64(kernel.pitchOf(group)) + column, elementOf(values, number))};
      });
      return block;
    };
    const Expr warp = builtIn("threadIdx", 1);
    if (loads > 1 || lines % blockRows != 0)
      return repeat("line", warp, i64(lines), forLine, blockRows);
    return unrolled("round", i64(lines / blockRows),
                    [&](const Var &round) { return forLine(warp + round * i64(blockRows)); });
  }

  Block launch(const std::vector<Range> &ranges) {
    Block body;
    // Tiles start where sectors are likely to, so that no store fills only a part of one.
    const Expr origin = let(host, "origin", binary(Op::BitAnd, ranges[0].first, i64(-warpSize)));
    std::vector<Range> tiles{
        {i64(0), let(host, "down", ceilDiv(ranges[1].count, i64(tileHeight)))},
        {i64(0),
         let(host, "across", ceilDiv(ranges[0].count + (ranges[0].first - origin), i64(width)))}};
    if (loops.size() > 2)
      tiles.insert(tiles.begin(), ranges[2]);
    const std::vector<Expr> numbers = coordinatesOf(builtIn("blockIdx"), tiles);
    const std::array corner{
        let(body, windows[0].first->name + "_tile", origin + numbers.back() * i64(width)),
        let(body, windows[1].first->name + "_tile",
            ranges[1].first + numbers[numbers.size() - 2] * i64(tileHeight))};
    if (loops.size() > 2)
      body.push_back(Assign{windows[2].first, numbers.front()});
    std::unordered_map<Expr, Expr> staged;
    for (const Group &group : kernel.tiles) {
      const Array &array = model.arrays[group.access->array];
      // A tile also holds elements that no thread uses, which must have a value all the same.
      if (!isFilledBefore(model, group.access->array, phase.statements.front(), phase.depth))
        session.cloned.insert(group.access->array);
      const Var tile = allocate(body, array.name + "_tile", group.access->type,
                                kernel.pitchOf(group) * StagedKernel::heightOf(group), true);
      body.push_back(fill(group, tile, corner, ranges));
      for (const auto &[load, shift] : group.loads)
        staged[load] =
            elementOf(tile, (dimensionOf(1) - corner[1] + i64(shift.y - group.least.y)) *
                                    i64(kernel.pitchOf(group)) +
                                (dimensionOf(0) - corner[0] + i64(shift.x - group.least.x)));
      lowering.note(applied::Staging{array.name, group.isTransposed
                                                     ? applied::Staging::Purpose::Transposition
                                                     : applied::Staging::Purpose::Halo});
    }
    body.push_back(syncThreads());
    Block code = Loops(lowering, phase, windows).write([&](StatementId) {
      return rewriteExprs(statement.body, [&](const Expr &expr) {
        return staged.contains(expr) ? staged[expr] : expr;
      });
    });
    if (origin != ranges[0].first)
      code = when(atMost(ranges[0].first, windows[0].first), code);
    for (const auto &[axis, size, step] :
         {std::tuple(0U, width, warpSize), std::tuple(1U, tileHeight, blockRows)})
      code = {For{windows[axis].first, corner[axis] + builtIn("threadIdx", axis),
                  min(corner[axis] + i64(size), ranges[axis].first + ranges[axis].count), step,
                  code}};
    append(body, code);
    host.push_back(session.launch(
        "tiles", "A block for each tile of " + describe(model, phase) + '.',
        withEpilogue(lowering, phase, Partials(lowering, phase, false).withScalars(body)),
        {pointsOf(tiles)}, {i64(warpSize), i64(blockRows)}));
    return host;
  }
};

} // namespace

Block launchStaged(Session &session, const Phase &phase, const StagedKernel &kernel) {
  return Stager(session, phase, kernel).run();
}

} // namespace parcc::lowering
