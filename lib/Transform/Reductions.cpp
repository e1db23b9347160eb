// Recognizes reductions, and searches for a best value with the variables that follow it:
//
//   for (i …)           forall (chunk …)
//     s += a[i];   to     for (i in chunk) part[chunk] += a[i];
//                       s += the sum of the parts;
#include "Relaxations.h"
#include "parcc/Analysis/Unchecked.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// `if (candidate < best) best = candidate`, however it is spelled.
struct Choice {
  Expr candidate;
  Preference preference;
};

std::optional<Choice> matchComparison(const Expr &condition, const Var &best) {
  if (!condition.is(Op::Less) && !condition.is(Op::LessEqual))
    return std::nullopt;
  for (const bool smaller : {true, false})
    if (condition[smaller ? 1 : 0] == Expr(best) && !reads(condition[smaller ? 0 : 1], best))
      return Choice{condition[smaller ? 0 : 1], {condition.op(), smaller}};
  return std::nullopt;
}

/// The comparison may be one of several terms of `&&`.
std::optional<Choice> matchCondition(const Expr &condition, const Var &best) {
  if (!condition.is(Op::And))
    return matchComparison(condition, best);
  const bool onLeft = reads(condition[0], best);
  return onLeft && reads(condition[1], best) ? std::nullopt
                                             : matchCondition(condition[onLeft ? 0 : 1], best);
}

class SelectionMatcher {
public:
  SelectionMatcher(const Block &body, Var best) : best(std::move(best)), read(readVars(body)) {
    matches = match(body);
  }

  bool matches;
  std::optional<Preference> preference;
  VarSet companions;
  VarSet assignedElsewhere;

private:
  Var best;
  VarSet read;
  unsigned updates = 0;

  bool accept(const std::optional<Choice> &choice, const Expr &assigned) {
    if (!choice || choice->candidate != assigned ||
        (preference && preference != choice->preference))
      return false;
    preference = choice->preference;
    // Companions follow the best value only if every update assigns all of them.
    return ++updates == 1 || companions.empty();
  }

  bool matchAssignment(const Expr &value) {
    if (!value.is(Op::Select))
      return false;
    // Negating a floating-point comparison gives no comparison: it would select a NaN.
    if (value[1] == Expr(best))
      return accept(matchCondition(negation(value[0]), best), value[2]);
    return value[2] == Expr(best) && accept(matchCondition(value[0], best), value[1]);
  }

  bool matchBranch(const If &branch) {
    Expr assigned;
    for (const Stmt &stmt : branch.then) {
      const auto *assign = stmt.as<Assign>();
      if (!assign || reads(assign->value, best) ||
          (assign->var == best ? static_cast<bool>(assigned) : read.contains(assign->var)))
        return false;
      if (assign->var == best)
        assigned = assign->value;
      else
        companions.insert(assign->var);
    }
    return assigned && branch.otherwise.empty() &&
           accept(matchCondition(branch.condition, best), assigned);
  }

  bool match(const Block &block) {
    return llvm::all_of(block, [&](const Stmt &stmt) {
      if (targetOf(stmt) == best)
        return stmt.is<Assign>() && matchAssignment(storedValueOf(stmt));
      if (llvm::any_of(exprsOf(stmt), [&](const Expr &expr) { return reads(expr, best); }))
        return stmt.is<If>() && matchBranch(*stmt.as<If>());
      if (const Var target = targetOf(stmt))
        assignedElsewhere.insert(target);
      return llvm::all_of(blocksOf(stmt), [&](const Block *inner) { return match(*inner); });
    });
  }
};

/// A worker's copy of rows has a table of its own, which holds their pointers and nothing else.
bool canCopyRows(const Model &model, const LoopPart &part, ArrayId id, Type type) {
  const RowTable &rows = model.arrays[id].rows.value();
  const Array &table = model.arrays[rows.table];
  if (table.kind != Array::Kind::Memory || !canListRows(model, rows) || !scatterFoldOf(model, id))
    return false;
  const Block body = bodiesOf(model, part);
  std::size_t uses = 0, elements = 0;
  const auto count = [&](const Expr &access) {
    const bool isIndexed = access[0].is(Op::Offset);
    const Expr &row = isIndexed ? access[0][0] : access[0];
    elements += row.is(Op::Load) && arrayOf(model, row[0]) == rows.table && access.type() == type &&
                (!isIndexed || access[0].scale() == sizeOf(type)) &&
                !(access.access() && access.access()->unaligned);
  };
  forEachExpr(body, [&](const Expr &expr) {
    uses += expr.var() == table.pointer;
    if (expr.is(Op::Load))
      count(expr);
  });
  forEachStmt(body, [&](const Stmt &stmt) {
    if (stmt.is<Store>())
      count(targetValueOf(stmt));
  });
  return uses == elements;
}

} // namespace

std::optional<Relaxation> findReduction(const Model &model, const LoopPart &part, ArrayId id,
                                        const std::vector<const Dependence *> &carried) {
  const std::optional<Fold> fold = carried.front()->fold;
  if (!fold ||
      llvm::any_of(carried, [&](const Dependence *dependence) { return dependence->fold != fold; }))
    return std::nullopt;
  const Array &array = model.arrays[id];
  const Type type = accessAt(model, carried.front()->sink).type;
  bool isAmongOthers = false;
  for (const StatementId statement : part.statements)
    for (const Access &access : model.statements[statement].accesses)
      isAmongOthers =
          isAmongOthers || (access.array == id && (access.update != fold || access.type != type));
  if (array.kind == Array::Kind::Scalar)
    return isAmongOthers ? std::nullopt
                         : std::optional(Relaxation{id, Relaxation::Kind::Reduction, fold});
  const bool canCopy =
      array.span && fold != Fold::All && fold != Fold::Any &&
      (array.rows ? canCopyRows(model, part, id, type) : array.pointer->pointee == type);
  if (!canCopy && llvm::any_of(carried, [&](const Dependence *dependence) {
        return !accessAt(model, dependence->sink).isAffine;
      }))
    return std::nullopt;
  return Relaxation{.array = id,
                    .kind = Relaxation::Kind::Reduction,
                    .fold = fold,
                    .isAmongOthers = isAmongOthers || !canCopy};
}

Relaxations findSelection(const Model &model, const LoopPart &part, ArrayId id) {
  const Array &array = model.arrays[id];
  if (array.kind != Array::Kind::Scalar)
    return {};
  const SelectionMatcher matcher(bodiesOf(model, part), array.source);
  if (!matcher.matches || !matcher.preference ||
      llvm::any_of(matcher.companions,
                   [&](const Var &var) { return matcher.assignedElsewhere.contains(var); }))
    return {};
  Relaxations found{
      {.array = id, .kind = Relaxation::Kind::Selection, .preference = matcher.preference}};
  for (const auto &[other, companion] : llvm::enumerate(model.arrays))
    if (companion.kind == Array::Kind::Scalar && matcher.companions.contains(companion.source))
      found.push_back({.array = static_cast<ArrayId>(other),
                       .kind = Relaxation::Kind::Companion,
                       .leader = id});
  return found;
}

} // namespace parcc
