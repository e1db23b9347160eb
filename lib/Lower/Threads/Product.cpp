// Writes a contraction with packed panels and register tiles (Goto and van de Geijn, 2008):
//
//   for (i …)                                  for (each block of k) {
//     for (j …)                                  pack b and a into panels;
//       for (k …)                         to     for (each pair of panels) registerTile();
//         c[i][j] += a[i][k] * b[k][j];        }
#include "../Domain.h"
#include "RegisterTile.h"
#include "Team.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// A left panel of this depth stays in the first cache, and all right panels in the second.
constexpr std::int64_t blockDepth = 256, mostRightBytes = 768 * 1024, leftBytes = 1080 * 1024;
/// Multiples of every machine's register tile.
constexpr std::int64_t rowUnit = 12, columnUnitBytes = 128;

/// A stretch of the rows or of the columns, cut into panels as wide as the register tile.
struct Side {
  unsigned loop;
  Expr width;
  Expr first = {}, last = {};

  Expr panels() const { return (last - first) / width + i64(1); }
  Expr startOf(const Expr &panel) const { return first + panel * width; }
};

class ProductWriter {
public:
  ProductWriter(Team &team, const Phase &phase, const Contraction &contraction,
                const std::vector<Window> &windows, llvm::function_ref<Block(const Block &)> place)
      : team(team), lowering(team.lowering), model(lowering.model), phase(phase),
        contraction(contraction), statement(model.statements[contraction.statement]),
        windows(windows), place(place), type(contraction.target.name->type),
        domain(lowering, phase, contraction, windows) {}

  Block run() {
    Block block = when(domain.isInhabited(), writeBlocks());
    while (!domain.fixed.empty()) {
      const unsigned loop = domain.fixed.back();
      domain.fixed.pop_back();
      const auto [first, last] = domain.boundsOf(loop, domain.onto({loop}));
      block = when(domain.isInhabited(), {For{dimensionOf(loop), first, last + i64(1), 1, block}});
    }
    return block;
  }

private:
  Team &team;
  Lowering &lowering;
  const Model &model;
  const Phase &phase;
  const Contraction &contraction;
  const Statement &statement;
  const std::vector<Window> &windows;
  llvm::function_ref<Block(const Block &)> place;
  Type type;
  Domain domain;

  Side rows{contraction.row, tileRows()}, columns{contraction.column, tileColumns(type)};
  Var left, right, isUsed;
  Expr steps;                ///< in this block of the depth
  Expr firstStep;            ///< the value of a single depth loop
  std::vector<Var> counters; ///< of several, for each step

  const Var &dimensionOf(unsigned loop) const { return domain.dimensionOf(loop); }
  const isl::id &idOf(unsigned loop) const { return domain.idOf(loop); }

  Block writeBlocks() {
    Block block;
    left = define(block, "left", team.workspace("left", leftBytes), type);
    right = define(block, "right", team.workspace("right", mostRightBytes), type);
    const Range allRows = domain.rangeOf(rows.loop, block),
                allColumns = domain.rangeOf(columns.loop, block);
    std::vector<Range> depths;
    Expr depth = i64(1);
    for (const unsigned loop : contraction.depth)
      depth = depth * depths.emplace_back(domain.rangeOf(loop, block)).count;
    depth = let(block, "depth", depth);
    const Expr blocks = let(block, "blocks", ceilDiv(depth, i64(blockDepth)));
    if (depths.size() > 1)
      for (const unsigned loop : contraction.depth)
        counters.push_back(allocate(block, dimensionOf(loop)->name + "_at", Type::I64, blockDepth));
    if (contraction.guard)
      isUsed = allocate(block, "is_used", Type::Bool, blockDepth);

    const std::int64_t stepBytes = blockDepth * sizeOf(type);
    const std::int64_t mostRows =
        leftBytes / (stepBytes * leftSlotsOf(contraction)) / rowUnit * rowUnit;
    const Expr rightBytes = limited(call(Type::I64, "parcc_cache_bytes", {}) * i64(3) / i64(8),
                                    i64(mostRightBytes / 8), i64(mostRightBytes));
    const Expr mostColumns =
        let(block, "most_columns",
            rightBytes / i64(blockDepth * std::ssize(contraction.right) * columnUnitBytes) *
                i64(columnUnitBytes / sizeOf(type)));
    const auto inStretches = [&](Side &side, const Range &all, const Expr &most,
                                 llvm::function_ref<Block()> code) {
      const std::string &name = dimensionOf(side.loop)->name;
      return repeat(name + "_stretch", i64(0), ceilDiv(all.count, most), [&](const Var &number) {
        Block each;
        side.first = let(each, name + "_block", all.first + number * most);
        side.last = let(each, name + "_block_last", min(side.first + most - i64(1), all.last()));
        append(each, code());
        return each;
      });
    };
    block.push_back(repeat("block", i64(0), blocks, [&](const Var &number) {
      Block each;
      const Expr begin = let(each, "begin", cutAt(depth, number, blocks));
      steps = let(each, "steps", cutAt(depth, number + i64(1), blocks) - begin);
      firstStep = depths.front().first + begin;
      if (!counters.empty())
        each.push_back(listCounters(depths, begin));
      each.push_back(inStretches(rows, allRows, i64(mostRows), [&] {
        Block code = packLeft();
        code.push_back(inStretches(columns, allColumns, mostColumns,
                                   [&]() -> Block { return {packRight(), updateTiles()}; }));
        return code;
      }));
      return each;
    }));
    return block;
  }

