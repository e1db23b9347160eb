#include "Origins.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// Statements of the loop's own block, up to some point before it.
using Statements = llvm::ArrayRef<const Stmt *>;

/// What the variable holds after the statements.
ir::Origin opaque(const VarDecl *var, Statements before) {
  return {std::to_string(var->getCanonicalDecl()->getID()) + '.' + std::to_string(before.size())};
}

class OriginFinder {
public:
  OriginFinder(const ASTContext &context, const Usage &inFunction)
      : context(context), inFunction(inFunction) {}

  ir::Origin of(const VarDecl *var, Statements before) const {
    if (!var->getType()->isPointerType())
      return opaque(var, {});
    for (; !before.empty(); before = before.drop_back()) {
      if (const Expr *value = valueGivenBy(before.back(), var)) {
        // One declaration may hold both pointers.
        const bool declares = isa<DeclStmt>(before.back());
        return (declares && mentions(value, var)
                    ? std::nullopt
                    : of(value, declares ? before : before.drop_back(), true))
            .value_or(opaque(var, before));
      }
      if (!inFunction.isAssigned(var))
        continue;
      Usage usage;
      usage.add(before.back());
      if (usage.isAssigned(var))
        return opaque(var, before);
    }
    const bool isSettled = var->isLocalVarDecl() && var->hasLocalStorage() && var->hasInit() &&
                           inFunction.neverChanges(var) && !mentions(var->getInit(), var);
    return (isSettled ? of(var->getInit(), {}, false) : std::nullopt).value_or(opaque(var, {}));
  }

private:
  const ASTContext &context;
  const Usage &inFunction;

  /// Unless the expression `isInBlock`, its variables may have changed anywhere since.
  std::optional<ir::Origin> of(const Expr *expr, Statements before, bool isInBlock) const {
    expr = expr->IgnoreParenCasts();
    const auto moved = [&](const Expr *base, const Expr *index, std::int64_t sign) {
      const QualType element = base->getType()->getPointeeType();
      const std::optional<std::int64_t> count = smallConstantOf(index);
      std::optional<ir::Origin> origin = count && !element.isNull() && element->isObjectType() &&
                                                 !element->isIncompleteType() &&
                                                 element->isConstantSizeType()
                                             ? of(base, before, isInBlock)
                                             : std::nullopt;
      if (origin)
        origin->bytes += sign * *count * context.getTypeSizeInChars(element).getQuantity();
      return origin;
    };
    if (const auto *sum = dyn_cast<BinaryOperator>(expr); sum && sum->isAdditiveOp())
      return sum->getLHS()->getType()->isPointerType()
                 ? moved(sum->getLHS(), sum->getRHS(), sum->getOpcode() == BO_Add ? 1 : -1)
                 : moved(sum->getRHS(), sum->getLHS(), 1);
    if (const auto *unary = dyn_cast<UnaryOperator>(expr); unary && unary->getOpcode() == UO_AddrOf)
      if (const auto *element = dyn_cast<ArraySubscriptExpr>(unary->getSubExpr()->IgnoreParens()))
        return moved(element->getBase(), element->getIdx(), 1);
    if (const auto *call = dyn_cast<CXXMemberCallExpr>(expr); call && isInBlock)
      return ofData(call, before);
    const VarDecl *var = variableIn(expr);
    const bool isSteady =
        var && (var->getType()->isArrayType() ||
                (var->getType()->isPointerType() && var->hasLocalStorage() &&
                 (isInBlock ? !inFunction.escapes(var) : inFunction.neverChanges(var))));
    return isSteady ? std::optional(of(var, before)) : std::nullopt;
  }

  /// `data()` of a standard container stays the same throughout a run of declarations.
  static std::optional<ir::Origin> ofData(const CXXMemberCallExpr *call, Statements before) {
    const CXXMethodDecl *method = call->getMethodDecl();
    const VarDecl *container = method && isStandard(method) && identifierOf(method) == "data"
                                   ? variableIn(call->getImplicitObjectArgument())
                                   : nullptr;
    while (!before.empty() && isa<DeclStmt>(before.back()))
      before = before.drop_back();
    return container ? std::optional(ir::Origin{opaque(container, before).name + ".data"})
                     : std::nullopt;
  }

  std::optional<std::int64_t> smallConstantOf(const Expr *expr) const {
    Expr::EvalResult result;
    if (expr->isValueDependent() || !expr->EvaluateAsInt(result, context))
      return std::nullopt;
    const std::optional<std::int64_t> value = result.Val.getInt().tryExtValue();
    return value > INT32_MIN && value < INT32_MAX ? value : std::nullopt;
  }
};

std::vector<const Stmt *> statementsBefore(const StatementRange &statementRange) {
  const std::vector<const Stmt *> &ancestors = statementRange.start.ancestors;
  const auto *block = ancestors.empty() ? nullptr : dyn_cast<CompoundStmt>(ancestors.back());
  if (!block)
    return {};
  return {block->body_begin(), llvm::find(block->body(), statementRange.statements.front())};
}

} // namespace

const VarDecl *variableIn(const Expr *expr) {
  const auto *name = dyn_cast<DeclRefExpr>(expr->IgnoreParenCasts());
  return name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
}

const Expr *valueGivenBy(const Stmt *stmt, const VarDecl *var) {
  if (const auto *declaration = dyn_cast<DeclStmt>(stmt))
    return llvm::is_contained(declaration->decls(), var) ? var->getInit() : nullptr;
  const auto *binary = dyn_cast<BinaryOperator>(stmt);
  return binary && binary->getOpcode() == BO_Assign && variableIn(binary->getLHS()) == var
             ? binary->getRHS()
             : nullptr;
}

ir::Origin originOf(const VarDecl *var, const StatementRange &statementRange,
                    const Usage &inFunction) {
  return OriginFinder(var->getASTContext(), inFunction).of(var, statementsBefore(statementRange));
}

bool isSetBefore(const VarDecl *var, const StatementRange &statementRange) {
  return llvm::any_of(statementsBefore(statementRange),
                      [&](const Stmt *stmt) { return valueGivenBy(stmt, var) != nullptr; });
}

} // namespace parcc::frontend
