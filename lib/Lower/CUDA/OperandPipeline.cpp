#include "OperandPipeline.h"
#include "Vectors.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

constexpr std::int64_t blockSide = ContractionKernel::side;

} // namespace

OperandPipeline::OperandPipeline(const Domain &domain, const Contraction &contraction,
                                 const ContractionKernel &tiling, const std::array<Expr, 2> &corner,
                                 const std::array<Expr, 2> &place, Block &block)
    : domain(domain), contraction(contraction), tiling(tiling),
      sides{Side{contraction.row, contraction.column, contraction.left, corner[1], place[1]},
            Side{contraction.column, contraction.row, contraction.right, corner[0], place[0]}},
      steps(i64(1)) {
  for (Side &side : sides) {
    side.range = domain.rangeOf(side.loop, block);
    side.isContiguous = domain.isContiguousAlong(side.loop, side.other);
    for (const Contraction::Operand &operand : side.operands) {
      const std::string &name = operand.name->name;
      side.shared.push_back(
          allocate(block, name + "_tile", tiling.type, 2 * tiling.bufferSize(), true));
      side.next.push_back(allocate(block, name + "_next", tiling.type, tiling.fetches()));
    }
  }
  for (const unsigned loop : contraction.depth)
    steps = steps * depths.emplace_back(domain.rangeOf(loop, block)).count;
  steps = let(block, "depth", steps);
}

Substitution OperandPipeline::loopsAt(const Expr &step) const {
  Substitution values;
  for (const auto &[loop, value] : llvm::zip(contraction.depth, coordinatesOf(step, depths)))
    values[domain.dimensionOf(loop)] = value;
  return values;
}

Expr OperandPipeline::isWithin(const Side &side) const {
  const Var &value = domain.dimensionOf(side.loop);
  return both(atMost(side.range.first, value), atMost(value, side.range.last()));
}

Stmt OperandPipeline::forElements(llvm::function_ref<Stmt(const Expr &)> code) const {
  return unrolled("element", i64(tiling.width()),
                  [&](const Var &element) { return Block{code(element)}; });
}

/// Between registers and shared memory.
Stmt OperandPipeline::moveVector(const Var &to, const Expr &toIndex, const Var &from,
                                 const Expr &fromIndex) const {
  if (tiling.hasVectors())
    return copyVector(addressOf(to, toIndex), addressOf(from, fromIndex));
  return forElements([&](const Expr &element) {
    return setElement(to, toIndex + element, elementOf(from, fromIndex + element));
  });
}

std::vector<OperandPipeline::Vector> OperandPipeline::vectors() const {
  const Expr width = i64(tiling.width()), two = i64(2),
             perRow = i64(tiling.tile() / tiling.width());
  std::vector<Vector> all;
  for (const Side &side : sides)
    for (std::size_t operand = 0; operand < side.operands.size(); ++operand)
      for (std::int64_t own = 0; own < tiling.fetches() / tiling.width(); ++own) {
        const Expr held = i64(own * tiling.width()),
                   inBlock = builtIn("threadIdx") + i64(own * ContractionKernel::threads);
        const Expr place = inBlock / two % i64(tiling.tile());
        all.push_back(side.isContiguous
                          ? Vector{side, operand, held, inBlock / perRow, inBlock % perRow, i64(0)}
                          : Vector{side, operand, held,
                                   (inBlock / i64(2 * tiling.tile()) * two + inBlock % two) * width,
                                   place / width, place % width});
      }
  return all;
}

Block OperandPipeline::fetch(const Vector &vector, const Expr &begin) const {
  const Side &side = vector.side;
  const Var &next = side.next[vector.operand], &dimension = domain.dimensionOf(side.loop);
  const Expr &value = side.operands[vector.operand].value, last = i64(tiling.width() - 1);
  Block code;
  const Expr step = let(code, "step", begin + vector.step);
  const Expr inTile =
      vector.number % i64(blockSide) +
      (vector.number / i64(blockSide) * i64(tiling.width()) + vector.element) * i64(blockSide);
  const Expr line = let(code, dimension->name, side.first + inTile);
  const auto stepOf = [&](const Expr &element) {
    return side.isContiguous ? step : step + element;
  };
  const auto at = [&](const Expr &expr, const Expr &element) {
    Substitution values = loopsAt(stepOf(element));
    values[dimension] = side.isContiguous ? line + element * i64(blockSide) : line;
    return substitute(expr, values);
  };
  const Expr isPair = both(isWithin(side), domain.pairExists(side.loop, contraction.depth.front()));
  const auto exists = [&](const Expr &element) {
    return both(less(stepOf(element), steps), at(isPair, element));
  };
  const Stmt singly = forElements([&](const Expr &element) {
    return setElement(next, vector.held + element,
                      select(exists(element), at(value, element), constant(tiling.type, 0)));
  });
  if (side.isContiguous || !tiling.hasVectors() || depths.size() > 1 ||
      !isConsecutive(value, domain.dimensionOf(contraction.depth.front()))) {
    code.push_back(singly);
    return code;
  }
  const Expr address = at(value[0], i64(0));
  const Expr isAligned =
      equal(binary(Op::BitAnd, cast(Type::I64, address), i64(ContractionKernel::vectorBytes - 1)),
            i64(0));
  const Expr isWhole = at(isPair, i64(0)) == at(isPair, last)
                           ? exists(last)
                           : both(at(isPair, i64(0)), exists(last));
  code.push_back(
      If{both(isWhole, isAligned), {copyVector(addressOf(next, vector.held), address)}, {singly}});
  return code;
}

Block OperandPipeline::fetch(const Expr &begin) const {
  Block code;
  for (const Vector &vector : vectors())
    append(code, fetch(vector, begin));
  return code;
}

Block OperandPipeline::share(const Expr &buffer) const {
  Block code;
  for (const Vector &vector : vectors()) {
    const Var &shared = vector.side.shared[vector.operand],
              &next = vector.side.next[vector.operand];
    const Expr pitch = i64(tiling.pitch()),
               first = buffer + vector.step * pitch +
                       (vector.number * i64(tiling.width()) + vector.element);
    const auto scatter = [&](const Expr &element) {
      return setElement(shared, first + element * pitch, elementOf(next, vector.held + element));
    };
    code.push_back(vector.side.isContiguous ? moveVector(shared, first, next, vector.held)
                                            : forElements(scatter));
  }
  return code;
}

OperandPipeline::Registers OperandPipeline::load(const Expr &line, Block &block) const {
  const Expr width = i64(tiling.width());
  const auto loadSide = [&](const Side &side) {
    std::vector<Var> held;
    for (const auto &[operand, shared] : llvm::zip(side.operands, side.shared)) {
      held.push_back(allocate(block, operand.name->name, operand.name->type, tiling.each));
      block.push_back(
          unrolled("vector", i64(tiling.each / tiling.width()), [&](const Var &vector) -> Block {
            return {moveVector(held.back(), vector * width, shared,
                               line + (side.own + vector * i64(blockSide)) * width)};
          }));
    }
    return held;
  };
  return {loadSide(sides[0]), loadSide(sides[1])};
}

} // namespace parcc::lowering
