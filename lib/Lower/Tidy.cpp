#include "Tidy.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
using namespace ir;
namespace {

using Replacements = std::unordered_map<Expr, Expr>;

/// Replaces the largest parts that match.
Expr replace(const Expr &expr, const Replacements &replacements) {
  if (const auto found = replacements.find(expr); found != replacements.end())
    return found->second;
  std::vector<Expr> operands;
  for (const Expr &operand : expr.operands())
    operands.push_back(replace(operand, replacements));
  return expr.with(std::move(operands));
}

Block replace(const Block &block, const Replacements &replacements) {
  return mapExprs(block, [&](const Expr &expr) { return replace(expr, replacements); });
}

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

Block reuseValues(const Block &body) { return ValueReuser(body).run(body, {}); }

} // namespace parcc::lowering
