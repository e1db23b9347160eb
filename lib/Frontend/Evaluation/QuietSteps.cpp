#include "QuietSteps.h"
#include "Evaluator.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// More steps than this gain nothing from running together, and fewer than that are no tile.
constexpr std::int64_t mostSteps = 1024, leastSteps = 2;

constexpr const char *keepsPeriod = "the loop leaves its tests' periods and its own bound alone";

/// Analysis takes a call for a number that it need not understand.
ir::Expr stepsBelow(const ir::Expr &value, const ir::Expr &end, const ir::Expr &most) {
  return ir::call(ir::Type::I64, "parcc_steps_below", {value, end, most});
}

} // namespace

ir::Expr QuietSteps::valueOf(const Expr *expr) {
  return emitter.snapshot(ir::cast(ir::Type::I64, scalars.value(expr)));
}

/// With a `lead`, the operand moves, and has gone so far when the first iteration meets it.
ir::Expr QuietSteps::watch(const Expr *expr, Operands &operands, std::optional<int> lead) {
  if (!expr)
    return ir::i64(0);
  return operands.emplace_back(expr, valueOf(expr) + ir::i64(lead.value_or(0)), lead.has_value())
      .first;
}

void QuietSteps::require(const Operands &operands, const ir::Expr &step) {
  for (const auto &[expr, first, moves] : operands)
    emit(ir::Require{ir::equal(valueOf(expr), moves ? first + step : first), placeOf(expr),
                     keepsPeriod});
}

void QuietSteps::iteration(const std::vector<Operands> &ofTests, const ir::Expr &step) {
  heap.findWorkArrays(form.body);
  for (const Stmt *stmt : form.body->body()) {
    const auto test = std::ranges::find(form.tests, stmt, &RareTest::branch);
    if (test == form.tests.end())
      executor.statement(stmt);
    else
      require(ofTests[test - form.tests.begin()], step);
  }
}

void QuietSteps::run() {
  if (anyNode(form.body, llvm::IsaPred<LabelStmt>))
    refuse(Reason::ControlFlow, form.loop, "it holds a label");
  ir::Expr count = ir::i64(mostSteps);
  std::vector<Operands> ofTests;
  for (const RareTest &test : form.tests) {
    Operands &operands = ofTests.emplace_back();
    for (const Event &event : test.events) {
      const ir::Expr moving = watch(event.moving, operands, test.followsIncrement ? 1 : 0);
      const ir::Expr value = watch(event.value, operands);
      // One that has passed its value never meets it again.
      count =
          event.period
              ? stepsBelow(ir::i64(0),
                           ir::call(ir::Type::I64, "parcc_steps_to_remainder",
                                    {moving, watch(event.period, operands), value}),
                           count)
              : stepsBelow(moving, ir::select(ir::less(value, moving), ir::i64(INT64_MAX), value),
                           count);
    }
  }
  Operands ofLimit;
  if (form.limit) {
    // As `I64`s, an unsigned counter and bound keep their order only if neither is negative.
    const ir::Expr next = watch(form.limit->getLHS(), ofLimit, 1);
    const ir::Expr bound = watch(form.limit->getRHS(), ofLimit);
    count = stepsBelow(form.limit->getOpcode() == BO_LE ? next - ir::i64(1) : next, bound, count);
    if (form.limit->getLHS()->getType()->isUnsignedIntegerType())
      emit(ir::Require{ir::less(ir::i64(0), next), placeOf(form.limit), keepsPeriod});
  }
  count = emitter.snapshot(count, "quiet_steps");
  emit(ir::Require{ir::atMost(ir::i64(leastSteps), count), placeOf(form.loop),
                   "some steps lie before the next test"});

  const ir::Var step = ir::makeVar(form.counter->getName().str(), ir::Type::I64);
  ir::Block body = emitter.collectLoopBody([&] {
    flow.withLifetimes([&] { iteration(ofTests, step); });
    executor.statement(form.increment);
    require(ofLimit, step);
    for (const Expr *condition : form.conditions)
      emit(ir::Require{executor.condition(condition), placeOf(condition), "the loop goes on"});
  });
  emit(ir::For{step, ir::i64(0), count, 1, std::move(body),
               ir::LoopSource{.place = placeOf(form.loop), .countsFromZero = true}});
}

} // namespace parcc::frontend
