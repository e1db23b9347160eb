#include "../Domain.h"
#include "../Work.h"
#include "Session.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// A block is a square of threads, and each thread takes every sixteenth row and column of a tile.
constexpr std::int64_t side = 16, threads = side * side;

constexpr std::int64_t vectorBytes = 16;
/// With fewer on a multiprocessor, no block computes while another waits at its barrier.
constexpr std::int64_t wantedBlocks = 2;

/// How a tile's operands lie in shared memory: in two buffers, used in turn, each of `steps` rows
/// of `pitch` elements. The lines of one thread are neighbours there, and it reads them in vectors.
struct Tiling {
  Type type;
  std::int64_t operands;
  std::int64_t each; ///< rows, and columns, for a thread

  std::int64_t tile() const { return side * each; }
  /// Of a vector.
  std::int64_t width() const { return std::min<std::int64_t>(4, vectorBytes / sizeOf(type)); }
  bool hasVectors() const { return width() * sizeOf(type) == vectorBytes; }
  std::int64_t steps() const { return std::max<std::int64_t>(8, threads * width() / tile()); }
  /// The padding keeps a warp's stores in different banks, whichever way it reads its operand.
  std::int64_t pitch() const { return tile() + 4; }
  std::int64_t bufferSize() const { return steps() * pitch(); }
  /// The elements of an operand that each thread fetches in a round.
  std::int64_t fetches() const { return tile() * steps() / threads; }

  /// The row or column that is kept at `element` of the vector with this number.
  Expr lineAt(const Expr &vector, const Expr &element) const {
    return vector % i64(side) + (vector / i64(side) * i64(width()) + element) * i64(side);
  }

  /// `results` is the number of values that a thread holds for each of its points.
  Resources resources(std::int64_t results) const {
    const std::int64_t forAddresses = 24 + (8 * operands);
    const std::int64_t values = (results * each * each) + (operands * (each + fetches()));
    return {threads, forAddresses + (values * ((sizeOf(type) + 3) / 4)),
            2 * operands * bufferSize() * sizeOf(type)};
  }
};

/// Whether the index is `step` plus something that does not depend on it.
bool risesByOne(const Expr &index, const Var &step) {
  if (index.is(Op::Add) && !reads(index[0], step))
    return risesByOne(index[1], step);
  if ((index.is(Op::Add) || index.is(Op::Sub)) && !reads(index[1], step))
    return risesByOne(index[0], step);
  return index.var() == step;
}

/// Whether the value is a load, and that of the next step is its neighbour in memory.
bool isConsecutive(const Expr &value, const Var &step) {
  if (!value.is(Op::Load) || !value[0].is(Op::Offset))
    return false;
  const Expr &address = value[0];
  return address.scale() == sizeOf(value.type()) && !reads(address[0], step) &&
         risesByOne(address[1], step);
}

Stmt copyVector(const Expr &to, const Expr &from) {
  return Invoke{"parcc_copy_vector", {to, from}};
}

/// The operands of the rows or of the columns.
struct Side {
  unsigned loop, other;
  const std::vector<Contraction::Operand> &operands;
  Expr first, own; ///< of the tile, and this thread's place in it
  Range range = {};
  bool isContiguous = false; ///< in memory, along `loop`
  std::vector<Var> shared = {}, next = {};
};

class TileKernel {
public:
  TileKernel(Lowering &lowering, const Phase &phase, const std::vector<Range> &ranges,
             const Tiling &tiling)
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
  Tiling tiling;
  std::int64_t each;
  std::vector<Window> windows;
  std::vector<Range> tiles;
  std::array<Expr, 2> corner, place;
  std::unordered_map<Var, Var> scalars;
  const Expr thread = builtIn("threadIdx");

  std::int64_t tile() const { return tiling.tile(); }

  Stmt forElements(llvm::function_ref<Stmt(const Expr &element)> code) const {
    return unrolled("element", i64(tiling.width()),
                    [&](const Var &element) { return Block{code(element)}; });
  }

  /// Between registers and shared memory.
  Stmt moveVector(const Var &to, const Expr &toIndex, const Var &from,
                  const Expr &fromIndex) const {
    if (tiling.hasVectors())
      return copyVector(addressOf(to, toIndex), addressOf(from, fromIndex));
    return forElements([&](const Expr &element) {
      return setElement(to, toIndex + element, elementOf(from, fromIndex + element));
    });
  }