  Stmt listCounters(const std::vector<Range> &depths, const Expr &begin) const {
    return repeat("step", i64(0), steps, [&](const Var &step) {
      Block each;
      for (const auto &[array, value] : llvm::zip(counters, coordinatesOf(begin + step, depths)))
        each.push_back(setElement(array, step, value));
      return each;
    });
  }

  /// Runs `code` for each lane that has instances, and `padding` for the others.
  Block eachLane(const Side &side, const Expr &start, const Expr &exists,
                 llvm::function_ref<Block(const Expr &lane)> code,
                 llvm::function_ref<Block(const Expr &lane)> padding) const {
    const auto at = [&](const Expr &lane) {
      return Substitution{{dimensionOf(side.loop), start + lane}};
    };
    const auto isInside = [&](const Expr &lane) {
      return both(atMost(start + lane, side.last), substitute(exists, at(lane)));
    };
    const Stmt whole = repeat("lane", i64(0), side.width,
                              [&](const Var &lane) { return substitute(code(lane), at(lane)); });
    For independent = *whole.as<For>();
    independent.independent = !contraction.guard;
    const Stmt partial = repeat("lane", i64(0), side.width, [&](const Var &lane) -> Block {
      return {If{isInside(lane), substitute(code(lane), at(lane)), padding(lane)}};
    });
    return {If{both(substitute(exists, at(i64(0))), isInside(side.width - i64(1))),
               {independent},
               {partial}}};
  }

  Stmt pack(const Side &side, const Var &buffer, const std::vector<Contraction::Operand> &operands,
            std::int64_t slots) const {
    const bool isLeft = &side == &rows;
    const auto packOne = [&](const Expr &panel, const Expr &step) {
      Block block;
      for (const auto &[index, loop] : llvm::enumerate(contraction.depth))
        block.push_back(Assign{dimensionOf(loop), counters.empty()
                                                      ? firstStep + step
                                                      : elementOf(counters[index], step)});
      const Var packed =
          define(block, "packed",
                 addressOf(buffer, (panel * steps + step) * i64(slots) * side.width), type);
      const auto padding = [&](const Expr &lane) {
        Block zeros;
        for (std::int64_t slot = 0; slot < slots; ++slot)
          zeros.push_back(setElement(packed, i64(slot) * side.width + lane, constant(type, 0)));
        return zeros;
      };
      const auto values = [&](const Expr &lane) -> Block {
        Block stores;
        for (const auto &[slot, operand] : llvm::enumerate(operands))
          stores.push_back(setElement(packed, i64(slot) * side.width + lane, operand.value));
        if (!contraction.guard || !isLeft)
          return stores;
        append(stores, {setElement(packed, i64(slots - 1) * side.width + lane, constant(type, 1)),
                        setElement(isUsed, step, boolean(true))});
        return {If{contraction.guard, stores, padding(lane)}};
      };
      // What the guard keeps every row from reading may not exist.
      const Expr exists =
          both(contraction.guard && !isLeft ? elementOf(isUsed, step) : boolean(true),
               domain.pairExists(side.loop, contraction.depth.front()));
      append(block,
             eachLane(side, let(block, "start", side.startOf(panel)), exists, values, padding));
      return block;
    };
    if (domain.isContiguousAlong(side.loop, isLeft ? columns.loop : rows.loop))
      return repeat("step", i64(0), steps, [&](const Var &step) -> Block {
        return {repeat("panel", i64(0), side.panels(),
                       [&](const Var &panel) { return packOne(panel, step); })};
      });
    return repeat("panel", i64(0), side.panels(), [&](const Var &panel) -> Block {
      return {repeat("step", i64(0), steps, [&](const Var &step) { return packOne(panel, step); })};
    });
  }

