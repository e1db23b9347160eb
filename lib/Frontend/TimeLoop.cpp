#include "TimeLoop.h"
#include "CountedFor.h"

using namespace clang;

namespace parcc::frontend {
namespace {

const BinaryOperator *asOperation(const Expr *expr, BinaryOperatorKind kind) {
  const auto *binary = dyn_cast<BinaryOperator>(expr->IgnoreParenImpCasts());
  return binary && binary->getOpcode() == kind ? binary : nullptr;
}

const VarDecl *variableOf(const Expr *expr) {
  const auto *name = dyn_cast<DeclRefExpr>(expr->IgnoreParenImpCasts());
  return name && name->getType()->isIntegerType() ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
}

/// The variable that the statement raises by one, or null.
const VarDecl *incrementedBy(const Stmt *stmt) {
  if (const auto *unary = dyn_cast_or_null<UnaryOperator>(stmt); unary && unary->isIncrementOp())
    return variableOf(unary->getSubExpr());
  const auto *sum = dyn_cast_or_null<CompoundAssignOperator>(stmt);
  const auto *one = sum ? dyn_cast<IntegerLiteral>(sum->getRHS()->IgnoreImpCasts()) : nullptr;
  return one && one->getValue() == 1 && sum->getOpcode() == BO_AddAssign ? variableOf(sum->getLHS())
                                                                         : nullptr;
}

class TestReader {
public:
  TestReader(const TimeLoop &form, const Usage &inLoop)
      : counter(form.counter), limit(form.limit), inLoop(inLoop) {}
  std::vector<Event> events;

  /// Whether the condition is false unless one of the events holds.
  bool read(const Expr *condition, bool isGuarded) {
    condition = condition->IgnoreParenImpCasts();
    if (const BinaryOperator *either = asOperation(condition, BO_LOr))
      return read(either->getLHS(), isGuarded) && read(either->getRHS(), true);
    if (const BinaryOperator *both = asOperation(condition, BO_LAnd)) {
      const std::size_t known = events.size();
      if (read(both->getLHS(), isGuarded))
        return true;
      events.resize(known);
      return read(both->getRHS(), true);
    }
    if (const auto *negation = dyn_cast<UnaryOperator>(condition))
      return negation->getOpcode() == UO_LNot && add(negation->getSubExpr(), nullptr, isGuarded);
    const BinaryOperator *equality = asOperation(condition, BO_EQ);
    return equality && (add(equality->getLHS(), equality->getRHS(), isGuarded) ||
                        add(equality->getRHS(), equality->getLHS(), isGuarded));
  }

private:
  const VarDecl *counter;
  const Expr *limit;
  const Usage &inLoop;

  /// As in `t < options->steps`.
  bool isReadByLimit(const VarDecl *pointer) const {
    const auto isChoice = [](const Stmt *node) {
      const auto *binary = dyn_cast<BinaryOperator>(node);
      return isa<AbstractConditionalOperator, UnaryExprOrTypeTraitExpr>(node) ||
             (binary && binary->isLogicalOp());
    };
    return limit && !anyNode(limit, isChoice) && anyNode(limit, [&](const Stmt *node) {
             const auto *member = dyn_cast<MemberExpr>(node);
             const auto *name =
                 member ? dyn_cast<DeclRefExpr>(member->getBase()->IgnoreParenImpCasts()) : nullptr;
             return name && name->getDecl() == pointer && isa<FieldDecl>(member->getMemberDecl());
           });
  }

  bool isValidPointer(const Expr *pointer, bool isGuarded) const {
    const auto *name = dyn_cast<DeclRefExpr>(pointer->IgnoreParenImpCasts());
    const auto *var = name ? dyn_cast<ParmVarDecl>(name->getDecl()) : nullptr;
    return isa<CXXThisExpr>(pointer->IgnoreParenImpCasts()) ||
           (var && inLoop.neverChanges(var) && (!isGuarded || isReadByLimit(var)));
  }

  /// Behind a guard, only a small step may be taken, which no real size or count overflows in.
  static bool isHarmless(const BinaryOperator &operation, bool isGuarded) {
    const auto *literal = dyn_cast<IntegerLiteral>(operation.getRHS()->IgnoreParenImpCasts());
    if (operation.getOpcode() == BO_Div)
      return literal && literal->getValue() != 0;
    if (isGuarded && operation.getType()->isSignedIntegerType())
      return operation.isAdditiveOp() && literal && literal->getValue().ule(2);
    return operation.isAdditiveOp() || operation.getOpcode() == BO_Mul;
  }

