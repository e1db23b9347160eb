#include "../Stores.h"
#include "Session.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

constexpr std::int64_t blockRows = 8, tileHeight = 32, widestHalo = 4, sectorBytes = 32;
/// A wider tile has less halo for its area, and is worth some occupancy.
constexpr std::int64_t widestTile = 128, leastOccupancy = 75;
/// With fewer loads of one tile, the cache does as well.
constexpr std::size_t leastReuse = 3;

struct Shift {
  std::int64_t x = 0, y = 0;
};

/// Loads of one array that differ by small constant shifts along x and y.
struct Group {
  const Access *access;
  isl::multi_aff subscripts;
  Expr reference;
  bool isTransposed;
  std::vector<std::pair<Expr, Shift>> loads = {};
  Shift least = {}, greatest = {};
  Var tile = {};
};

/// The one load that the access stands for.
Expr loadOf(const Statement &statement, const Access &access) {
  std::vector<Expr> loads;
  forEachExpr(statement.body, [&](const Expr &expr) {
    if (expr.is(Op::Load) && expr.access() == access.info && !llvm::is_contained(loads, expr))
      loads.push_back(expr);
  });
  const auto sharesInfo = [&](const Access &other) { return other.info == access.info; };
  return access.info && loads.size() == 1 && llvm::count_if(statement.accesses, sharesInfo) == 1
             ? loads.front()
             : Expr();
}

std::optional<Shift> shiftBetween(const isl::multi_aff &from, const isl::multi_aff &to, unsigned x,
                                  unsigned y) {
  const isl::multi_aff difference = to.sub(from);
  for (std::int64_t reach = 0; reach <= widestHalo; ++reach)
    for (Shift shift{-reach, -reach}; shift.y <= reach;
         shift = shift.x < reach ? Shift{shift.x + 1, shift.y} : Shift{-reach, shift.y + 1}) {
      bool matches = true;
      for (int index = 0; matches && index < static_cast<int>(from.size()); ++index)
        matches =
            difference.at(index).is_cst() &&
            difference.at(index).constant_val().eq(shift.x * poly::coefficient(from.at(index), x) +
                                                   shift.y * poly::coefficient(from.at(index), y));
      if (matches)
        return shift;
    }
  return std::nullopt;
}

class Stager {
public:
  Stager(Session &session, const Phase &phase)
      : session(session), lowering(session.lowering), model(lowering.model), phase(phase),
        statement(model.statements[phase.statements.front()]) {}

  std::optional<Block> run() {
    if (phase.statements.size() != 1 || phase.axes.size() < 2 || phase.relaxedLoops == 0 ||
        statement.loops.size() != phase.depth + phase.axes.size())
      return std::nullopt;
    for (const Axis &axis : phase.axes) {
      unsigned loop = phase.depth;
      while (poly::coefficient(axis.hyperplane.values.begin()->second, loop) == 0)
        ++loop;
      loops.push_back(loop);
      windows.push_back(makeWindow(axis, true));
    }
    for (const Access &access : statement.accesses)
      add(access);
    std::erase_if(groups, [](const Group &group) {
      return !group.isTransposed && group.loads.size() < leastReuse;
    });
    width = llvm::any_of(groups, [](const Group &group) { return group.isTransposed; })
                ? warpSize
                : widestTile;
    const std::vector<Range> ranges = rangesOf(lowering, phase, host);
    while (width > warpSize && (occupancy().percent < leastOccupancy ||
                                ranges[0].count.asInteger().value_or(width) <= width / 2))
      width /= 2;
    while (occupancy().blocks == 0)
      groups.pop_back();
    return groups.empty() ? std::nullopt : std::optional(launch(ranges));
  }

private:
  Session &session;
  Lowering &lowering;
  const Model &model;
  const Phase &phase;
  const Statement &statement;
  std::vector<unsigned> loops; ///< of x, y and z
  std::vector<Window> windows;
  std::vector<Group> groups;
  std::int64_t width = 0;
  Block host;

  Occupancy occupancy() const {
    std::int64_t bytes = 0;
    for (const Group &group : groups)
      bytes += pitchOf(group) * heightOf(group) * sizeOf(group.access->type);
    return occupancyOf(multiprocessorOf(lowering),
                       {warpSize * blockRows, registersOf(statement.body), bytes});
  }