  /// Visits each vector that this thread fetches in a round: where it is held in the operand's
  /// `next`, and its number among those of the block.
  using Fetch = llvm::function_ref<Block(const Side &, std::size_t slot, const Expr &held,
                                         const Expr &number)>;
  Block forFetches(const std::array<Side, 2> &sides, Fetch code) const {
    const std::int64_t vectors = tiling.fetches() / tiling.width();
    Block all;
    for (const Side &one : sides)
      for (std::size_t slot = 0; slot < one.operands.size(); ++slot)
        for (std::int64_t vector = 0; vector < vectors; ++vector)
          append(all,
                 code(one, slot, i64(vector * tiling.width()), thread + i64(vector * threads)));
    return all;
  }

  /// Where a fetched vector goes in a buffer. Neighbouring threads fetch neighbours in memory: a
  /// vector holds lines at one step, or else steps of one line, two of which make a sector.
  struct Slot {
    Expr step, vector, element; ///< of its first value, with the place of that within a row
  };
  Slot slotOf(const Side &one, const Expr &number) const {
    const Expr width = i64(tiling.width()), place = number / i64(2) % i64(tile()),
               perRow = i64(tile() / tiling.width());
    if (one.isContiguous)
      return {number / perRow, number % perRow, i64(0)};
    return {(number / i64(2 * tile()) * i64(2) + number % i64(2)) * width, place / width,
            place % width};
  }

