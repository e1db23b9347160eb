#include "CountedFor.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

using namespace clang;

namespace parcc::frontend {
namespace {

const VarDecl *variableIn(const Expr *expr) {
  const auto *name =
      dyn_cast<DeclRefExpr>(expr->IgnoreUnlessSpelledInSource()->IgnoreParenImpCasts());
  const auto *var = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return var && var->hasLocalStorage() && !name->refersToEnclosingVariableOrCapture() &&
                 !var->getType()->isReferenceType() && !var->getType().isVolatileQualified()
             ? var
             : nullptr;
}

/// An operator, whether it is built in or an iterator's.
struct Operation {
  OverloadedOperatorKind kind = OO_None;
  const Expr *left = nullptr, *right = nullptr;
};

Operation operationOf(const Expr *expr) {
  expr = expr ? expr->IgnoreImplicit()->IgnoreParens() : nullptr;
  if (const auto *binary = dyn_cast_or_null<BinaryOperator>(expr))
    return {BinaryOperator::getOverloadedOperator(binary->getOpcode()), binary->getLHS(),
            binary->getRHS()};
  if (const auto *unary = dyn_cast_or_null<UnaryOperator>(expr))
    return {UnaryOperator::getOverloadedOperator(unary->getOpcode()), unary->getSubExpr()};
  if (const auto *rewritten = dyn_cast_or_null<CXXRewrittenBinaryOperator>(expr))
    return {BinaryOperator::getOverloadedOperator(rewritten->getOpcode()), rewritten->getLHS(),
            rewritten->getRHS()};
  if (const auto *call = dyn_cast_or_null<CXXOperatorCallExpr>(expr))
    return {call->getOperator(), call->getArg(0),
            call->isInfixBinaryOp() ? call->getArg(1) : nullptr};
  return {};
}

bool isRepeatableCall(const FunctionDecl *callee, unsigned depth);

bool isRepeatableAt(const Stmt *stmt, unsigned depth) {
  return !anyNode(stmt, [&](const Stmt *node) {
    if (const auto *call = dyn_cast<CallExpr>(node))
      return !isRepeatableCall(call->getDirectCallee(), depth);
    if (const auto *made = dyn_cast<CXXConstructExpr>(node))
      return !made->getConstructor()->isTrivial() && !wrapsPointer(made->getType());
    const auto *binary = dyn_cast<BinaryOperator>(node);
    const auto *unary = dyn_cast<UnaryOperator>(node);
    const auto *expr = dyn_cast<Expr>(node);
    return (binary && binary->isAssignmentOp()) || (unary && unary->isIncrementDecrementOp()) ||
           (expr && expr->getType().isVolatileQualified()) ||
           isa<StmtExpr, LambdaExpr, CXXNewExpr, CXXDeleteExpr, CXXThrowExpr, VAArgExpr, AtomicExpr,
               CXXBindTemporaryExpr, CoroutineSuspendExpr>(node);
  });
}

bool isRepeatableCall(const FunctionDecl *callee, unsigned depth) {
  constexpr unsigned deepest = 6;
  static constexpr std::array accessors = {"size",   "ssize", "length", "begin", "end",
                                           "cbegin", "cend",  "data",   "min",   "max"};
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  if (!callee || depth == deepest || (method && method->isVirtual()))
    return false;
  if (callee->hasAttr<ConstAttr>() || callee->hasAttr<PureAttr>() ||
      (isStandard(callee) && llvm::is_contained(accessors, identifierOf(callee))) ||
      (method && wrapsPointer(method->getFunctionObjectParameterType()) && method->isConst()))
    return true;
  const auto *body = dyn_cast_or_null<CompoundStmt>(callee->getBody());
  const bool isSubscript = method && method->getOverloadedOperator() == OO_Subscript &&
                           isStandardClass(method->getParent(), "vector");
  return isSubscript || (body && body->size() == 1 && isa<ReturnStmt>(body->body_front()) &&
                         isRepeatableAt(body, depth + 1));
}

/// Finds what ties the body to the place where it stands.
class BodyReader : public ConstDynamicRecursiveASTVisitor {
public:
  BodyReader(const Unit &unit, const FunctionDecl *function, CountedFor &form)
      : unit(unit), function(function), form(form) {
    ShouldVisitImplicitCode = true;
  }

