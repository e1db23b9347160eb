#include "Measuring.h"
#include "HostUses.h"
#include "Loops.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace parcc::lowering {
namespace {

/// The pass only widens ranges, so code that is alike in all iterations need run only once.
Block withoutRepetitions(const For &loop, const VarSet &extremes) {
  const VarSet assigned = assignedVars({loop});
  const auto varies = [&](const Block &code) {
    return llvm::any_of(flowOf(code).exposed, [&](const Var &var) {
      return assigned.contains(var) && !extremes.contains(var);
    });
  };
  if (loop.step > 0 && !varies(loop.body))
    return when(less(cast(loop.end.type(), loop.begin), loop.end), loop.body);
  // A loop that swaps its buffers is unrolled, and tests its counter before each copy of the body.
  Block block;
  For once = loop;
  for (Stmt &part : once.body) {
    const If *test = part.as<If>();
    If branch = test && test->otherwise.empty() ? *test : If{boolean(true), {part}};
    if (!hasLoop(branch.then) || varies(branch.then) ||
        anyOf(branch.condition, [&](const Expr &read) {
          return read.var() != loop.counter && assigned.contains(read.var());
        }))
      return {loop};
    const Var isDue = define(block, "is_due", boolean(true));
    branch.then.push_back(Assign{isDue, boolean(false)});
    part = If{both(isDue, branch.condition), branch.then};
  }
  block.push_back(once);
  return block;
}

/// The pass's arguments, and the arrays that it reads, decide its results.
Block unlessRemembered(Lowering &lowering, const Invoke &pass, const Var &found,
                       std::int64_t count) {
  const Model &model = lowering.model;
  const Expr nest = symbol(Type::Ptr, '&' + lowering.nest.program.nestVariable);
  std::vector<Expr> words, ranges;
  for (const Expr &argument : pass.arguments)
    if (argument.var() != found)
      words.push_back(cast(Type::I64, argument));
  bool isKnown =
      llvm::none_of(pass.arguments, [](const Expr &each) { return isFloat(each.type()); });
  const VarSet read = readVars(lowering.nest.program.functions.back().body);
  for (const auto &[id, array] : llvm::enumerate(model.arrays))
    if (firstUseOf(model, id) && read.contains(rootVariableOf(model, id))) {
      isKnown = isKnown && !array.rows && array.span;
      if (isKnown)
        llvm::append_range(
            ranges, std::array{cast(Type::I64, array.source), array.span->low, array.span->high});
    }
  if (!isKnown)
    return {pass};
  const auto list = [](Block &block, const std::string &name, const std::vector<Expr> &values) {
    const Var array =
        allocate(block, name, Type::I64, std::max<std::int64_t>(std::ssize(values), 2));
    for (const auto &[index, value] : llvm::enumerate(values))
      block.push_back(setElement(array, i64(static_cast<std::int64_t>(index)), value));
    return array;
  };
  Block block;
  std::vector<Expr> memo = {nest, list(block, "key", words), i64(std::ssize(words)), found,
                            i64(count)};
  const Var isRemembered = makeVar("is_remembered", Type::I32);
  block.push_back(Invoke{"parcc_recall_spans", memo, isRemembered});
  Block measuring = fetchAll(lowering);
  measuring.push_back(pass);
  block.push_back(If{equal(isRemembered, constant(Type::I32, 0)), measuring});
  llvm::append_range(memo, std::array<Expr, 2>{list(lowering.remembering, "indices", ranges),
                                               i64(std::ssize(ranges) / 3)});
  lowering.remembering.push_back(Invoke{"parcc_remember_spans", memo});
  return block;
}

} // namespace

Block measure(Lowering &lowering, bool isForDevice) {
  const Model &model = lowering.model;
  if (!model.measurement)
    return {};
  const Measurement &measurement = *model.measurement;
  const auto ids = llvm::seq<StatementId>(model.statements.size());
  const std::vector<StatementId> all(ids.begin(), ids.end());
  const Phase serial{Phase::Kind::Single, 0, all, sourceForest(model, all, 0)};
  Block body = measurement.start;
  const Block pass =
      Loops(lowering, serial, {}).write([&](StatementId id) { return measurement.bodies[id]; });
  const VarSet extremes = assignedVars(measurement.start);
  append(body, rewriteStmts(pass, [&](const Stmt &stmt) {
           return stmt.is<For>() ? withoutRepetitions(*stmt.as<For>(), extremes) : Block{stmt};
         }));
  append(body, measurement.conclusion);

  // A function of its own leaves the caller's variables as they are.
  Substitution arguments;
  for (const Array &array : model.arrays) {
    const auto isOwnPromoted = [&](const PromotedScalar &promoted) {
      return promoted.var == array.source;
    };
    if (array.kind == Array::Kind::Memory)
      arguments[array.pointer] = array.source;
    else if (array.kind == Array::Kind::Scalar &&
             llvm::none_of(model.region.promotedScalars, isOwnPromoted))
      arguments[array.source] = constant(array.source->type, 0);
  }
  Block block, results;
  const VarSet ends = assignedVars(measurement.conclusion);
  const std::int64_t count = std::ranges::distance(ends);
  const Var found = allocate(block, "spans", Type::I64, count);
  for (const auto &[index, end] : llvm::enumerate(ends)) {
    body.push_back(setElement(found, i64(static_cast<std::int64_t>(index)), end));
    results.push_back(Assign{end, elementOf(found, i64(static_cast<std::int64_t>(index)))});
  }
  const Invoke invoke =
      lowering.outline(FunctionKind::Task, "measure",
                       "Finds the range of the subscripts that depend on data.", body, arguments);
  append(block, isForDevice ? unlessRemembered(lowering, invoke, found, count) : Block{invoke});
  append(block, results);
  lowering.nest.remark.checks.emplace_back("a first pass finds the range of the subscripts");
  return block;
}

} // namespace parcc::lowering