  /// Whether it is an integer that can be evaluated before the program would.
  bool isHarmless(const Expr *expr, bool isGuarded) const {
    return expr->getType()->isIntegerType() && !anyNode(expr, [&](const Stmt *node) {
             if (const auto *member = dyn_cast<MemberExpr>(node))
               return member->isArrow() && !isValidPointer(member->getBase(), isGuarded);
             if (const auto *binary = dyn_cast<BinaryOperator>(node))
               return !isHarmless(*binary, isGuarded);
             if (const auto *conversion = dyn_cast<CastExpr>(node))
               return isGuarded && conversion->getCastKind() == CK_FloatingToIntegral;
             return !isa<DeclRefExpr, IntegerLiteral, ParenExpr, CXXThisExpr, ConstantExpr,
                         SubstNonTypeTemplateParmExpr>(node);
           });
  }

  bool add(const Expr *tested, const Expr *value, bool isGuarded) {
    const BinaryOperator *remainder = asOperation(tested, BO_Rem);
    const Event event{remainder ? remainder->getLHS() : tested,
                      remainder ? remainder->getRHS() : nullptr, value};
    const auto isFixed = [&](const Expr *expr) {
      return !expr || (isHarmless(expr, isGuarded) && !mentions(expr, counter));
    };
    if (!isHarmless(event.moving, isGuarded) || !mentions(event.moving, counter) ||
        !isFixed(event.period) || !isFixed(event.value))
      return false;
    events.push_back(event);
    return true;
  }
};

void readCondition(const Expr *condition, TimeLoop &form) {
  if (const BinaryOperator *both = asOperation(condition, BO_LAnd))
    return readCondition(both->getLHS(), form), readCondition(both->getRHS(), form);
  const BinaryOperator *less = asOperation(condition, BO_LT);
  less = less ? less : asOperation(condition, BO_LE);
  if (less && !form.limit && variableOf(less->getLHS()) == form.counter &&
      less->getRHS()->getType()->isIntegerType())
    form.limit = less;
  else
    form.conditions.push_back(condition);
}

void readTests(TimeLoop &form) {
  Usage inLoop;
  inLoop.add(form.loop);
  bool followsIncrement = false, isGuarded = false;
  for (const Stmt *stmt : form.body->body()) {
    followsIncrement |= incrementedBy(stmt) == form.counter;
    const auto *branch = dyn_cast<IfStmt>(stmt);
    TestReader reader(form, inLoop);
    if (branch && branch->getCond() && !branch->getElse() && !branch->getInit() &&
        !branch->getConditionVariable() && isRepeatable(branch->getCond()) &&
        !anyNode(branch, llvm::IsaPred<SwitchCase>) && reader.read(branch->getCond(), isGuarded))
      form.tests.push_back({branch, reader.events, followsIncrement});
    // Any call may end the program, or throw.
    isGuarded |= anyNode(stmt, llvm::IsaPred<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt,
                                             CallExpr, CXXConstructExpr, CXXNewExpr, CXXThrowExpr>);
  }
}

} // namespace

std::optional<TimeLoop> readTimeLoop(const Stmt *loop) {
  const auto *counted = dyn_cast<ForStmt>(loop);
  const auto *plain = dyn_cast<WhileStmt>(loop);
  if (!(counted && !counted->getConditionVariable()) && !(plain && !plain->getConditionVariable()))
    return std::nullopt;
  const auto *body = dyn_cast<CompoundStmt>(counted ? counted->getBody() : plain->getBody());
  const Expr *condition = counted ? counted->getCond() : plain->getCond();
  const Expr *increment = counted ? counted->getInc() : nullptr;
  if (!body || !isRepeatable(condition))
    return std::nullopt;
  std::vector<const Stmt *> steps = {increment};
  llvm::append_range(steps, body->body());
  for (const Stmt *step : steps) {
    TimeLoop form{loop, body, increment, incrementedBy(step)};
    if (!form.counter)
      continue;
    if (condition)
      readCondition(condition, form);
    readTests(form);
    if (!form.tests.empty())
      return form;
  }
  return std::nullopt;
}

} // namespace parcc::frontend
