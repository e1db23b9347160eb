#include "RegisterTile.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

constexpr std::int64_t vectorsPerRow = 2, mostRows = 12;

Expr lanesOf(Type element) {
  return cast(Type::I64, symbol(Type::I32, "PARCC_VECTOR_BYTES")) / i64(sizeOf(element));
}

Expr helper(const std::string &name, Type vector, std::vector<Expr> arguments) {
  return call(vector, "parcc_" + name + '_' + std::string(nameOf(vector)), std::move(arguments));
}

Expr splat(const Expr &value) { return helper("splat", vectorOf(value.type()).value(), {value}); }

Expr vectorize(const Expr &update, const Substitution &vectors) {
  if (!anyOf(update, [&](const Expr &part) { return vectors.contains(part.var()); }))
    return splat(update);
  if (update.is(Op::Read))
    return vectors.at(update.var());
  const Type vector = vectorOf(update.type()).value();
  if (update.is(Op::Select))
    return helper(update[0].is(Op::Less) ? "less" : "at_most", vector,
                  {vectorize(update[0][0], vectors), vectorize(update[0][1], vectors),
                   vectorize(update[1], vectors), vectorize(update[2], vectors)});
  const Expr first = vectorize(update[0], vectors), second = vectorize(update[1], vectors);
  if (update.is(Op::Min) || update.is(Op::Max))
    return helper(
        "less", vector,
        {first, second, update.is(Op::Min) ? first : second, update.is(Op::Min) ? second : first});
  // Lanes that have no instance may overflow.
  const Type type = update.type();
  const Type wraps =
      cannotOverflow(type) ? vectorOf(integerType(sizeOf(type), false)).value() : vector;
  return cast(vector, binary(update.op(), cast(wraps, first), cast(wraps, second)));
}

} // namespace

Expr tileRows() { return cast(Type::I64, symbol(Type::I32, "PARCC_TILE_ROWS")); }
Expr tileColumns(Type element) { return i64(vectorsPerRow) * lanesOf(element); }

std::int64_t leftSlotsOf(const Contraction &contraction) {
  return std::ssize(contraction.left) + (contraction.guard ? 1 : 0);
}

Stmt updateTile(Lowering &lowering, const Contraction &contraction, const Panels &panels) {
  const Type element = contraction.target.name->type, vector = vectorOf(element).value();
  const Var steps = makeVar("steps", Type::I64), left = makeVar("left", Type::Ptr, element),
            right = makeVar("right", Type::Ptr, element),
            tile = makeVar("tile", Type::Ptr, element);
  Block body;
  const Var totals = allocate(body, "totals", vector, mostRows * vectorsPerRow);
  const auto forEachTotal =
      [&](llvm::function_ref<Stmt(const Expr &index, const Expr &address)> code) {
        return unrolled("index", tileRows() * i64(vectorsPerRow), [&](const Var &index) -> Block {
          return {code(index, addressOf(tile, index * lanesOf(element)))};
        });
      };
  body.push_back(forEachTotal([&](const Expr &index, const Expr &address) {
    return setElement(totals, index, load(vector, address));
  }));
  body.push_back(repeat("step", i64(0), steps, [&](const Var &step) {
    Block each;
    std::vector<Substitution> vectors(vectorsPerRow);
    for (const auto &[slot, operand] : llvm::enumerate(contraction.right))
      for (std::int64_t part = 0; part < vectorsPerRow; ++part) {
        const Expr index =
            (step * i64(std::ssize(contraction.right)) + i64(slot)) * i64(vectorsPerRow) +
            i64(part);
        vectors[part][operand.name] =
            define(each, "columns", load(vector, addressOf(right, index * lanesOf(element))));
      }
    each.push_back(unrolled("row", tileRows(), [&](const Var &row) {
      const auto leftAt = [&](std::int64_t slot) {
        return elementOf(left,
                         (step * i64(leftSlotsOf(contraction)) + i64(slot)) * tileRows() + row);
      };
      Block update;
      for (const auto &[slot, operand] : llvm::enumerate(contraction.left)) {
        const Var value = define(update, "value", splat(leftAt(slot)));
        for (Substitution &own : vectors)
          own[operand.name] = value;
      }
      for (std::int64_t part = 0; part < vectorsPerRow; ++part) {
        const Expr index = row * i64(vectorsPerRow) + i64(part);
        vectors[part][contraction.target.name] = elementOf(totals, index);
        update.push_back(setElement(totals, index, vectorize(contraction.update, vectors[part])));
      }
      if (!contraction.guard)
        return update;
      const Type bits = integerType(sizeOf(element), false);
      return when(unequal(load(bits, leftAt(std::ssize(contraction.left))[0]), constant(bits, 0)),
                  update);
    }));
    return each;
  }));
  body.push_back(forEachTotal([&](const Expr &index, const Expr &address) -> Stmt {
    return Store{address, elementOf(totals, index)};
  }));
  return lowering.outline(
      FunctionKind::Task, "registers",
      "Updates a tile of totals, which stays in registers, from two packed panels.", body,
      {{steps, panels.steps}, {left, panels.left}, {right, panels.right}, {tile, panels.tile}});
}

} // namespace parcc::lowering