  std::optional<Refusal> run() {
    forEachNode(form.body, [&](const Stmt *node) {
      if (const auto *label = dyn_cast<LabelStmt>(node))
        labels.insert(label->getDecl());
    });
    findLeaves(form.body, false, false);
    forEachNode(function->getBody(), [&](const Stmt *node) {
      const auto *jump = dyn_cast<GotoStmt>(node);
      if (isa<AddrLabelExpr, CoroutineBodyStmt>(node) ||
          (jump && labels.contains(jump->getLabel()) && !isInBody(jump)))
        refuse(node, Reason::ControlFlow, "a jump may lead into it");
    });
    if (const auto *ranged = dyn_cast<CXXForRangeStmt>(form.loop))
      TraverseStmt(ranged->getLoopVarStmt());
    TraverseStmt(form.body);
    TraverseStmt(form.increment);
    form.outerNames.remove_if([&](const NamedDecl *decl) { return own.contains(decl); });
    return refusal;
  }

  bool TraverseStmt(const Stmt *stmt) override {
    return llvm::is_contained(form.leaves, stmt) ||
           ConstDynamicRecursiveASTVisitor::TraverseStmt(stmt);
  }
  bool dataTraverseStmtPre(const Stmt *stmt) override {
    return !llvm::is_contained(form.leaves, stmt);
  }
  bool TraverseLambdaExpr(const LambdaExpr *lambda) override {
    if (anyNode(lambda->getBody(), llvm::IsaPred<PredefinedExpr>))
      refuse(lambda, Reason::Construct, "a copy of its body would give a lambda another name");
    return ConstDynamicRecursiveASTVisitor::TraverseLambdaExpr(lambda);
  }
  bool VisitNamedDecl(const NamedDecl *decl) override {
    own.insert(decl);
    // It would run where a chunk leaves the loop, and again where the original loop does.
    if (const auto *var = dyn_cast<VarDecl>(decl);
        var && !form.leaves.empty() &&
        (var->getType().isDestructedType() || var->hasAttr<CleanupAttr>() ||
         anyNode(var->getInit(), llvm::IsaPred<CXXBindTemporaryExpr>)))
      refusal = {Reason::ControlFlow, unit.placeOf(var->getLocation()),
                 "it may end early, and '" + var->getNameAsString() + "' has a destructor"};
    if (const auto *var = dyn_cast<VarDecl>(decl);
        var && var->isStaticLocal() && !var->getType().isConstant(unit.context))
      refusal = {Reason::SideEffect, unit.placeOf(var->getLocation()),
                 "its body declares the static variable '" + var->getNameAsString() + "'"};
    return true;
  }
  bool VisitDeclRefExpr(const DeclRefExpr *name) override {
    const auto *binding = dyn_cast<BindingDecl>(name->getDecl());
    add(binding ? binding->getDecomposedDecl() : name->getDecl());
    form.callsItself |= name->getDecl()->getCanonicalDecl() == function->getCanonicalDecl();
    if (const StringRef callee = identifierOf(name->getDecl());
        isa<FunctionDecl>(name->getDecl()) &&
        (callee.contains("alloca") || callee.starts_with("__builtin_va_")) &&
        cast<FunctionDecl>(name->getDecl())->getBuiltinID())
      refuse(name, Reason::Construct, "it uses the frame of its function");
    return true;
  }
  bool VisitTypedefType(const TypedefType *type) override { return add(type->getDecl()), true; }
  bool VisitTagType(const TagType *type) override { return add(type->getDecl()), true; }
  bool VisitTypedefTypeLoc(TypedefTypeLoc type) override { return add(type.getDecl()), true; }
  bool VisitTagTypeLoc(TagTypeLoc type) override { return add(type.getDecl()), true; }
  bool VisitImplicitCastExpr(const ImplicitCastExpr *cast) override {
    if (cast->getCastKind() == CK_ArrayToPointerDecay)
      decayed.insert(cast->getSubExpr()->IgnoreParens());
    return true;
  }
  bool VisitPredefinedExpr(const PredefinedExpr *name) override {
    if (!decayed.contains(name))
      refuse(name, Reason::Construct, "it uses the name of its function as an array");
    return form.namesFunction = true;
  }
  bool VisitCXXThrowExpr(const CXXThrowExpr *thrown) override {
    if (!thrown->getSubExpr())
      refuse(thrown, Reason::SideEffect, "it throws again what another thread may have caught");
    return true;
  }
  bool VisitSourceLocExpr(const SourceLocExpr *place) override {
    if (place->getIdentKind() != SourceLocIdentKind::Line &&
        place->getIdentKind() != SourceLocIdentKind::File)
      refuse(form.loop, Reason::Construct, "a copy of its body would have another source location");
    return true;
  }

private:
  const Unit &unit;
  const FunctionDecl *function;
  CountedFor &form;
  llvm::DenseSet<const Decl *> labels, own;
  llvm::DenseSet<const Expr *> decayed;
  std::optional<Refusal> refusal;

