#include "Evaluator.h"
#include "QuietSteps.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// A `goto` or a `case` from outside that lands within the range of statements, or null.
const Stmt *jumpInto(const StatementRange &statementRange) {
  llvm::SetVector<const Stmt *> targets;
  llvm::DenseSet<const Stmt *> inside;
  for (const Stmt *stmt : statementRange.statements)
    forEachNode(stmt, [&](const Stmt *node) {
      if (isa<LabelStmt, SwitchCase>(node))
        targets.insert(node);
      else if (isa<GotoStmt, SwitchStmt>(node))
        inside.insert(node);
    });
  const Stmt *found = nullptr;
  if (!targets.empty())
    forEachNode(statementRange.start.function->getBody(), [&](const Stmt *node) {
      const auto reach = [&](const Stmt *target) {
        if (!inside.contains(node) && targets.contains(target))
          found = node;
      };
      if (const auto *jump = dyn_cast<GotoStmt>(node))
        reach(jump->getLabel()->getStmt());
      else if (const auto *address = dyn_cast<AddrLabelExpr>(node))
        reach(address->getLabel()->getStmt());
      else if (const auto *choice = dyn_cast<SwitchStmt>(node))
        for (const SwitchCase *c = choice->getSwitchCaseList(); c; c = c->getNextSwitchCase())
          reach(c);
    });
  return found;
}

Evaluation run(Evaluator &parts, const TimeLoop *timeLoop) {
  const StatementRange &range = parts.statementRange;
  if (const Stmt *jump = jumpInto(range))
    parts.stack.refuse(Reason::ControlFlow, jump, "a jump from outside enters the loop");
  const ir::Block body = parts.emitter.collectLoopBody([&] {
    if (timeLoop)
      return QuietSteps(parts, *timeLoop).run();
    if (range.start.resultType.empty())
      return parts.executor.sequence(range.statements);
    const auto *operand = cast<Expr>(range.start.statement);
    parts.flow.withLifetimes(
        [&] { parts.objects.initialize(parts.inputs.result(operand->getType()), operand); });
  });
  ir::Block all = parts.lvalues.codeOfTables();
  ir::append(all, body);
  parts.ordering.refuseWhatIsUnspecified(all);
  parts.inputs.finish(std::move(all), parts.evaluation);
  parts.evaluation.region.strictAliasing = parts.unit.strictAliasing;
  return std::move(parts.evaluation);
}

} // namespace

Part::Part(Evaluator &whole)
    : unit(whole.unit), statementRange(whole.statementRange), inputs(whole.inputs),
      evaluation(whole.evaluation), stack(whole.stack), emitter(whole.emitter), flow(whole.flow),
      ordering(whole.ordering), executor(whole.executor), lvalues(whole.lvalues),
      memory(whole.memory), scalars(whole.scalars), complexes(whole.complexes),
      objects(whole.objects), inliner(whole.inliner), builtins(whole.builtins), heap(whole.heap) {}

void Part::emit(ir::Stmt stmt) const { emitter.emit(std::move(stmt)); }

Refusable<Evaluation> evaluate(Unit &unit, const StatementRange &statementRange,
                               const TimeLoop *timeLoop) {
  try {
    Evaluator parts{unit, statementRange};
    return run(parts, timeLoop);
  } catch (const Refused &refused) {
    return refused.refusal;
  }
}

} // namespace parcc::frontend
