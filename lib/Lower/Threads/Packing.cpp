#include "Packing.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// Of one operand. A larger copy would not stay in the second-level cache.
constexpr std::int64_t mostPackedBytes = 1 << 19;

/// The instances in the strips that read the operand.
isl::set readersOf(Lowering &lowering, const Phase &phase, const PackedOperand &operand,
                   const std::vector<Window> &strips) {
  const Statement &statement = lowering.model.statements[operand.statement];
  isl::set readers = isl::set::empty(statement.domain.space());
  for (const Access *read : accessesOf(statement, operand.load))
    readers = readers.unite(read->elements.domain());
  return readers.intersect(
      instancesWithin(lowering, phase, operand.statement, limitsOf(phase, strips)));
}

} // namespace

Packing::Packing(Team &team, const Phase &phase, const std::vector<Window> &strips) : phase(phase) {
  for (const PackedOperand &operand : phase.packed)
    pack(team, operand, strips);
}

void Packing::pack(Team &team, const PackedOperand &operand, const std::vector<Window> &strips) {
  Lowering &lowering = team.lowering;
  const Model &model = lowering.model;
  const Symbols &symbols = lowering.symbols;
  const auto loopAt = [&](unsigned place) -> const AffineLoop & {
    return model.loops[model.statements[operand.statement].loops[place]];
  };
  Substitution counters;
  std::size_t along = 0;
  for (const auto &[number, axis] : llvm::enumerate(phase.axes))
    if (axis.strip > 1)
      along = number;
    else
      counters[loopAt(phase.depth + number).dimension] = strips[number].first;
  const Window &strip = strips[along];
  const std::int64_t lanes = phase.axes[along].strip, laneBytes = sizeOf(operand.load.type());

  const isl::set context = contextOf(lowering, phase, strips);
  const isl::set readers = readersOf(lowering, phase, operand, strips);
  isl::set ofElement = readers;
  // A loop over the values of one of the statement's, whose dimension it then stands for.
  const auto over = [&](unsigned place, const Expr &begin, const Expr &end) {
    const AffineLoop &loop = loopAt(place);
    const isl::pw_aff value = poly::coordinate(readers.space(), place);
    ofElement =
        ofElement.intersect(value.eq_set(poly::parameter(loop.id).insert_domain(readers.space())));
    const Var counter = makeVar(loop.dimension->name, Type::I64);
    counters[loop.dimension] = counter;
    return For{counter, begin, end, 1, {}};
  };
  std::vector<For> loops = {over(phase.depth + along, strip.first, Expr(strip.last) + i64(1))};
  Expr index = Expr(loopAt(phase.depth + along).dimension) - strip.first;
  Var buffer;
  if (operand.inner) {
    const poly::Bounds bounds = poly::boundsOf(readers, *operand.inner);
    const Expr isRead = let(sizes, "is_read", symbols.toExpr(readers.params(), context));
    const Expr first =
                   let(sizes, "packed_from", select(isRead, symbols.toExpr(bounds.first), i64(0))),
               end = let(sizes, "packed_end",
                         select(isRead, symbols.toExpr(bounds.last) + i64(1), i64(0)));
    fits = both(fits, atMost(end - first, i64(mostPackedBytes / lanes / laneBytes)));
    loops.push_back(over(*operand.inner, first, end));
    index = (Expr(loopAt(*operand.inner).dimension) - first) * i64(lanes) + index;
    buffer =
        define(copies, "packed",
               team.workspace("operand" + std::to_string(elements.size() + 1), mostPackedBytes),
               operand.load.type());
  } else {
    buffer = allocate(copies, "packed", operand.load.type(), lanes);
  }
  elements.push_back(elementOf(buffer, index));
  Block code = substitute(
      when(symbols.toExpr(ofElement.params(), context), {setElement(buffer, index, operand.load)}),
      counters);
  for (For &loop : llvm::reverse(loops)) {
    loop.body = code;
    code = {loop};
  }
  append(copies, code);
}

Block Packing::apply(StatementId statement, const Block &body) const {
  return rewriteExprs(body, [&](const Expr &expr) {
    for (const auto &[operand, element] : llvm::zip(phase.packed, elements))
      if (operand.statement == statement && expr == operand.load)
        return element;
    return expr;
  });
}

} // namespace parcc::lowering