  void refuse(const Stmt *at, Reason reason, const char *why) {
    refusal = {reason, unit.placeOf(at->getBeginLoc()), why};
  }

  void add(const NamedDecl *decl) {
    const DeclContext *scope = decl->getLexicalDeclContext();
    if ((isa<EnumDecl>(scope) ? scope->getLexicalParent() : scope) == function)
      form.outerNames.insert(decl);
  }

  bool isInBody(const Stmt *stmt) const {
    return anyNode(form.body, [&](const Stmt *node) { return node == stmt; });
  }

  bool jumpsOut(const Stmt *stmt, bool hasBreak) const {
    const auto *jump = dyn_cast<GotoStmt>(stmt);
    return isa<ReturnStmt>(stmt) || (isa<BreakStmt>(stmt) && !hasBreak) ||
           (jump && !labels.contains(jump->getLabel()));
  }

  /// `hasBreak` and `hasCase` say that such a statement belongs to one within the body.
  void findLeaves(const Stmt *stmt, bool hasBreak, bool hasCase) {
    const auto *block = dyn_cast<CompoundStmt>(stmt);
    const auto mayTurn = llvm::IsaPred<ContinueStmt, BreakStmt, GotoStmt, LabelStmt, SwitchCase>;
    if (jumpsOut(stmt, hasBreak) ||
        (block && !block->body_empty() && jumpsOut(block->body_back(), hasBreak) &&
         llvm::none_of(llvm::drop_end(block->body()),
                       [&](const Stmt *each) { return anyNode(each, mayTurn); }))) {
      form.leaves.push_back(stmt);
      return;
    }
    if (isa<SwitchCase>(stmt) && !hasCase)
      refuse(stmt, Reason::ControlFlow, "a jump may lead into it");
    for (const Stmt *child : stmt->children())
      if (child && !isa<LambdaExpr>(stmt))
        findLeaves(child, hasBreak || isLoop(stmt) || isa<SwitchStmt>(stmt),
                   hasCase || isa<SwitchStmt>(stmt));
  }
};

bool readIncrement(const Expr *increment, CountedFor &form) {
  Operation update = operationOf(form.increment = increment);
  if (!update.left || !(form.counter = variableIn(update.left)))
    return false;
  if (const Operation sum = operationOf(update.right);
      update.kind == OO_Equal && sum.right && variableIn(sum.left) == form.counter)
    update = {sum.kind == OO_Plus    ? OO_PlusEqual
              : sum.kind == OO_Minus ? OO_MinusEqual
                                     : OO_None,
              update.left, sum.right};
  form.countsUp = update.kind == OO_PlusPlus || update.kind == OO_PlusEqual;
  form.amount = update.right;
  return (form.countsUp || update.kind == OO_MinusMinus || update.kind == OO_MinusEqual) &&
         (!form.amount || form.amount->getType()->isIntegralOrUnscopedEnumerationType());
}

bool readCondition(const Expr *condition, CountedFor &form) {
  Operation test = operationOf(condition);
  if (!test.right)
    return false;
  const bool isMirrored = variableIn(test.left) != form.counter;
  if (isMirrored)
    std::swap(test.left, test.right);
  form.bound = test.right;
  form.comparedAs = test.left->getType();
  form.isInclusive = test.kind == OO_LessEqual || test.kind == OO_GreaterEqual;
  const bool isBelow = (test.kind == OO_Less || test.kind == OO_LessEqual) != isMirrored;
  const bool isOrdered = form.isInclusive || test.kind == OO_Less || test.kind == OO_Greater;
  return variableIn(test.left) == form.counter && !mentions(form.bound, form.counter) &&
         isRepeatable(form.bound) && !form.comparedAs->isFloatingType() &&
         (isOrdered ? isBelow == form.countsUp : test.kind == OO_ExclaimEqual && !form.amount);
}

/// The site runs it too, before the original loop may run it again.
bool readStart(const Stmt *start, CountedFor &form) {

  const auto add = [&](const VarDecl *var, const Expr *value) {
    form.first = var == form.counter ? value : form.first;
    form.startValues.push_back(value);
    return var && var->hasLocalStorage() && !var->getType().isDestructedType() &&
           !var->hasAttr<CleanupAttr>() && form.started.insert(var) && isRepeatable(value);
  };
  if (const auto *declaration = dyn_cast_or_null<DeclStmt>(start))
    return llvm::all_of(declaration->decls(), [&](const Decl *decl) {
      const auto *var = dyn_cast<VarDecl>(decl);
      return add(var, var ? var->getInit() : nullptr);
    });
  for (const Expr *rest = cast_or_null<Expr>(start); rest;) {
    const Operation list = operationOf(rest);
    const Operation last = list.kind == OO_Comma ? operationOf(list.right) : list;
    if (last.kind != OO_Equal || !add(variableIn(last.left), last.right))
      return false;
    rest = list.kind == OO_Comma ? list.left : nullptr;
  }
  return llvm::none_of(form.startValues, [&](const Expr *value) {
    return llvm::any_of(form.started, [&](const VarDecl *var) { return mentions(value, var); });
  });
}

bool readRange(const CXXForRangeStmt &loop, CountedFor &form) {
  const Expr *range = loop.getRangeInit();
  const CXXRecordDecl *container = range->getType()->getAsCXXRecordDecl();
  form.body = loop.getBody();
  form.counter = cast<VarDecl>(loop.getBeginStmt()->getSingleDecl());
  form.started.insert(form.counter);
  form.startValues.push_back(range);
  return !loop.getInit() && range->isLValue() && isRepeatable(range) &&
         (range->getType()->isConstantArrayType() ||
          (container && isStandard(container) &&
           anyNode(form.counter->getInit(), llvm::IsaPred<CXXMemberCallExpr>)));
}

} // namespace

std::optional<std::int64_t> constantSpanOf(const Unit &unit, const CountedFor &form) {
  Expr::EvalResult first, last;
  if (!form.first || !form.bound || !form.counter->getType()->isIntegerType() ||
      !form.first->EvaluateAsInt(first, unit.context) ||
      !form.bound->EvaluateAsInt(last, unit.context))
    return std::nullopt;
  return (llvm::APInt(last.Val.getInt().extOrTrunc(64)) - first.Val.getInt().extOrTrunc(64))
      .abs()
      .getLimitedValue(INT64_MAX);
}

bool onlyPrints(const Unit &unit, const CountedFor &form) {
  bool prints = false;
  const bool works = anyNode(form.body, [&](const Stmt *node) {
    const auto *call = dyn_cast<CallExpr>(node);
    const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
    prints |= identifierOf(callee).contains("printf") || identifierOf(callee).contains("put") ||
              (callee && callee->getOverloadedOperator() == OO_LessLess);
    return isLoop(node) ||
           (call && (!callee || unit.isUsers(callee->getMostRecentDecl()->getLocation())));
  });
  return prints && !works;
}

bool isRepeatable(const Stmt *stmt) { return isRepeatableAt(stmt, 0); }

Refusable<CountedFor> readCountedFor(const Unit &unit, const Position &position) {
  CountedFor form{position.statement};
  while (const auto *attributed = dyn_cast<AttributedStmt>(form.loop))
    form.loop = attributed->getSubStmt();
  bool isCounted = false;
  if (const auto *ranged = dyn_cast<CXXForRangeStmt>(form.loop)) {
    isCounted = readRange(*ranged, form);
  } else if (const auto *loop = dyn_cast<ForStmt>(form.loop)) {
    form.body = loop->getBody();
    isCounted = !loop->getConditionVariable() && readIncrement(loop->getInc(), form) &&
                readCondition(loop->getCond(), form) && readStart(loop->getInit(), form) &&
                isRepeatable(form.amount);
  }
  const QualType type = isCounted ? form.counter->getType() : QualType();
  const auto isNumber = [&](QualType each) {
    return each->isBuiltinType() && each->isIntegerType() && !each->isBooleanType() &&
           unit.scalarTypeOf(each);
  };
  if (!isCounted ||
      !(isNumber(type) ? isNumber(form.comparedAs)
                       : wrapsPointer(type) ||
                             (type->isObjectPointerType() && unit.bytesOf(type->getPointeeType()))))
    return Refusal{Reason::ControlFlow, unit.placeOf(form.loop->getBeginLoc()),
                   "its iterations cannot be counted before it starts"};
  Usage inBody;
  inBody.add(form.body);
  if (inBody.isAssigned(form.counter))
    return Refusal{Reason::ControlFlow, unit.placeOf(form.loop->getBeginLoc()),
                   "its body changes the counter"};
  if (std::optional<Refusal> refusal = BodyReader(unit, position.function, form).run())
    return *refusal;
  return form;
}

} // namespace parcc::frontend
