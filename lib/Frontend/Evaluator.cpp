#include "Evaluator.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace parcc::frontend {
namespace {

constexpr std::size_t mostStatements = 60'000;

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

std::string describe(const Stmt *stmt) {
  if (isa<AsmStmt>(stmt))
    return "inline assembly";
  if (isa<CoroutineSuspendExpr, CoreturnStmt>(stmt))
    return "a coroutine's suspension";
  if (isa<IndirectGotoStmt, AddrLabelExpr>(stmt))
    return "a computed goto";
  if (isa<PredefinedExpr>(stmt))
    return "this name of a function as a string";
  if (isa<VAArgExpr>(stmt))
    return "va_arg";
  if (const auto *cast = dyn_cast<CastExpr>(stmt))
    return "the conversion from '" + cast->getSubExpr()->getType().getAsString() + "' to '" +
           cast->getType().getAsString() + "'";
  return std::string("this construct (") + stmt->getStmtClassName() + ")";
}

} // namespace

Refusable<Evaluation> evaluate(Unit &unit, const StatementRange &statementRange) {
  try {
    return Evaluator(unit, statementRange).run();
  } catch (const Evaluator::Refused &refused) {
    return refused.refusal;
  }
}

Evaluator::Evaluator(Unit &unit, const StatementRange &statementRange)
    : unit(unit), statementRange(statementRange), inputs(unit, statementRange),
      frames{Frame{statementRange.start.function}}, current(statementRange.statements.front()) {}

Evaluation Evaluator::run() {
  if (const Stmt *jump = jumpInto(statementRange))
    refuse(Reason::ControlFlow, jump, "a jump from outside enters the loop");
  const ir::Block body = collectLoopBody([&] {
    if (statementRange.start.resultType.empty())
      return sequence(statementRange.statements);
    const auto *operand = cast<Expr>(statementRange.start.statement);
    withLifetimes([&] { initialize(inputs.result(operand->getType()), operand); });
  });
  ir::append(constantTables, body);
  refuseWhatIsUnspecified(constantTables);
  inputs.finish(std::move(constantTables), evaluation);
  evaluation.region.strictAliasing = unit.strictAliasing;
  return std::move(evaluation);
}

Refusal Evaluator::refusalAt(Reason reason, const Stmt *at, const std::string &message) const {
  Refusal refusal{reason, placeOf(at), message};
  // Of a chain of calls within a library, only the one that the user wrote says anything.
  for (const Frame &callee : llvm::reverse(llvm::drop_begin(frames)))
    if (callee.call && unit.isUsers(callee.call->getExprLoc()))
      refusal.notes.push_back(
          {placeOf(callee.call),
           "in '" + callee.function->getQualifiedNameAsString() + "', called here"});
  return refusal;
}

void Evaluator::refuse(Reason reason, const Stmt *at, const std::string &message) const {
  throw Refused{refusalAt(reason, at, message)};
}

void Evaluator::unsupported(const Stmt *at) const {
  if (isa<CXXNewExpr, CXXDeleteExpr>(at))
    refuse(Reason::SideEffect, at, "it allocates or frees memory");
  if (isa<AtomicExpr>(at))
    refuse(Reason::SideEffect, at, "it uses an atomic operation");
  refuse(Reason::Construct, at, describe(at) + " is not supported");
}

bool Evaluator::isWritten(SourceLocation location) const {
  return unit.isUsers(location) && !frames.back().function->isDefaulted();
}

Place Evaluator::placeOf(const Stmt *stmt) const {
  return unit.placeOf((stmt && isWritten(stmt->getBeginLoc()) ? stmt : current)->getBeginLoc());
}

ir::Type Evaluator::typeOf(QualType type) const {
  if (type->isAtomicType())
    refuse(Reason::SideEffect, nullptr, "it uses an atomic operation");
  const std::optional<ir::Type> scalar = unit.scalarTypeOf(type);
  if (!scalar)
    refuse(Reason::Construct, nullptr, "the type '" + type.getAsString() + "' is not supported");
  if (unit.watchesFloatFlags && ir::isFloat(*scalar))
    refuse(Reason::SideEffect, nullptr,
           "the program uses the floating-point environment, which each thread has for itself");
  return *scalar;
}

void Evaluator::emit(ir::Stmt stmt) {
  if (++emitted > mostStatements)
    refuse(Reason::Limit, statementRange.statements.front(),
           "it has more than " + std::to_string(mostStatements) +
               " statements once its calls are inlined");
  if (isReachable())
    out->push_back(std::move(stmt));
}

