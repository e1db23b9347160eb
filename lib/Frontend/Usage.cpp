#include "Usage.h"
#include "Unit.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// Finds every use of a name, also in types and behind opaque values, but not in lambdas' bodies.
struct NameFinder : ConstDynamicRecursiveASTVisitor {
  std::vector<const DeclRefExpr *> names;
  llvm::DenseSet<const Expr *> loaded;

  NameFinder() { ShouldVisitImplicitCode = true; }

  bool VisitDeclRefExpr(const DeclRefExpr *name) override {
    if (!name->isNonOdrUse() && !name->refersToEnclosingVariableOrCapture())
      names.push_back(name);
    return true;
  }

  bool VisitImplicitCastExpr(const ImplicitCastExpr *cast) override {
    if (cast->getCastKind() == CK_LValueToRValue)
      loaded.insert(cast->getSubExpr()->IgnoreParens());
    return true;
  }

  bool TraverseLambdaExpr(const LambdaExpr *lambda) override {
    for (const Expr *capture : lambda->capture_inits())
      TraverseStmt(capture);
    return true;
  }
};

} // namespace

void Usage::add(const Stmt *stmt) {
  visit(stmt, Use::Discard);
  NameFinder finder;
  finder.TraverseStmt(stmt);
  for (const DeclRefExpr *name : finder.names)
    if (!seen.contains(name))
      (finder.loaded.contains(name) ? readOutOfSight : escaped).insert(name->getDecl());
}

Usage::Usage(const FunctionDecl *function) {
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
    for (const CXXCtorInitializer *initializer : constructor->inits())
      visit(initializer->getInit(), Use::Escape);
  // The length of an array parameter is an expression, and may change another parameter.
  NameFinder finder;
  for (const ParmVarDecl *parameter : function->parameters())
    if (parameter->getOriginalType()->isVariablyModifiedType())
      finder.TraverseType(parameter->getOriginalType());
  for (const DeclRefExpr *name : finder.names)
    if (!finder.loaded.contains(name))
      escaped.insert(name->getDecl());
  add(function->getBody());
}

bool Usage::escapes(const ValueDecl *var) const {
  return escaped.contains(var) || var->hasAttr<CleanupAttr>();
}

bool Usage::neverChanges(const ValueDecl *var) const {
  return var->getType().isConstQualified() || (!isAssigned(var) && !escapes(var));
}

void Usage::visitOperator(const BinaryOperator *binary, Use use) {
  if (binary->isCommaOp()) {
    visit(binary->getLHS(), Use::Discard);
    visit(binary->getRHS(), use);
    return;
  }
  const bool writes = binary->isAssignmentOp() && !(binary->isGLValue() && use == Use::Escape);
  visit(binary->getLHS(), writes ? Use::Write : Use::Escape);
  visit(binary->getRHS(), Use::Escape);
}

void Usage::visit(const Stmt *stmt, Use use) {
  if (!stmt)
    return;
  const auto *cast = dyn_cast<CastExpr>(stmt);
  const auto *unary = dyn_cast<UnaryOperator>(stmt);
  if (const auto *name = dyn_cast<DeclRefExpr>(stmt)) {
    seen.insert(name);
    if (use == Use::Write)
      assigned.insert(name->getDecl());
    else if (use == Use::Escape && name->isNonOdrUse() != NOUR_Unevaluated)
      escaped.insert(name->getDecl());
  } else if (cast && cast->getCastKind() == CK_LValueToRValue) {
    visit(cast->getSubExpr(), Use::Read);
  } else if (cast && cast->getCastKind() == CK_ToVoid) {
    visit(cast->getSubExpr(), Use::Discard);
  } else if (isa<ParenExpr, FullExpr>(stmt) || (cast && cast->getCastKind() == CK_NoOp)) {
    visit(*stmt->child_begin(), use);
  } else if (unary && unary->isIncrementDecrementOp()) {
    visit(unary->getSubExpr(), unary->isGLValue() && use == Use::Escape ? use : Use::Write);
  } else if (const auto *binary = dyn_cast<BinaryOperator>(stmt)) {
    visitOperator(binary, use);
  } else if (isa<ConditionalOperator>(stmt)) {
    for (const Stmt *child : stmt->children())
      visit(child, use == Use::Write ? Use::Escape : use);
  } else if (const auto *lambda = dyn_cast<LambdaExpr>(stmt)) {
    for (const Expr *capture : lambda->capture_inits())
      visit(capture, Use::Escape);
  } else if (const auto *block = dyn_cast<BlockExpr>(stmt)) {
    for (const BlockDecl::Capture &capture : block->getBlockDecl()->captures())
      escaped.insert(capture.getVariable());
  } else {
    const bool mayBind = isa<Expr, DeclStmt, ReturnStmt, AsmStmt, CoreturnStmt>(stmt);
    for (const Stmt *child : stmt->children())
      visit(child, mayBind ? Use::Escape : Use::Discard);
  }
}

