// A worker starts without the value that earlier iterations carry, so it evaluates code that this
// value makes the serial loop skip:
//
//   same = same && a[i] == b[i];                  // a[i], although `same` was false long ago
//   if (cost[i] < best) label = node[i]->label;   // node[i], which only beats the worker's best
//
// Such code must not fault. A load is safe if the test has just made it, or if a check before the
// nest finds all that it can reach readable. A companion of a selection is instead computed once,
// for the winner.
#include "Relaxations.h"
#include "parcc/IR/Walk.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

using Loads = std::vector<Expr>;

bool isLazy(const Expr &expr) { return expr.is(Op::Select) || expr.is(Op::And) || expr.is(Op::Or); }

/// Whether the first operand of a lazy expression is true where this other one is evaluated.
bool outcomeFor(const Expr &lazy, std::size_t operand) { return !lazy.is(Op::Or) && operand == 1; }

/// Adds the loads and divisions that `expr` has surely made, if it has that outcome.
void addEvaluated(const Expr &expr, std::optional<bool> outcome, Loads &made) {
  made.push_back(expr);
  if (expr.is(Op::Not))
    return addEvaluated(expr[0], outcome ? std::optional(!*outcome) : outcome, made);
  const bool needsBoth =
      (expr.is(Op::And) && outcome == true) || (expr.is(Op::Or) && outcome == false);
  for (const Expr &operand :
       isLazy(expr) && !needsBoth ? expr.operands().take_front() : expr.operands())
    addEvaluated(operand, needsBoth ? outcome : std::nullopt, made);
}

bool mayTrap(const Expr &expr) {
  if ((!expr.is(Op::Div) && !expr.is(Op::Rem)) || !isInteger(expr.type()))
    return false;
  const std::int64_t divisor = expr[1].asInteger().value_or(0);
  return divisor == 0 || (divisor == -1 && isSigned(expr.type()));
}

/// The parts of `expr` that may fault, and are not among those that were `made` before.
std::vector<Expr> risksIn(const Expr &expr, const Loads &made) {
  std::vector<Expr> risks;
  forEachExpr(expr, [&](const Expr &part) {
    if ((part.is(Op::Load) || mayTrap(part)) && !llvm::is_contained(made, part))
      risks.push_back(part);
  });
  return risks;
}

/// Adds the risks in those operands that are evaluated or not, as `carried` decides.
void addGuardedRisks(const Expr &expr, const Var &carried, Loads made, std::vector<Expr> &risks) {
  if (!reads(expr, carried))
    return;
  for (const auto &[index, operand] : llvm::enumerate(expr.operands())) {
    Loads known = made;
    if (isLazy(expr) && index > 0)
      addEvaluated(expr[0], outcomeFor(expr, index), known);
    if (isLazy(expr) && index > 0 && reads(expr[0], carried))
      llvm::append_range(risks, risksIn(operand, known));
    else
      addGuardedRisks(operand, carried, known, risks);
  }
}

class SpeculationChecker {
public:
  SpeculationChecker(const Model &model, const LoopPart &part, Relaxations &relaxations)
      : model(model), part(part), body(bodiesOf(model, part)), relaxations(relaxations) {
    forEachStmt(body, [&](const Stmt &stmt) {
      if (const auto *store = stmt.as<Store>())
        stored.insert(rootOf(store->address).var());
    });
  }

  std::optional<Refusal> check(Relaxation &relaxation) {
    const Array &carried = model.arrays[relaxation.array];
    std::vector<Expr> risks;
    forEachStmt(body, [&](const Stmt &stmt) {
      const auto *branch = stmt.as<If>();
      if (targetOf(stmt) == carried.source)
        addGuardedRisks(storedValueOf(stmt), carried.source, {}, risks);
      else if (branch && relaxation.preference && reads(branch->condition, carried.source))
        addRisksOfSelection(*branch, carried.source, risks);
    });
    for (const Expr &risk : risks) {
      const std::optional<ArrayId> array =
          risk.is(Op::Load) ? arrayOf(model, risk[0]) : std::nullopt;
      if (!array || !model.arrays[*array].reach)
        return refusalFor(risk, carried);
      if (!llvm::is_contained(relaxation.readsAhead, *array))
        relaxation.readsAhead.push_back(*array);
    }
    return std::nullopt;
  }

private:
  const Model &model;
  const LoopPart &part;
  const Block body;
  Relaxations &relaxations;
  VarSet stored;

  void addRisksOfSelection(const If &branch, const Var &best, std::vector<Expr> &risks) {
    addGuardedRisks(branch.condition, best, {}, risks);
    Loads made;
    addEvaluated(branch.condition, true, made);
    for (const Stmt &stmt : branch.then) {
      const std::vector<Expr> own = risksIn(storedValueOf(stmt), made);
      const auto companion = llvm::find_if(relaxations, [&](const Relaxation &each) {
        return each.kind == Relaxation::Kind::Companion &&
               model.arrays[each.array].source == targetOf(stmt);
      });
      if (!own.empty() && companion != relaxations.end() && canDefer(stmt, branch))
        companion->isDeferred = true;
      else
        llvm::append_range(risks, own);
    }
  }

  /// Whether the assignment gives the same value after the loop.
  bool canDefer(const Stmt &assignment, const If &branch) const {
    const auto hasSameTarget = [&](const Stmt &other) {
      return targetOf(other) == targetOf(assignment);
    };
    return llvm::count_if(branch.then, hasSameTarget) == 1 &&
           !anyOf(storedValueOf(assignment), [&](const Expr &part) {
             return part.is(Op::Load) && stored.contains(rootOf(part).var());
           });
  }

  Refusal refusalFor(const Expr &risk, const Array &carried) const {
    const AccessRef &access = risk.access();
    return {Reason::Dependence, access ? access->place : model.loops[part.loop].source.place,
            "the value of '" + carried.name + "' from earlier iterations decides whether " +
                (access ? "'" + access->spelling + "' is read" : "a division is made") +
                ", which might fault in other iterations"};
  }
};

} // namespace

Refusable<Relaxations> withSafeSpeculation(const Model &model, const LoopPart &part,
                                           Relaxations relaxations) {
  SpeculationChecker checker(model, part, relaxations);
  for (Relaxation &relaxation : relaxations)
    if ((relaxation.fold || relaxation.preference) &&
        model.arrays[relaxation.array].kind == Array::Kind::Scalar)
      if (std::optional<Refusal> refusal = checker.check(relaxation))
        return *refusal;
  return relaxations;
}

} // namespace parcc