  Block packLeft() const {
    Block block;
    if (contraction.guard)
      block.push_back(repeat("step", i64(0), steps, [&](const Var &step) -> Block {
        return {setElement(isUsed, step, boolean(false))};
      }));
    block.push_back(pack(rows, left, contraction.left, leftSlotsOf(contraction)));
    return {lowering.outline(FunctionKind::Task, "pack_left",
                             "Copies the left operands into panels, a few rows high.", block)};
  }

  Stmt packRight() const {
    return lowering.outline(
        FunctionKind::Task, "pack_right",
        "Copies the right operands into panels, two vectors wide.",
        {pack(columns, right, contraction.right, std::ssize(contraction.right))});
  }

  Stmt updateTiles() {
    return repeat("row_panel", i64(0), rows.panels(), [&](const Var &down) -> Block {
      return {repeat("column_panel", i64(0), columns.panels(), [&](const Var &across) {
        Block block;
        const auto windowOf = [&](const Side &side, const Expr &panel) {
          const std::string &name = dimensionOf(side.loop)->name;
          const Var first = define(block, name + "_tile", side.startOf(panel));
          return Window{first, define(block, name + "_tile_last",
                                      min(first + side.width - i64(1), side.last))};
        };
        const Window tall = windowOf(rows, down), wide = windowOf(columns, across);
        append(block, updateTile(tall, wide, down, across));
        return block;
      })};
    });
  }

  isl::pw_aff parameterOf(const Var &var) { return poly::parameter(lowering.symbols.idOf(var)); }

  isl::set within(unsigned loop, const Window &window) {
    const isl::pw_aff value = poly::parameter(idOf(loop));
    return parameterOf(window.first)
        .le_set(value)
        .intersect(value.le_set(parameterOf(window.last)));
  }

  /// The steps that every target of the tile takes run in registers; the others as plain loops.
  Block updateTile(const Window &tall, const Window &wide, const Expr &down, const Expr &across) {
    const unsigned along = contraction.depth.front();
    const isl::set targets = domain.onto({rows.loop, columns.loop});
    const isl::set inTile = within(rows.loop, tall).intersect(within(columns.loop, wide));
    const auto withoutTargets = [&](const isl::set &set) {
      return poly::projectOut(set, {idOf(rows.loop), idOf(columns.loop)});
    };
    const isl::set slanted = domain.slant();
    const auto inRegisters = [&](const Expr &skipped, const Expr &count) {
      Block block;
      const Var tile = allocate(block, "tile", type, rowUnit * columnUnitBytes / sizeOf(type));
      append(block, moveTargets(tall, wide, tile, true));
      block.push_back(lowering::updateTile(
          lowering, contraction,
          {count,
           addressOf(left, (down * steps + skipped) * i64(leftSlotsOf(contraction)) * rows.width),
           addressOf(right, (across * steps + skipped) * i64(std::ssize(contraction.right)) *
                                columns.width),
           tile}));
      append(block, moveTargets(tall, wide, tile, false));
      return block;
    };
    const bool isBox = domain.pairExists(rows.loop, columns.loop).asInteger() == 1;
    const Expr hasTargets =
        isBox ? boolean(true)
              : lowering.symbols.toExpr(withoutTargets(targets.intersect(inTile)), domain.context);
    if (!poly::involves(slanted, idOf(along)))
      return when(hasTargets, inRegisters(i64(0), steps));

    Block block;
    const Var first = define(block, "first_step", firstStep),
              last = define(block, "last_step", firstStep + steps - i64(1));
    isl::set common = within(along, {first, last});
    const isl::set bounds = poly::constraintsOn(slanted, idOf(along));
    for (const Var &row : {tall.first, tall.last})
      for (const Var &column : {wide.first, wide.last})
        common = common.intersect(
            withoutTargets(bounds.intersect(within(rows.loop, {row, row}))
                               .intersect(within(columns.loop, {column, column}))));
    const isl::set ordered =
        withoutTargets(inTile).intersect(parameterOf(first).le_set(parameterOf(last)));
    const auto [from, to] = domain.boundsOf(along, common.intersect(ordered));
    const Var commonFirst = define(block, "common_first", Expr(last) + i64(1)),
              commonLast = define(block, "common_last", last);
    append(block, when(lowering.symbols.toExpr(common.project_out_param(idOf(along)),
                                               domain.context.intersect(ordered)),
                       {Assign{commonFirst, from}, Assign{commonLast, to}}));

    const Window rest{makeVar("rest_first", Type::I64), makeVar("rest_last", Type::I64)};
    const Invoke plain = outlineRest(tall, wide, rest);
    const auto runPlain = [&](const Expr &begin, const Expr &end) {
      return when(atMost(begin, end),
                  substitute(Block{plain}, {{rest.first, begin}, {rest.last, end}}));
    };
    append(block, runPlain(first, Expr(commonFirst) - i64(1)));
    append(block,
           when(atMost(commonFirst, commonLast),
                inRegisters(Expr(commonFirst) - first, Expr(commonLast) - commonFirst + i64(1))));
    append(block, runPlain(Expr(commonLast) + i64(1), last));
    return when(hasTargets, block);
  }

