#include "../Domain.h"
#include "../Work.h"
#include "Session.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// A block is a square of threads, and each thread takes every sixteenth row and column of a tile.
constexpr std::int64_t side = 16, threads = side * side;

/// The operands of the rows or of the columns.
struct Side {
  unsigned loop, other;
  const std::vector<Contraction::Operand> &operands;
  Expr first, own; ///< of the tile, and this thread's place in it
  Range range = {};
  std::vector<Var> shared = {}, next = {};
};

class TileKernel {
public:
  TileKernel(Lowering &lowering, const Phase &phase, const std::vector<Range> &ranges)
      : lowering(lowering), phase(phase), ranges(ranges) {
    const bool isNarrow = llvm::all_of(phase.shortcut->contractions, [](const Contraction &each) {
      return sizeOf(each.target.name->type) == 4 && each.left.size() + each.right.size() == 2;
    });
    each = isNarrow && phase.expanded.size() <= 1 ? 8 : 4;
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
    for (const Tree &tree : phase.shortcut->body) {
      const Contraction *contraction = contractionOf(*phase.shortcut, tree);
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
  std::int64_t each; ///< rows, and columns, for a thread
  std::vector<Window> windows;
  std::vector<Range> tiles;
  std::array<Expr, 2> corner, place;
  std::unordered_map<Var, Var> scalars;
  const Expr thread = builtIn("threadIdx");

  std::int64_t tile() const { return side * each; }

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
    const Domain domain(lowering, phase, contraction, {});
    const Type type = contraction.target.name->type;
    // The padding keeps a warp's stores in different banks, whichever way it reads its operand.
    const std::int64_t steps = sizeOf(type) == 4 ? 8 : 16,
                       pitch = tile() + (sizeOf(type) == 4 ? 4 : 1),
                       fetches = tile() * steps / threads;
    Block block;
    std::array sides{
        Side{contraction.row, contraction.column, contraction.left, corner[1], place[1]},
        Side{contraction.column, contraction.row, contraction.right, corner[0], place[0]}};
    for (Side &one : sides) {
      one.range = domain.rangeOf(one.loop, block);
      for (const Contraction::Operand &operand : one.operands) {
        one.shared.push_back(
            allocate(block, operand.name->name + "_tile", type, steps * pitch, true));
        one.next.push_back(allocate(block, operand.name->name + "_next", type, fetches));
      }
    }
    std::vector<Range> depths;
    Expr depth = i64(1);
    for (const unsigned loop : contraction.depth)
      depth = depth * depths.emplace_back(domain.rangeOf(loop, block)).count;
    depth = let(block, "depth", depth);
    const auto isWithin = [&](const Side &one) {
      const Var &value = domain.dimensionOf(one.loop);
      return both(atMost(one.range.first, value), atMost(value, one.range.last()));
    };
    const auto atStep = [&](const Expr &step) {
      Substitution values;
      for (const auto &[loop, value] : llvm::zip(contraction.depth, coordinatesOf(step, depths)))
        values[domain.dimensionOf(loop)] = value;
      return values;
    };
    // Neighbouring threads fetch neighbours in memory.
    const auto forFetches =
        [&](llvm::function_ref<Stmt(const Side &, std::size_t slot, const Var &fetch,
                                    const Expr &line, const Expr &step)>
                code) {
          Block all;
          for (const Side &one : sides)
            for (std::size_t slot = 0; slot < one.operands.size(); ++slot)
              all.push_back(unrolled("fetch", i64(fetches), [&](const Var &fetch) -> Block {
                const Expr number = thread + fetch * i64(threads);
                return {domain.isContiguousAlong(one.loop, one.other)
                            ? code(one, slot, fetch, number % i64(tile()), number / i64(tile()))
                            : code(one, slot, fetch, number / i64(steps), number % i64(steps))};
              }));
          return all;
        };
    const auto fetchFrom = [&](const Expr &begin) {
      return forFetches([&](const Side &one, std::size_t slot, const Var &fetch, const Expr &line,
                            const Expr &step) {
        Substitution values = atStep(begin + step);
        values[domain.dimensionOf(one.loop)] = one.first + line;
        const Expr exists =
            both(less(begin + step, depth),
                 both(isWithin(one), domain.pairExists(one.loop, contraction.depth.front())));
        return setElement(
            one.next[slot], fetch,
            substitute(select(exists, one.operands[slot].value, constant(type, 0)), values));
      });
    };

    const Expr &target = contraction.target.value;
    const Var &row = domain.dimensionOf(contraction.row),
              &column = domain.dimensionOf(contraction.column);
    const Expr isTarget = both(both(isWithin(sides[0]), isWithin(sides[1])),
                               domain.pairExists(contraction.row, contraction.column));
    const Var totals = allocate(block, "totals", type, each * each);
    block.push_back(forOwnPoints(row, column, [&](const Expr &index) {
      return inElements({setElement(totals, index, select(isTarget, target, constant(type, 0)))},
                        scalars, index);
    }));
    append(block, fetchFrom(i64(0)));
    block.push_back(repeat(
        "begin", i64(0), depth,
        [&](const Var &begin) {
          Block round = forFetches([&](const Side &one, std::size_t slot, const Var &fetch,
                                       const Expr &line, const Expr &step) {
            return setElement(one.shared[slot], step * i64(pitch) + line,
                              elementOf(one.next[slot], fetch));
          });
          round.push_back(syncThreads());
          round.push_back(Comment{"The next operands travel while these are used."});
          append(round, fetchFrom(begin + i64(steps)));
          round.push_back(unrolled("step", i64(steps), [&](const Var &step) {
            const Expr isInstance =
                substitute(lowering.symbols.toExpr(domain.slant()), atStep(Expr(begin) + step));
            return when(
                less(Expr(begin) + step, depth),
                update(contraction, sides, step * i64(pitch), totals, row, column, isInstance));
          }));
          round.push_back(syncThreads());
          return round;
        },
        steps));
    block.push_back(forOwnPoints(row, column, [&](const Expr &index) {
      return when(isTarget,
                  inElements({assignTo(target, elementOf(totals, index))}, scalars, index));
    }));

    Substitution batch;
    for (const auto &[axis, window] : llvm::drop_begin(llvm::zip(phase.axes, windows), 2))
      for (const unsigned loop : contraction.batch)
        if (poly::coefficient(axis.member.values.at(contraction.statement), loop) != 0)
          batch[domain.dimensionOf(loop)] = window.first;
    return substitute(when(domain.isInhabited(), block), batch);
  }

  Block update(const Contraction &contraction, const std::array<Side, 2> &sides, const Expr &line,
               const Var &totals, const Var &row, const Var &column, const Expr &isInstance) const {
    Block block;
    std::array<std::vector<Var>, 2> held;
    for (const auto &[one, registers] : llvm::zip(sides, held))
      for (const auto &[operand, shared] : llvm::zip(one.operands, one.shared)) {
        registers.push_back(allocate(block, operand.name->name, operand.name->type, each));
        block.push_back(unrolled("index", i64(each), [&](const Var &index) -> Block {
          return {setElement(registers.back(), index,
                             elementOf(shared, line + one.own + index * i64(side)))};
        }));
      }
    block.push_back(forOwnPoints(row, column, [&](const Expr &index) {
      Substitution values{{contraction.target.name, elementOf(totals, index)}};
      // `index` is `down * each + across`.
      for (const auto &[one, registers, position] :
           llvm::zip(sides, held, std::array{index[0][0], index[1]}))
        for (const auto &[operand, array] : llvm::zip(one.operands, registers))
          values[operand.name] = elementOf(array, position);
      return when(isInstance,
                  {setElement(totals, index,
                              substitute(withWrapping(contraction.target.name, contraction.update),
                                         values))});
    }));
    return block;
  }
};

} // namespace

Block launchProduct(Session &session, const Phase &phase) {
  Lowering &lowering = session.lowering;
  Block block;
  const std::vector<Range> ranges = rangesOf(lowering, phase, block);
  TileKernel kernel(lowering, phase, ranges);
  block.push_back(
      session.launch("product", "A block for each tile of " + describe(lowering.model, phase) + '.',
                     Partials(lowering, phase, false).withScalars(kernel.body()), {kernel.blocks()},
                     {i64(threads)}));
  Phase plain = phase;
  plain.axes.resize(std::min<std::size_t>(plain.axes.size(), 3));
  return {If{isLarge(lowering, phase), block, launchMap(session, plain)}};
}

} // namespace parcc::lowering
