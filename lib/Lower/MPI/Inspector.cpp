// Finds what gathers read, as in the inspector and executor of Saltz and others (1991):
//
//   for (k = start[i]; k < start[i + 1]; …)         for (k = start[i]; k < start[i + 1]; …)
//     sum += value[k] * x[column[k]];          to     touch(value, k), touch(column, k),
//                                                     touch(x, column[k]);
//
// Each rank inspects its own iterations, so that is split in two: a rank must get its part of
// `column` before it can name that of `x`.
#include "Footprints.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

class InspectorWriter {
public:
  InspectorWriter(Lowering &lowering, const Phase &phase, const std::set<ArrayId> &gathered)
      : lowering(lowering), model(lowering.model), phase(phase), result{{}, gathered, {}} {}

  std::optional<Inspector> run(const std::vector<Window> &windows) {
    const ScheduleForest order = sourceForest(model, phase.statements, phase.depth);
    const Block marked = Loops(lowering, phase, windows, order).write([&](StatementId id) {
      return mark(model.statements[id].body);
    });
    const Block slice = sliceFor(marked, markers);
    if (!isComplete || !readsOnlyConstants(slice))
      return std::nullopt;
    result.code = touchInRuns(slice);
    return result;
  }

private:
  Lowering &lowering;
  const Model &model;
  const Phase &phase;
  Inspector result;
  /// Each gets the offset of one load, so that a slice keeps what that needs.
  VarSet markers;
  std::unordered_map<Var, Touch> touches;
  bool isComplete = true;

  /// A load that goes on where it ended last time only extends a run, and needs no call.
  Block touchInRuns(const Block &slice) const {
    Block block, flushes;
    const Block code = rewriteStmts(slice, [&](const Stmt &stmt) -> Block {
      const Var marker = targetOf(stmt);
      if (!markers.contains(marker))
        return {stmt};
      const Touch &load = touches.at(marker);
      const Var begin = define(block, "run_begin", i64(0)), end = define(block, "run_end", i64(0));
      const Stmt flush = If{less(begin, end),
                            {writeTouch(numberOf(model, load.array),
                                        {load.array, true, false, {begin}, Expr(end) - begin})}};
      flushes.push_back(flush);
      return {stmt, If{unequal(marker, end), {flush, Assign{begin, marker}}},
              Assign{end, marker + load.bytes}};
    });
    append(block, code);
    append(block, flushes);
    return block;
  }

  Block mark(const Block &body) {
    return rewriteStmts(body, [&](const Stmt &stmt) {
      Block block;
      for (const Expr &expr : exprsOf(stmt))
        append(block, mark(expr));
      block.push_back(stmt);
      return block;
    });
  }

  /// It evaluates only what the expression would.
  Block mark(const Expr &expr) {
    Block block;
    if (expr.is(Op::Select) || expr.is(Op::And) || expr.is(Op::Or)) {
      block = mark(expr[0]);
      const If branch{expr.is(Op::Or) ? negation(expr[0]) : expr[0], mark(expr[1]),
                      expr.is(Op::Select) ? mark(expr[2]) : Block()};
      if (!branch.then.empty() || !branch.otherwise.empty())
        block.push_back(branch);
      return block;
    }
    for (const Expr &operand : expr.operands())
      append(block, mark(operand));
    if (!expr.is(Op::Load))
      return block;
    // A load through a variable of the statement's own may be of any array.
    const Var root = rootOf(expr[0]).var();
    isComplete &= root && std::ranges::count(model.arrays, root, &Array::pointer) != 0;
    const std::optional<ArrayId> array = arrayOf(model, expr[0]);
    if (!array || !result.gathered.contains(*array))
      return block;
    const std::optional<Displacement> first = displacementOf(model, *array, expr[0]);
    isComplete &= first.has_value();
    if (first) {
      const Var marker = define(block, "offset", first->bytes);
      markers.insert(marker);
      touches.emplace(marker, Touch{*array, true, false, *first, i64(sizeOf(expr.type()))});
    }
    return block;
  }

  /// Its results are kept for as long as its arguments and the arrays that it reads stay the same.
  bool readsOnlyConstants(const Block &slice) {
    constexpr std::int64_t mostArrays = 63;
    bool holds = true;
    forEachExpr(slice, [&](const Expr &expr) {
      if (!expr.is(Op::Load))
        return;
      const std::optional<ArrayId> array = arrayOf(model, expr[0]);
      holds &= array && model.arrays[*array].kind == Array::Kind::Memory &&
               !model.arrays[*array].isWritten && !isFloat(expr.type()) &&
               !isTableOfRows(model, *array) && numberOf(model, *array).asInteger() < mostArrays;
      if (holds)
        result.indices.insert(*array);
    });
    return holds && llvm::none_of(flowOf(slice).exposed, [&](const Var &var) {
             return isFloat(var->type) || llvm::any_of(model.arrays, [&](const Array &array) {
                      return array.kind == Array::Kind::Scalar && array.source == var;
                    });
           });
  }
};

std::set<ArrayId> gatheredArraysOf(const Model &model, const Phase &phase) {
  std::set<ArrayId> gathered;
  for (const StatementId id : phase.statements)
    for (const Access &access : model.statements[id].accesses)
      if (model.arrays[access.array].kind == Array::Kind::Memory &&
          !isTableOfRows(model, access.array) && !relaxationOf(phase, access.array) &&
          !isPredictable(model, model.statements[id], access))
        gathered.insert(access.array);
  return gathered;
}

} // namespace

std::vector<Inspector> writeInspectors(Lowering &lowering, const Phase &phase,
                                       const std::vector<Window> &windows) {
  const auto inspect = [&](const std::set<ArrayId> &arrays) {
    return InspectorWriter(lowering, phase, arrays).run(windows);
  };
  std::set<ArrayId> left = gatheredArraysOf(lowering.model, phase);
  std::optional<Inspector> whole =
      phase.kind == Phase::Kind::Forall && !left.empty() ? inspect(left) : std::nullopt;
  if (!whole)
    return {};
  std::map<ArrayId, std::set<ArrayId>> indicesOf;
  for (const ArrayId array : left)
    indicesOf[array] = inspect({array}).value().indices;
  std::vector<Inspector> inspectors;
  const auto isLeft = [&](ArrayId array) { return left.contains(array); };
  while (!left.empty()) {
    std::set<ArrayId> ready;
    for (const ArrayId array : left)
      if (llvm::none_of(indicesOf.at(array), isLeft))
        ready.insert(array);
    if (ready.empty()) {
      whole->needsAllIndices = true;
      return {*whole};
    }
    inspectors.push_back(inspect(ready).value());
    std::erase_if(left, [&](ArrayId array) { return ready.contains(array); });
  }
  return inspectors;
}

} // namespace parcc::lowering
