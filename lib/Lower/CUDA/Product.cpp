// Writes a `ContractionKernel`: the tile of results that each thread keeps in registers.
#include "../Work.h"
#include "Filling.h"
#include "OperandPipeline.h"
#include "Session.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

constexpr std::int64_t side = ContractionKernel::side;

class TileKernel {
public:
  TileKernel(Lowering &lowering, const Phase &phase, const std::vector<Range> &ranges,
             const ContractionKernel &tiling)
      : lowering(lowering), phase(phase), ranges(ranges), tiling(tiling), each(tiling.each) {
    // The axes are the columns, the rows, and then the batch.
    for (const auto &[index, axis] : llvm::enumerate(phase.axes)) {
      windows.push_back(makeWindow(axis, true));
      tiles.insert(tiles.begin(), {i64(0), index < 2 ? ceilDiv(ranges[index].count, i64(tile()))
                                                     : ranges[index].count});
    }
  }

  Expr blocks() const { return pointsOf(tiles); }

  Block body() {
    Block block;
    const std::vector<Expr> numbers = coordinatesOf(builtIn("blockIdx"), tiles);
    for (const auto &[index, number] : llvm::enumerate(llvm::reverse(numbers)))
      if (index < 2)
        corner[index] = let(block, windows[index].first->name + "_tile",
                            ranges[index].first + number * i64(tile()));
      else
        block.push_back(Assign{windows[index].first, ranges[index].first + number});
    place = {let(block, "across", thread % i64(side)), let(block, "down", thread / i64(side))};
    for (const ArrayId id : phase.expanded) {
      const Var &scalar = lowering.model.arrays[id].source;
      scalars[scalar] = allocate(block, scalar->name, scalar->type, each * each);
      block.push_back(unrolled("index", i64(each * each), [&](const Var &index) -> Block {
        return {setElement(scalars[scalar], index, constant(scalar->type, 0))};
      }));
    }
    for (const ScheduleTree &tree : phase.contracted->body) {
      const Contraction *contraction = contractionOf(*phase.contracted, tree);
      if (contraction)
        append(block, contract(*contraction));
      else
        block.push_back(forOwnPoints(windows[1].first, windows[0].first, [&](const Expr &index) {
          return when(both(atMost(windows[0].first, ranges[0].last()),
                           atMost(windows[1].first, ranges[1].last())),
                      Loops(lowering, phase, windows, {tree}).write([&](StatementId id) {
                        return inElements(lowering.model.statements[id].body, scalars, index);
                      }));
        }));
    }
    return block;
  }

private:
  Lowering &lowering;
  const Phase &phase;
  const std::vector<Range> &ranges;
  ContractionKernel tiling;
  std::int64_t each;
  std::vector<Window> windows;
  std::vector<Range> tiles;
  std::array<Expr, 2> corner, place;
  std::unordered_map<Var, Var> scalars;
  const Expr thread = builtIn("threadIdx");

  std::int64_t tile() const { return tiling.tile(); }

  Stmt forOwnPoints(const Var &row, const Var &column,
                    llvm::function_ref<Block(const Expr &index)> code) const {
    return unrolled("row", i64(each), [&](const Var &down) -> Block {
      return {unrolled("column", i64(each), [&](const Var &across) {
        return substitute(code(down * i64(each) + across),
                          {{row, corner[1] + place[1] + down * i64(side)},
                           {column, corner[0] + place[0] + across * i64(side)}});
      })};
    });
  }