  std::int64_t widthOf(const Group &group) const {
    return width + group.greatest.x - group.least.x;
  }
  static std::int64_t heightOf(const Group &group) {
    return tileHeight + group.greatest.y - group.least.y;
  }
  /// Odd, so that a column lies in different banks.
  std::int64_t pitchOf(const Group &group) const { return widthOf(group) | 1; }
  const Var &dimensionOf(unsigned axis) const {
    return model.loops[statement.loops[loops[axis]]].dimension;
  }

  void add(const Access &access) {
    const Array &array = model.arrays[access.array];
    const bool isWritten = llvm::any_of(statement.accesses, [&](const Access &other) {
      return other.array == access.array && other.isWrite;
    });
    const Expr load = array.kind == Array::Kind::Memory && array.span && !isWritten &&
                              access.isAffine && !access.flat
                          ? loadOf(statement, access)
                          : Expr();
    if (!load || !load[0].is(Op::Offset) || hasLoad(load[0]) ||
        access.type != array.pointer->pointee || !access.elements.is_single_valued())
      return;
    const VarSet own = assignedVars(statement.body);
    const isl::pw_multi_aff function = access.elements.as_pw_multi_aff();
    const std::int64_t alongX = std::abs(access.strides[loops[0]].value_or(0)),
                       alongY = std::abs(access.strides[loops[1]].value_or(0));
    if (function.n_piece() != 1 || alongX == 0 || alongY == 0 ||
        std::min(alongX, alongY) != sizeOf(access.type) || anyOf(load, [&](const Expr &part) {
          return own.contains(part.var()) || part.is(Op::Div) || part.is(Op::Rem) ||
                 part.is(Op::Select);
        }))
      return;
    isl::multi_aff subscripts;
    function.foreach_piece([&](const isl::set &where, const isl::multi_aff &piece) {
      if (statement.domain.is_subset(where))
        subscripts = piece;
    });
    if (subscripts.is_null() || subscripts.involves_locals())
      return;
    for (Group &group : groups)
      if (const auto shift =
              group.access->array == access.array && group.access->strides == access.strides
                  ? shiftBetween(group.subscripts, subscripts, loops[0], loops[1])
                  : std::nullopt) {
        group.loads.emplace_back(load, *shift);
        group.least = {std::min(group.least.x, shift->x), std::min(group.least.y, shift->y)};
        group.greatest = {std::max(group.greatest.x, shift->x),
                          std::max(group.greatest.y, shift->y)};
        return;
      }
    groups.push_back({&access, subscripts, load, alongX > alongY, {{load, Shift()}}});
  }

  /// Each warp takes a line of the tile that is contiguous in memory. All its loads come before its
  /// stores, so that they travel together. A corner of the halo may lie outside the array, and is
  /// then never used.
  Stmt fill(const Group &group, const std::array<Expr, 2> &corner,
            const std::vector<Range> &ranges) {
    const Array &array = model.arrays[group.access->array];
    const Type type = group.access->type;
    const Expr low = let(session.host, array.name + "_from", array.span.value().low),
               high = let(session.host, array.name + "_to", array.span.value().high);
    const std::int64_t length = group.isTransposed ? heightOf(group) : widthOf(group),
                       lines = group.isTransposed ? widthOf(group) : heightOf(group),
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
            setElement(group.tile, row * i64(pitchOf(group)) + column, elementOf(values, number))};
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
    for (Group &group : groups) {
      const Array &array = model.arrays[group.access->array];
      // A tile also holds elements that no thread uses, which must have a value all the same.
      if (!isFilledBefore(model, group.access->array, phase.statements.front(), phase.depth))
        session.cloned.insert(group.access->array);
      group.tile = allocate(body, array.name + "_tile", group.access->type,
                            pitchOf(group) * heightOf(group), true);
      body.push_back(fill(group, corner, ranges));
      for (const auto &[load, shift] : group.loads)
        staged[load] =
            elementOf(group.tile, (dimensionOf(1) - corner[1] + i64(shift.y - group.least.y)) *
                                          i64(pitchOf(group)) +
                                      (dimensionOf(0) - corner[0] + i64(shift.x - group.least.x)));
      lowering.noteTransform("staged " + array.name + " in shared memory" +
                             (group.isTransposed ? ", to read it by rows" : ", with a halo"));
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
    host.push_back(session.launch("tiles",
                                  "A block for each tile of " + describe(model, phase) + '.',
                                  Partials(lowering, phase, false).withScalars(body),
                                  {pointsOf(tiles)}, {i64(warpSize), i64(blockRows)}));
    return host;
  }
};

} // namespace

std::optional<Block> launchStaged(Session &session, const Phase &phase) {
  return Stager(session, phase).run();
}

} // namespace parcc::lowering