  Block share(const std::array<Side, 2> &sides, const Expr &buffer) const {
    return forFetches(
        sides,
        [&](const Side &one, std::size_t slot, const Expr &held, const Expr &number) -> Block {
          const Slot spot = slotOf(one, number);
          const Expr pitch = i64(tiling.pitch()),
                     first = buffer + spot.step * pitch +
                             (spot.vector * i64(tiling.width()) + spot.element);
          if (one.isContiguous)
            return {moveVector(one.shared[slot], first, one.next[slot], held)};
          return {forElements([&](const Expr &element) {
            return setElement(one.shared[slot], first + element * pitch,
                              elementOf(one.next[slot], held + element));
          })};
        });
  }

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
    const std::int64_t steps = tiling.steps();
    Block block;
    std::array sides{
        Side{contraction.row, contraction.column, contraction.left, corner[1], place[1]},
        Side{contraction.column, contraction.row, contraction.right, corner[0], place[0]}};
    for (Side &one : sides) {
      one.range = domain.rangeOf(one.loop, block);
      one.isContiguous = domain.isContiguousAlong(one.loop, one.other);
      for (const Contraction::Operand &operand : one.operands) {
        one.shared.push_back(
            allocate(block, operand.name->name + "_tile", type, 2 * tiling.bufferSize(), true));
        one.next.push_back(allocate(block, operand.name->name + "_next", type, tiling.fetches()));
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
    const auto fetchFrom = [&](const Expr &begin) {
      return forFetches(
          sides, [&](const Side &one, std::size_t slot, const Expr &held, const Expr &number) {
            const Slot spot = slotOf(one, number);
            const Expr &value = one.operands[slot].value, last = i64(tiling.width() - 1);
            Block code;
            const Expr step = let(code, "step", begin + spot.step);
            const Expr line = let(code, domain.dimensionOf(one.loop)->name,
                                  one.first + tiling.lineAt(spot.vector, spot.element));
            const auto stepOf = [&](const Expr &element) {
              return one.isContiguous ? step : step + element;
            };
            const auto at = [&](const Expr &expr, const Expr &element) {
              Substitution values = atStep(stepOf(element));
              values[domain.dimensionOf(one.loop)] =
                  one.isContiguous ? line + element * i64(side) : line;
              return substitute(expr, values);
            };
            const Expr isPair =
                both(isWithin(one), domain.pairExists(one.loop, contraction.depth.front()));
            const auto exists = [&](const Expr &element) {
              return both(less(stepOf(element), depth), at(isPair, element));
            };
            const Stmt singly = forElements([&](const Expr &element) {
              return setElement(one.next[slot], held + element,
                                select(exists(element), at(value, element), constant(type, 0)));
            });
            if (one.isContiguous || !tiling.hasVectors() || depths.size() > 1 ||
                !isConsecutive(value, domain.dimensionOf(contraction.depth.front()))) {
              code.push_back(singly);
              return code;
            }
            const Expr address = at(value[0], i64(0));
            const Expr isAligned =
                equal(binary(Op::BitAnd, cast(Type::I64, address), i64(vectorBytes - 1)), i64(0));
            const Expr isWhole = at(isPair, i64(0)) == at(isPair, last)
                                     ? exists(last)
                                     : both(at(isPair, i64(0)), exists(last));
            code.push_back(If{both(isWhole, isAligned),
                              {copyVector(addressOf(one.next[slot], held), address)},
                              {singly}});
            return code;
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
          Block round;
          const Expr buffer =
              let(round, "buffer", begin / i64(steps) % i64(2) * i64(tiling.bufferSize()));
          append(round, share(sides, buffer));
          round.push_back(syncThreads());
          round.push_back(Comment{"The next operands travel while these are used."});
          append(round, fetchFrom(begin + i64(steps)));
          const auto oneStep = [&](const Var &step) {
            const Expr isInstance =
                substitute(lowering.symbols.toExpr(domain.slant()), atStep(Expr(begin) + step));
            return update(contraction, sides, buffer + step * i64(tiling.pitch()), totals, row,
                          column, isInstance);
          };
          round.push_back(If{atMost(begin + i64(steps), depth),
                             {unrolled("step", i64(steps), oneStep)},
                             {repeat("step", i64(0), depth - begin, oneStep)}});
          return round;
        },
        steps));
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
    return substitute(when(domain.isInhabited(), block), batch);
  }

  Block update(const Contraction &contraction, const std::array<Side, 2> &sides, const Expr &line,
               const Var &totals, const Var &row, const Var &column, const Expr &isInstance) const {
    Block block;
    std::array<std::vector<Var>, 2> held;
    for (const auto &[one, registers] : llvm::zip(sides, held))
      for (const auto &[operand, shared] : llvm::zip(one.operands, one.shared)) {
        registers.push_back(allocate(block, operand.name->name, operand.name->type, each));
        const Expr width = i64(tiling.width());
        block.push_back(
            unrolled("vector", i64(each / tiling.width()), [&](const Var &vector) -> Block {
              return {moveVector(registers.back(), vector * width, shared,
                                 line + (one.own + vector * i64(side)) * width)};
            }));
      }
    block.push_back(forOwnPoints(row, column, [&](const Expr &index) {
      Substitution values{{contraction.target.name, elementOf(totals, index)}};
      // `index` is `down * each + across`.
      for (const auto &[one, registers, position] :
           llvm::zip(sides, held, std::array{index[0][0], index[1]}))
        for (const auto &[operand, array] : llvm::zip(one.operands, registers))
          values[operand.name] = elementOf(array, position);
      // The points of the padding may overflow.
      return when(isInstance,
                  {setElement(totals, index, substitute(speculate(contraction.update), values))});
    }));
    return block;
  }
};

} // namespace

Block launchProduct(Session &session, const Phase &phase) {
  Lowering &lowering = session.lowering;
  Phase plain = phase;
  plain.axes.resize(std::min<std::size_t>(plain.axes.size(), 3));

  const Contraction &contraction = phase.contracted.value().contractions.front();
  Tiling tiling{contraction.target.name->type,
                std::ssize(contraction.left) + std::ssize(contraction.right), 8};
  const auto residentBlocks = [&] {
    return occupancyOf(multiprocessorOf(lowering),
                       tiling.resources(std::max<std::int64_t>(std::ssize(phase.expanded), 1)))
        .blocks;
  };
  if (residentBlocks() < wantedBlocks)
    tiling.each = 4;
  if (residentBlocks() == 0) {
    lowering.noteTransform("a thread for each result, as the operands do not fit shared memory");
    return launchMap(session, plain);
  }

  Block block;
  const std::vector<Range> ranges = rangesOf(lowering, phase, block);
  TileKernel kernel(lowering, phase, ranges, tiling);
  block.push_back(
      session.launch("product", "A block for each tile of " + describe(lowering.model, phase) + '.',
                     Partials(lowering, phase, false).withScalars(kernel.body()), {kernel.blocks()},
                     {i64(threads)}, std::min(residentBlocks(), wantedBlocks)));
  return {If{isLarge(lowering, phase), block, launchMap(session, plain)}};
}

} // namespace parcc::lowering
