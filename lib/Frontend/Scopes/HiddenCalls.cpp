#include "HiddenCalls.h"
#include "Library.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

using namespace clang;

namespace parcc::frontend::scopes {
namespace {

/// Whether the first use of the variable in each thread may run an initializer.
bool isInitializedOnUse(const ValueDecl *decl) {
  const auto *var = dyn_cast<VarDecl>(decl);
  if (!var || var->getTLSKind() != VarDecl::TLS_Dynamic || var->isStaticLocal())
    return false;
  const VarDecl *definition = var->getDefinition();
  return !definition || definition->getType().isDestructedType() ||
         (definition->hasInit() && !definition->hasConstantInitialization());
}

class NameVisitor final : public DynamicRecursiveASTVisitor {
public:
  NameVisitor(const Unit &unit, HiddenCalls &found) : unit(unit), found(found) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(Decl *decl) override {
    return !decl || (!isa<TranslationUnitDecl>(decl) && !unit.isUsers(decl->getLocation())) ||
           DynamicRecursiveASTVisitor::TraverseDecl(decl);
  }

  bool VisitCallExpr(CallExpr *call) override {
    callees.insert(call->getCallee()->IgnoreParenImpCasts());
    return true;
  }
  bool VisitDeclRefExpr(DeclRefExpr *name) override { return visitName(name, name->getDecl()); }
  bool VisitMemberExpr(MemberExpr *name) override { return visitName(name, name->getMemberDecl()); }

private:
  const Unit &unit;
  HiddenCalls &found;
  llvm::DenseSet<const Expr *> callees;

  bool visitName(const Expr *name, const ValueDecl *decl) {
    if (const auto *function = dyn_cast<FunctionDecl>(decl); function && !callees.contains(name))
      found.addressed.insert(function->getCanonicalDecl());
    if (!found.obstacle && isInitializedOnUse(decl))
      found.obstacle = {Reason::Call, unit.placeOf(name->getBeginLoc()),
                        "a thread's first use of '" + decl->getNameAsString() +
                            "' runs initializers"};
    return true;
  }
};

} // namespace

HiddenCalls findHiddenCalls(const Unit &unit) {
  HiddenCalls found;
  for (const auto &[callee, call] : unit.calls)
    if (!found.obstacle && !isUsersCode(unit, callee) && installsHook(callee))
      found.obstacle = {Reason::Call, unit.placeOf(call->getBeginLoc()),
                        "after '" + callee->getNameAsString() +
                            "', the library may touch any memory at any time"};
  if (!found.obstacle && unit.replacesAllocator)
    found.obstacle = {Reason::Call, {}, "the file replaces the allocator"};
  NameVisitor(unit, found).TraverseAST(unit.context);
  return found;
}

} // namespace parcc::frontend::scopes
