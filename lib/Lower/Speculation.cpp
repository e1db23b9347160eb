#include "Speculation.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

using Kind = Relaxation::Kind;

/// Whether it is computed from counters and sizes in 64 bits, so that the check of its reach shows
/// that nothing overflows.
bool isPlainAddress(const Expr &address) {
  return !anyOf(address, [](const Expr &part) {
    return !part.operands().empty() && !part.is(Op::Offset) &&
           (part.type() != Type::I64 ||
            !llvm::is_contained({Op::Add, Op::Sub, Op::Mul, Op::Neg, Op::Cast}, part.op()));
  });
}

bool countsZeros(const Expr &expr) {
  return expr.is(Op::Call) &&
         (expr.name().starts_with("__builtin_clz") || expr.name().starts_with("__builtin_ctz"));
}

/// As `speculate`, but plain addresses stay as they are, for the sake of vectors.
Expr withWrappingValues(const Expr &value) {
  Substitution loads;
  const std::function<Expr(const Expr &)> prepare = [&](const Expr &part) -> Expr {
    if (part.is(Op::Load) && isPlainAddress(part[0]))
      return loads.emplace(makeVar("", part.type()), part).first->first;
    std::vector<Expr> operands;
    llvm::append_range(operands, llvm::map_range(part.operands(), prepare));
    if (countsZeros(part))
      operands[0] = max(operands[0], constant(operands[0].type(), 1));
    return part.with(std::move(operands));
  };
  const Expr prepared = prepare(value);
  return substitute(speculate(prepared), loads);
}

/// Wraps the operands that are evaluated or not, as one of the `carried` variables decides.
Expr withWrappingWhereSkipped(const Expr &expr, const VarSet &carried) {
  if ((!expr.is(Op::Select) && !expr.is(Op::And) && !expr.is(Op::Or)) ||
      llvm::none_of(carried, [&](const Var &var) { return reads(expr[0], var); }))
    return expr;
  std::vector<Expr> operands;
  for (const Expr &operand : expr.operands())
    operands.push_back(contains(expr[0], operand) ? operand : withWrappingValues(operand));
  return expr.with(std::move(operands));
}

bool isBoolReadAhead(const Model &model, const Phase &phase, const Expr &expr) {
  return expr.is(Op::Load) && expr.type() == Type::Bool &&
         llvm::any_of(phase.relaxations, [&](const Relaxation &relaxation) {
           return llvm::is_contained(relaxation.readsAhead, arrayOf(model, expr[0]));
         });
}

} // namespace

Block withHarmlessSpeculation(const Model &model, const Phase &phase, const Block &body) {
  VarSet carried, companions;
  for (const Relaxation &relaxation : phase.relaxations) {
    const Var &var = model.arrays[relaxation.array].source;
    if (relaxation.fold == Fold::All || relaxation.fold == Fold::Any || relaxation.preference)
      carried.insert(var);
    else if (relaxation.kind == Kind::Companion)
      companions.insert(var);
  }
  const Block lazy = rewriteExprs(body, [&](const Expr &expr) {
    return isBoolReadAhead(model, phase, expr)
               ? cast(Type::Bool, load(Type::U8, expr[0], expr.access()))
               : withWrappingWhereSkipped(expr, carried);
  });
  return rewriteStmts(lazy, [&](const Stmt &stmt) -> Block {
    const auto *assign = stmt.as<Assign>();
    return {assign && companions.contains(assign->var)
                ? Assign{assign->var, withWrappingValues(assign->value), assign->place}
                : stmt};
  });
}

} // namespace parcc::lowering