bool Evaluator::isReachable() const { return out->empty() || !out->back().is<ir::Exit>(); }

ir::Expr Evaluator::snapshot(const ir::Expr &value, const std::string &name) {
  if (value.is(ir::Op::Constant) || value.is(ir::Op::Symbol))
    return value;
  const ir::Var var = ir::makeVar(name, value.type());
  emit(ir::Assign{var, value, name.empty() ? Place() : placeOf(nullptr)});
  return var;
}

ir::Block Evaluator::collect(Action action) {
  ir::Block block;
  const llvm::SaveAndRestore redirect(out, &block);
  action();
  return block;
}

ir::Block Evaluator::collectLoopBody(Action action) {
  ir::Block block;
  const llvm::SaveAndRestore redirect(allocations, &block);
  const ir::Block rest = collect(action);
  ir::append(block, rest);
  return block;
}

void Evaluator::scope(const ir::Label &label, Action action) {
  ir::Block body = collect(action);
  const auto leaves = [&](const ir::Stmt &stmt) {
    return stmt.is<ir::Exit>() && stmt.as<ir::Exit>()->label == label;
  };
  if (!body.empty() && leaves(body.back()))
    body.pop_back();
  bool isLeft = false;
  ir::forEachStmt(body, [&](const ir::Stmt &stmt) { isLeft |= leaves(stmt); });
  if (isLeft)
    emit(ir::Scope{label, std::move(body)});
  else if (isReachable())
    ir::append(*out, body);
}

void Evaluator::branch(const ir::Expr &condition, Action then, Action otherwise) {
  if (const std::optional<std::int64_t> known = condition.asInteger())
    return *known ? then() : otherwise();
  const auto arm = [&](Action action) {
    return collect([&] {
      const std::size_t before = liveObjects.size();
      const llvm::SaveAndRestore outer(extendedTemporaries, {});
      action();
      // These would be destroyed after the branch, by code that must know which way it went.
      llvm::append_range(liveObjects, extendedTemporaries);
      ir::forEachStmt(collect([&] { destroyDownTo(before); }), [&](const ir::Stmt &stmt) {
        if (stmt.is<ir::Store>() || stmt.is<ir::Require>())
          refuse(Reason::Construct, nullptr, "a temporary with a destructor is made conditionally");
      });
      liveObjects.resize(before);
    });
  };
  ir::Block first = arm(then);
  emit(ir::If{condition, std::move(first), arm(otherwise)});
}

ir::Expr Evaluator::choose(const ir::Expr &condition, llvm::function_ref<ir::Expr()> ifTrue,
                           llvm::function_ref<ir::Expr()> ifFalse) {
  if (const std::optional<std::int64_t> known = condition.asInteger())
    return *known ? ifTrue() : ifFalse();
  ir::Var result;
  const auto keep = [&](const ir::Expr &value) {
    if (!value)
      return;
    if (!result)
      result = ir::makeVar("", value.type());
    emit(ir::Assign{result, value});
  };
  branch(condition, [&] { keep(ifTrue()); }, [&] { keep(ifFalse()); });
  return result ? ir::Expr(result) : ir::Expr();
}

void Evaluator::repeat(const ir::Expr &count, llvm::function_ref<void(const ir::Expr &)> body) {
  constexpr std::int64_t mostUnrolled = 16;
  if (const std::optional<std::int64_t> known = count.asInteger();
      known && *known <= mostUnrolled) {
    for (std::int64_t index = 0; index < *known; ++index)
      body(ir::i64(index));
    return;
  }
  const ir::Var counter = ir::makeVar("element", ir::Type::I64);
  emit(ir::For{counter, ir::i64(0), ir::cast(ir::Type::I64, count), 1,
               collectLoopBody([&] { withLifetimes([&] { body(counter); }); }),
               ir::LoopSource{.place = placeOf(nullptr)}});
}

void Evaluator::destroyDownTo(std::size_t count) {
  for (std::size_t index = liveObjects.size(); index > count && isReachable(); --index)
    destroy(Location(liveObjects[index - 1]));
}

void Evaluator::withLifetimes(Action action) {
  const std::size_t before = liveObjects.size();
  action();
  destroyDownTo(before);
  liveObjects.resize(before);
}

} // namespace parcc::frontend
