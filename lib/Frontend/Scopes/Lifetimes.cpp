#include "Lifetimes.h"

using namespace clang;

namespace parcc::frontend::scopes {

const Expr *operandOf(const Expr *value) {
  const auto *made = dyn_cast<CXXConstructExpr>(withoutImplicit(value));
  return made && made->getNumArgs() > 0 && made->getParenOrBraceRange().isInvalid()
             ? operandOf(made->getArg(0))
             : value;
}

bool hasForeignCase(const Stmt *stmt) {
  return stmt && !isa<SwitchStmt>(stmt) &&
         (isa<SwitchCase>(stmt) || llvm::any_of(stmt->children(), hasForeignCase));
}

std::string Lifetimes::guardOf(const VarDecl *var) {
  if (!var->hasLocalStorage())
    return "";
  const QualType type = var->getType();
  const std::string name = var->getIdentifier() ? var->getName().str() : std::to_string(++unnamed);
  const bool extendsOwner = anyNode(var->getInit(), [&](const Stmt *node) {
    const auto *made = dyn_cast<MaterializeTemporaryExpr>(node);
    return made && made->getExtendingDecl() &&
           (made->getType().isDestructedType() || isLarge(unit, made->getType()));
  });
  const bool isReference = type->isReferenceType();
  const std::optional<std::string> layout =
      !isReference && type.isDestructedType() ? layoutOf(unit, type, analysis.fields) : "";
  const bool isOwner = !isReference && (isLarge(unit, type) || layout != "");
  if (extendsOwner ||
      (isOwner && (layout ? !var->getIdentifier() : analysis.hasOpaqueDestructor(type)))) {
    settled.insert(var);
    return " PARCC_SETTLE_AT_END(" + name + ')';
  }
  if (!isOwner || !layout || var->getStorageClass() == SC_Register)
    return "";
  released.insert(var);
  return " PARCC_AT_END(PARCC_FREE, " + name + ", \"" + *layout + "\")";
}

bool Lifetimes::mayBeResult(const VarDecl *var) const {
  const QualType type = var->getType();
  return var->hasLocalStorage() && var->getIdentifier() && type->isRecordType() &&
         var->getStorageClass() != SC_Register && !isLarge(unit, type) &&
         standardNameOf(type) != "vector" &&
         unit.context.hasSameUnqualifiedType(type, function->getReturnType());
}

std::string Lifetimes::guardsAfter(const VarDecl *var) {
  return guardOf(var) + (mayBeResult(var) ? " PARCC_MAY_RETURN(" + var->getName().str() + ')' : "");
}

bool Lifetimes::anyNeedsGuard(const DeclStmt *declarations) {
  return llvm::any_of(declarations->decls(), [&](const Decl *decl) {
    return isa<VarDecl>(decl) && !guardsAfter(cast<VarDecl>(decl)).empty();
  });
}

bool Lifetimes::isJumpedOver(const DeclStmt *declarations, const CompoundStmt *block) const {
  const auto isInScope = [&](const Stmt *stmt) {
    return unit.isBefore(declarations->getEndLoc(), stmt->getBeginLoc()) &&
           unit.isBefore(stmt->getBeginLoc(), block->getEndLoc());
  };
  return llvm::any_of(block->body(),
                      [&](auto *stmt) { return isInScope(stmt) && hasForeignCase(stmt); }) ||
         anyNode(function->getBody(), [&](const Stmt *node) {
           const auto *jump = dyn_cast<GotoStmt>(node);
           return jump && !isInScope(jump) && isInScope(jump->getLabel()->getStmt());
         });
}

const DeclRefExpr *Lifetimes::returnedOwner(const ReturnStmt *leaving) const {
  const Expr *value = leaving->getRetValue();
  const auto *name = value ? dyn_cast<DeclRefExpr>(withoutImplicit(operandOf(value))) : nullptr;
  if (!name || !unit.context.getLangOpts().CPlusPlus ||
      !unit.context.hasSameUnqualifiedType(name->getType(), function->getReturnType()))
    return nullptr;
  const auto *var = dyn_cast<VarDecl>(name->getDecl());
  return var && (released.contains(var) || settled.contains(var)) ? name : nullptr;
}

} // namespace parcc::frontend::scopes