namespace {

/// What a statement does first to a variable.
enum class First : std::uint8_t { Nothing, MayRead, Overwrites };

First firstUse(const Stmt *stmt, const VarDecl *var);

/// An overwrite hides what follows it, unless a `case` lets control in behind it.
template <class Range> First firstUseAmong(Range &&statements, const VarDecl *var) {
  const auto hasCase = [](const Stmt *stmt) {
    return !isa_and_nonnull<SwitchStmt>(stmt) && anyNode(stmt, llvm::IsaPred<SwitchCase>);
  };
  for (const Stmt *stmt : statements) {
    const First first = firstUse(stmt, var);
    if (first == First::MayRead ||
        (first == First::Overwrites && llvm::none_of(statements, hasCase)))
      return first;
  }
  return First::Nothing;
}

bool anyChildMayRead(const Stmt *stmt, const VarDecl *var, const Stmt *except = nullptr) {
  return llvm::any_of(stmt->children(), [&](const Stmt *child) {
    return child != except && firstUse(child, var) == First::MayRead;
  });
}

First firstUse(const Stmt *stmt, const VarDecl *var) {
  if (!stmt)
    return First::Nothing;
  if (const auto *binary = dyn_cast<BinaryOperator>(stmt)) {
    const auto *name = dyn_cast<DeclRefExpr>(binary->getLHS()->IgnoreParens());
    if (binary->isCommaOp())
      return firstUseAmong(stmt->children(), var);
    if (binary->getOpcode() == BO_Assign && name && name->getDecl() == var)
      return mentions(binary->getRHS(), var) ? First::MayRead : First::Overwrites;
  }
  if (isa<Expr, DeclStmt>(stmt)) {
    const auto *declaration = dyn_cast<DeclStmt>(stmt);
    if (declaration && llvm::is_contained(declaration->decls(), var))
      return First::Overwrites;
    return mentions(stmt, var) ? First::MayRead : First::Nothing;
  }
  // A jump may skip an overwrite, so none counts beyond its own block.
  if (isa<CompoundStmt>(stmt))
    return firstUseAmong(stmt->children(), var) == First::MayRead ? First::MayRead : First::Nothing;
  if (const auto *loop = dyn_cast<ForStmt>(stmt))
    if (const First first = firstUse(loop->getInit(), var); first != First::Nothing)
      return first;
  return anyChildMayRead(stmt, var) ? First::MayRead : First::Nothing;
}

bool jumpsFreely(const Stmt *stmt) {
  const auto *call = dyn_cast<CallExpr>(stmt);
  return isa<GotoStmt, IndirectGotoStmt>(stmt) ||
         (call && identifierOf(call->getDirectCallee()).contains("setjmp"));
}

} // namespace

bool isDeadAfter(const VarDecl *var, const StatementRange &statementRange,
                 const Usage &inFunction) {
  if (inFunction.isReadOutOfSight(var))
    return false;
  const Stmt *body = statementRange.start.function->getBody();
  if (anyNode(body, jumpsFreely))
    return firstUseAmong(statementRange.statements, var) != First::MayRead &&
           !anyNode(body, [&](const Stmt *node) {
             return isa<DeclRefExpr>(node) && mentions(node, var) &&
                    llvm::none_of(statementRange.statements, [&](const Stmt *own) {
                      return anyNode(own, [&](const Stmt *inner) { return inner == node; });
                    });
           });
  const Stmt *child = statementRange.statements.back();
  for (const Stmt *parent : llvm::reverse(statementRange.start.ancestors)) {
    const auto *counted = dyn_cast<ForStmt>(parent);
    if (isLoop(parent)) {
      if (anyChildMayRead(parent, var, counted ? counted->getInit() : nullptr))
        return false;
    } else if (isa<CompoundStmt, CXXTryStmt>(parent)) {
      const auto rest =
          llvm::make_range(std::next(llvm::find(parent->children(), child)), parent->child_end());
      if (firstUseAmong(rest, var) == First::MayRead)
        return false;
    } else if (!isa<IfStmt, SwitchStmt, SwitchCase, LabelStmt, AttributedStmt, CXXCatchStmt>(
                   parent)) {
      return false;
    }
    child = parent;
  }
  return true;
}

} // namespace parcc::frontend