  Invoke outlineRest(const Window &tall, const Window &wide, const Window &rest) {
    const auto hyperplane = [&](unsigned loop) {
      return hyperplaneOf(model, statement.loops[loop], {contraction.statement});
    };
    std::vector<Limit> limits{{hyperplane(rows.loop), tall},
                              {hyperplane(contraction.depth.front()), rest},
                              {hyperplane(columns.loop), wide}};
    for (const unsigned loop : contraction.batch)
      limits.insert(limits.begin(), {hyperplane(loop), {dimensionOf(loop), dimensionOf(loop)}});
    ScheduleForest order{ScheduleTree{contraction.statement}};
    for (const Limit &limit : llvm::reverse(limits))
      order = {ScheduleTree{.hyperplane = limit.hyperplane,
                            .children = order,
                            .carriesMemory = &limit != &limits.back()}};
    return lowering.outline(FunctionKind::Task, "edge",
                            "The steps that only some targets of a tile take.",
                            Loops(lowering, phase, windows, order, limits).write([&](StatementId) {
                              return place(statement.body);
                            }));
  }

  /// Those of the next tile in one row, which then arrive while this tile is computed.
  Block prefetchTargets(const Window &wide) const {
    const Expr placed =
        storedValueOf(place({Assign{contraction.target.name, contraction.target.value}}).front());
    if (!placed.is(Op::Load) || anyOf(placed[0], [&](const Expr &part) {
          return part.is(Op::Load) && reads(part, dimensionOf(columns.loop));
        }))
      return {};
    Block block;
    for (const std::int64_t quarters : {6, 8})
      block.push_back(Invoke{
          "__builtin_prefetch",
          {substitute(placed[0], {{dimensionOf(columns.loop),
                                   min(wide.first + columns.width * i64(quarters) / i64(4) - i64(1),
                                       columns.last)}})}});
    return block;
  }

  /// A target that the original loop does not store to may be read-only, or another thread's.
  bool mayKeepTarget() const {
    return contraction.target.value.is(Op::Load) &&
           llvm::any_of(statement.accesses,
                        [](const Access &access) { return access.isWrite && !access.isCertain; });
  }

  Block moveTargets(const Window &tall, const Window &wide, const Var &tile, bool intoTile) const {
    const Expr &target = contraction.target.value;
    return {repeat("row", i64(0), rows.width, [&](const Var &row) {
      const auto promoted = [&](const Expr &lane) {
        return addressOf(tile, row * columns.width + lane);
      };
      const auto move = [&](const Expr &lane) -> Block {
        const Expr kept = load(type, promoted(lane));
        if (intoTile)
          return place({Store{promoted(lane), target}});
        return place(when(mayKeepTarget() ? differs(kept, target) : boolean(true),
                          {assignTo(target, kept)}));
      };
      const auto padding = [&](const Expr &lane) {
        return intoTile ? Block{Store{promoted(lane), constant(type, 0)}} : Block();
      };
      const Expr exists = both(atMost(dimensionOf(rows.loop), tall.last),
                               domain.pairExists(rows.loop, columns.loop));
      Block block = eachLane(columns, wide.first, exists, move, padding);
      if (intoTile)
        append(block, when(substitute(exists, {{dimensionOf(columns.loop), wide.first}}),
                           prefetchTargets(wide)));
      return substitute(block, {{dimensionOf(rows.loop), Expr(tall.first) + row}});
    })};
  }
};

} // namespace

Block multiply(Team &team, const Phase &phase, const Contraction &contraction,
               const std::vector<Window> &windows, llvm::function_ref<Block(const Block &)> place) {
  return ProductWriter(team, phase, contraction, windows, place).run();
}

} // namespace parcc::lowering