  Block contract(const Contraction &contraction) {
    // In a triangle, a tile may need only a part of the depth, or none.
    Block bounds, block;
    std::vector<Window> ownTile;
    if (phase.load != Phase::Load::Even)
      for (const auto &[axis, range, first] : llvm::zip(phase.axes, ranges, corner)) {
        const Window &window = ownTile.emplace_back(makeWindow(axis));
        append(bounds, {Assign{window.first, first},
                        Assign{window.last, min(first + i64(tile() - 1), range.last())}});
      }
    const Domain domain(lowering, phase, contraction, ownTile);
    const Type type = contraction.target.name->type;
    const OperandPipeline operands(domain, contraction, tiling, corner, place, block);
    const Expr &target = contraction.target.value;
    const Var &row = domain.dimensionOf(contraction.row),
              &column = domain.dimensionOf(contraction.column);
    const Expr isTarget =
        both(operands.isWithinRanges(), domain.pairExists(contraction.row, contraction.column));
    const Var totals = allocate(block, "totals", type, each * each);
    block.push_back(forOwnPoints(row, column, [&](const Expr &index) {
      return inElements({setElement(totals, index, select(isTarget, target, constant(type, 0)))},
                        scalars, index);
    }));
    append(block, accumulate(contraction, domain, operands, totals));
    block.push_back(Comment{"Addresses are computed again, so that no register has to keep them."});
    for (const Expr &own : place)
      block.push_back(Invoke{"parcc_afresh", {own}, own.var()});
    block.push_back(forOwnPoints(row, column, [&](const Expr &index) {
      return when(isTarget,
                  inElements({assignTo(target, elementOf(totals, index))}, scalars, index));
    }));

    Substitution batch;
    for (const auto &[axis, window] : llvm::drop_begin(llvm::zip(phase.axes, windows), 2))
      for (const unsigned loop : contraction.batch)
        if (poly::coefficient(axis.hyperplane.values.at(contraction.statement), loop) != 0)
          batch[domain.dimensionOf(loop)] = window.first;
    append(bounds, substitute(when(domain.isInhabited(), block), batch));
    return bounds;
  }

  /// Goes through the depth, some steps at a time.
  Block accumulate(const Contraction &contraction, const Domain &domain,
                   const OperandPipeline &operands, const Var &totals) const {
    const std::int64_t steps = tiling.steps();
    const auto runRound = [&](const Var &begin) {
      Block round;
      const Expr buffer =
          let(round, "buffer", begin / i64(steps) % i64(2) * i64(tiling.bufferSize()));
      append(round, operands.share(buffer));
      round.push_back(syncThreads());
      round.push_back(Comment{"The next operands travel while these are used."});
      append(round, operands.fetch(begin + i64(steps)));
      const auto oneStep = [&](const Var &step) {
        const Expr isInstance = substitute(lowering.symbols.toExpr(domain.slant()),
                                           operands.loopsAt(Expr(begin) + step));
        Block block;
        const OperandPipeline::Registers held =
            operands.load(buffer + step * i64(tiling.pitch()), block);
        block.push_back(update(contraction, domain, held, totals, isInstance));
        return block;
      };
      round.push_back(If{atMost(begin + i64(steps), operands.depth()),
                         {unrolled("step", i64(steps), oneStep)},
                         {repeat("step", i64(0), operands.depth() - begin, oneStep)}});
      return round;
    };
    Block block = operands.fetch(i64(0));
    block.push_back(repeat("begin", i64(0), operands.depth(), runRound, steps));
    return block;
  }

  Stmt update(const Contraction &contraction, const Domain &domain,
              const OperandPipeline::Registers &held, const Var &totals,
              const Expr &isInstance) const {
    return forOwnPoints(
        domain.dimensionOf(contraction.row), domain.dimensionOf(contraction.column),
        [&](const Expr &index) {
          Substitution values{{contraction.target.name, elementOf(totals, index)}};
          // `index` is `down * each + across`.
          for (const auto &[operand, array] : llvm::zip(contraction.left, held.left))
            values[operand.name] = elementOf(array, index[0][0]);
          for (const auto &[operand, array] : llvm::zip(contraction.right, held.right))
            values[operand.name] = elementOf(array, index[1]);
          // The points of the padding may overflow.
          return when(isInstance, {setElement(totals, index,
                                              substitute(speculate(contraction.update), values))});
        });
  }
};

} // namespace

Block launchProduct(Session &session, const Phase &phase, const ContractionKernel &tiling) {
  Lowering &lowering = session.lowering;
  Block block;
  const std::vector<Range> ranges = rangesOf(lowering, phase, block);
  const auto withRegisterTile = [&](std::int64_t each) -> Block {
    ContractionKernel chosen = tiling;
    chosen.each = each;
    TileKernel kernel(lowering, phase, ranges, chosen);
    return {session.launch(
        each == tiling.each ? "product" : "product_" + std::to_string(chosen.tile()) + "_wide",
        "A block for each tile of " + describe(lowering.model, phase) + '.',
        Partials(lowering, phase, false).withScalars(kernel.body()), {kernel.blocks()},
        {i64(ContractionKernel::threads)}, tiling.residentBlocks)};
  };
  const auto inTiles = [&] {
    append(block, branchOn(registerTileFor(lowering, tiling, countsOf(ranges)), withRegisterTile));
    return block;
  };
  return branch(isLarge(lowering, phase, phase.depth), inTiles,
                [&] { return launchMap(session, phase); });
}

} // namespace parcc::lowering
