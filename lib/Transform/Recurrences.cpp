// Scalar expansion around a floating-point recurrence that must keep its order.
//
//   for (i …) {                      for (each block of iterations) {
//     total += exp(x[i]);              for (i …) term[i] = exp(x[i]);
//     y[i] = log(total);       =>      for (i …) before[i] = total, total += term[i];
//   }                                  for (i …) y[i] = log(before[i] + term[i]);
//                                    }
//
// The three parts are written into one loop, which the planner distributes. Only the second is
// serial, and every value keeps its bits.
#include "Relaxations.h"
#include "parcc/IR/Walk.h"
#include "parcc/Transform/Rewrites.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// The iterations in a block: enough to pay for its barriers, while the buffers stay in the cache.
constexpr std::int64_t blockTrips = 1 << 15;
/// In additions, the work for which an iteration's trip through the buffers pays.
constexpr int leastWork = 32, workOfDivision = 8;

bool hasWorkToShare(const Block &body) {
  int work = 0;
  forEachStmt(body, [&](const Stmt &stmt) {
    work += stmt.is<For>() || stmt.is<ir::Loop>() ? leastWork : 0;
  });
  forEachExpr(body, [&](const Expr &expr) {
    if (!isFloat(expr.type()) || expr.operands().empty())
      return;
    const bool isCall = expr.is(Op::Call) && !expr.name().starts_with("f");
    work += expr.is(Op::Div) || expr.name().starts_with("sqrt") ? workOfDivision
            : isCall                                            ? leastWork
                                                                : 1;
  });
  return work >= leastWork;
}

bool isAssignedInInnerLoop(const Block &body, const Var &var) {
  bool found = false;
  forEachStmt(body, [&](const Stmt &stmt) {
    found |= (stmt.is<For>() || stmt.is<ir::Loop>()) && assignedVars({stmt}).contains(var);
  });
  return found;
}

/// Replaces one operation on the recurrence, which is given with its other operand.
using OnStep = llvm::function_ref<Stmt(Op, const Expr &)>;

Block stepsOf(const Expr &value, const Var &var, OnStep onStep) {
  if (value == Expr(var))
    return {};
  if (value.is(Op::Select))
    return {If{value[0], stepsOf(value[1], var, onStep), stepsOf(value[2], var, onStep)}};
  const bool onLeft = reads(value[0], var);
  Block steps = stepsOf(value[onLeft ? 0 : 1], var, onStep);
  steps.push_back(onStep(value.op(), value[onLeft ? 1 : 0]));
  return steps;
}

Block replaceSteps(const Block &body, const Var &var, OnStep onStep) {
  return rewriteStmts(body, [&](const Stmt &stmt) {
    return targetOf(stmt) == var ? stepsOf(storedValueOf(stmt), var, onStep) : Block{stmt};
  });
}

/// The block with variables of its own, so that none ties it to the code that it was copied from.
Block withFreshVariables(const Block &block) {
  Substitution fresh;
  for (const Var &var : assignedVars(block))
    fresh[var] = makeVar(var->name, var->type);
  return rewriteStmts(substitute(block, fresh), [&](const Stmt &stmt) -> Block {
    if (const auto *assign = stmt.as<Assign>())
      return {Assign{fresh.at(assign->var).var(), assign->value, assign->place}};
    if (!stmt.is<For>())
      return {stmt};
    For loop = *stmt.as<For>();
    loop.counter = fresh.at(loop.counter).var();
    return {loop};
  });
}

class Isolator {
public:
  explicit Isolator(const For &loop)
      : loop(loop), first(makeVar(loop.counter->name + "_block", Type::I64)), body(loop.body) {}

  /// Its terms are computed first, and the body then follows its values in a private variable.
  void isolateScan(const Var &var) {
    const Recurrence recurrence = expandTerms(var);
    VarSet terms = assignedVars(recurrence.neutrals);
    Block slice = sliceFor(recurrence.body, terms);
    append(slice, recurrence.stores);
    append(ahead, withFreshVariables(slice));
    const Expr before = newElement(var, "_before");
    ahead.push_back(Store{before[0], var, before.access()});
    ahead.push_back(Assign{var, recurrence.next});

    const Var own = makeVar(var->name, var->type);
    auto term = recurrence.terms.begin();
    const auto follow = [&](Op op, const Expr &) { return Assign{own, binary(op, own, *term++)}; };
    body = substitute(replaceSteps(body, var, follow), {{var, own}});
    body.insert(body.begin(), Assign{own, before});
  }

  /// The body only computes its terms.
  void isolateReduction(const Var &var) {
    const Recurrence recurrence = expandTerms(var);
    body = recurrence.body;
    append(body, recurrence.stores);
    behind.push_back(Assign{var, recurrence.next});
  }

