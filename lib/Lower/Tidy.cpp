#include "Tidy.h"
#include "parcc/Analysis/Symbols.h"
#include "parcc/IR/Build.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
using namespace ir;
namespace {

/// Empty unless it is a size of one of those forms.
std::string nameOfSize(const Expr &expr) {
  if (expr.is(Op::Cast) && expr.type() == Type::I64 && expr[0].var() && expr[0].type() == Type::U64)
    return expr[0].var()->name;
  const bool isCount = expr.is(Op::FloorDiv) && expr[0].is(Op::Distance) && expr[1].asInteger() &&
                       expr[0][0].var() && expr[0][1].var();
  return isCount ? expr[0][1].var()->name + "_size" : "";
}

class ValueReuser {
public:
  explicit ValueReuser(const Block &body) {
    VarSet assigned = flowOf(body).exposed;
    forEachStmt(body, [&](const Stmt &stmt) {
      if (const Var target = targetOf(stmt); target && !assigned.insert(target))
        changing.insert(target);
    });
  }

  Block run(const Block &block, Replacements known) const {
    Block result;
    for (const Stmt &stmt : block) {
      result.push_back(mapParts(
          stmt, [&](const Expr &expr) { return replace(expr, known); },
          [&](const Block &inner) { return run(inner, known); }));
      if (const auto *assign = stmt.as<Assign>(); assign && isLasting(*assign))
        known.emplace(assign->value, assign->var);
    }
    return result;
  }

private:
  VarSet changing; ///< that get more than one value in some place

  /// A value of one operation, as `k + 1`, says more than the name that another use has given it.
  bool isLasting(const Assign &assign) const {
    const auto isOperation = [](const Expr &expr) { return expr.operands().size() > 1; };
    return isInteger(assign.var->type) && !changing.contains(assign.var) &&
           llvm::any_of(assign.value.operands(), isOperation) &&
           !anyOf(assign.value, [&](const Expr &part) {
             return part.is(Op::Load) || changing.contains(part.var());
           });
  }
};

} // namespace

Block withSizesAsInputs(const Block &body, Substitution &arguments) {
  const VarSet assigned = assignedVars(body);
  Replacements sizes;
  forEachExpr(body, [&](const Expr &expr) {
    const std::string name = nameOfSize(expr);
    if (!name.empty() && !sizes.contains(expr) &&
        !anyOf(expr, [&](const Expr &part) { return assigned.contains(part.var()); }))
      sizes[expr] = makeVar(name, Type::I64);
  });
  // A variable that is also used as it is would be passed twice.
  const VarSet stillRead = readVars(replace(body, sizes));
  std::erase_if(sizes, [&](const auto &size) {
    return size.first.is(Op::Cast) && stillRead.contains(size.first[0].var());
  });
  for (const auto &[value, input] : sizes)
    arguments[input.var()] = substitute(value, arguments);
  return replace(body, sizes);
}

Block hoistDivisions(const Block &body) {
  Block result;
  for (const Stmt &stmt : body) {
    const VarSet changing = assignedVars({stmt});
    Replacements hoisted;
    const std::function<void(const Expr &)> hoist = [&](const Expr &expr) {
      const bool divides = (expr.is(Op::Div) || expr.is(Op::Rem)) &&
                           anyOf(expr[1], [](const Expr &part) { return part.is(Op::Read); });
      if (!divides || !isInvariantInteger(expr, changing))
        llvm::for_each(expr.operands(), hoist);
      else if (!hoisted.contains(expr))
        hoisted[expr] =
            define(result, expr.is(Op::Div) ? "quotient" : "remainder", speculate(expr));
    };
    if (stmt.is<For>() || stmt.is<Loop>())
      forEachStmt(*blocksOf(stmt).front(),
                  [&](const Stmt &inner) { llvm::for_each(exprsOf(inner), hoist); });
    result.push_back(mapParts(
        stmt, [](const Expr &expr) { return expr; },
        [&](const Block &inner) {
          return hoistDivisions(hoisted.empty() ? inner : replace(inner, hoisted));
        }));
  }
  return result;
}

Block reuseValues(const Block &body) { return ValueReuser(body).run(body, {}); }

} // namespace parcc::lowering