  Block finish() const {
    const Expr end = cast(Type::I64, loop.end), next = first + i64(loop.step * blockTrips);
    For inner = loop;
    inner.begin = cast(loop.counter->type, first);
    inner.end = cast(sizeOf(loop.counter->type) == 8 ? loop.counter->type : Type::I64,
                     loop.step > 0 ? min(end, next) : max(end, next));
    inner.body = ahead;
    append(inner.body, body);
    append(inner.body, behind);
    Block block = allocations;
    block.push_back(For{first,
                        cast(Type::I64, loop.begin),
                        end,
                        loop.step * blockTrips,
                        {inner},
                        {.place = loop.source.place, .vouchedFor = loop.source.vouchedFor}});
    return block;
  }

private:
  struct Recurrence {
    Block neutrals;          ///< a term that an iteration skips changes nothing
    Block body;              ///< with each step assigning a term
    Block stores;            ///< of the terms
    std::vector<Expr> terms; ///< their elements
    Expr next;               ///< the value after an iteration
  };

  const For &loop;
  Var first; ///< the counter's value at the start of the block
  Block allocations, ahead, body, behind;

  /// This iteration's element of a new buffer.
  Expr newElement(const Var &var, const std::string &suffix) {
    const Var buffer = makeVar(var->name + suffix, Type::Ptr);
    allocations.push_back(Allocate{buffer, i64(blockTrips * sizeOf(var->type)), loop.source.place});
    const Expr counter = cast(Type::I64, loop.counter);
    const Expr trip =
        (loop.step > 0 ? counter - first : first - counter) / i64(std::abs(loop.step));
    return load(var->type, offset(buffer, trip, sizeOf(var->type)),
                std::make_shared<const AccessInfo>(AccessInfo{loop.source.place, var->name}));
  }

  Recurrence expandTerms(const Var &var) {
    Recurrence result{.neutrals = {}, .body = {}, .stores = {}, .terms = {}, .next = var};
    const Block steps = replaceSteps(body, var, [&](Op op, const Expr &value) {
      const Var term = makeVar(var->name + "_term", var->type);
      const Expr element = result.terms.emplace_back(newElement(var, "_terms"));
      const long double neutral = op == Op::Mul ? 1 : op == Op::Sub ? 0.0L : -0.0L;
      result.neutrals.push_back(Assign{term, realConstant(var->type, neutral)});
      result.stores.push_back(Store{element[0], term, element.access()});
      result.next = binary(op, result.next, element);
      return Assign{term, value};
    });
    result.body = result.neutrals;
    append(result.body, steps);
    return result;
  }
};

} // namespace

std::optional<Rewritten> isolateRecurrences(const Dependences &dependences, bool isRequired) {
  const Model &model = dependences.model;
  if (llvm::count_if(model.top, [](Node node) { return node.isLoop; }) != 1 ||
      model.region.earlyExit)
    return std::nullopt;
  const LoopIndex index = std::ranges::find(model.top, true, &Node::isLoop)->index;
  const AffineLoop &loop = model.loops[index];
  const Refusable<Relaxations> relaxations =
      relax(dependences, {index, loop.statements}, FloatMode::Fast);
  if (!relaxations)
    return std::nullopt;
  std::vector<Var> scans, reductions;
  Rewritten result{model.region};
  for (const Relaxation &relaxation : *relaxations) {
    const Array &array = model.arrays[relaxation.array];
    if (isAllowed(model, relaxation, FloatMode::Reproducible))
      continue;
    if (array.kind != Array::Kind::Scalar)
      return std::nullopt;
    (relaxation.kind == Relaxation::Kind::Scan ? scans : reductions).push_back(array.source);
    result.transforms.emplace_back(applied::RecurrenceIsolation{array.name});
  }
  bool isDone = false;
  result.region.body = rewriteStmts(model.region.body, [&](const Stmt &stmt) -> Block {
    const auto *source = stmt.as<For>();
    if (!source || source->counter != loop.counter ||
        !(isRequired || hasWorkToShare(source->body)) ||
        llvm::any_of(llvm::concat<Var>(scans, reductions),
                     [&](const Var &var) { return isAssignedInInnerLoop(source->body, var); }))
      return {stmt};
    Isolator isolator(*source);
    for (const Var &var : scans)
      isolator.isolateScan(var);
    for (const Var &var : reductions)
      isolator.isolateReduction(var);
    isDone = true;
    return isolator.finish();
  });
  return isDone && !result.transforms.empty() ? std::optional(result) : std::nullopt;
}

} // namespace parcc
