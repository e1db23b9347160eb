#include "OperandOrder.h"
#include "Site.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// The operand that a node assigns, or null.
const Expr *targetOf(const Stmt *node) {
  if (const auto *binary = dyn_cast<BinaryOperator>(node); binary && binary->isAssignmentOp())
    return binary->getLHS();
  const auto *unary = dyn_cast<UnaryOperator>(node);
  return unary && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

/// A local variable, or a member or an element of one.
bool isLocalObject(const Expr *object) {
  object = object->IgnoreParenImpCasts();
  if (const auto *member = dyn_cast<MemberExpr>(object))
    return !member->isArrow() && !member->getMemberDecl()->getType()->isReferenceType() &&
           isLocalObject(member->getBase());
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(object))
    return element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType() &&
           isLocalObject(element->getBase());
  const auto *name = dyn_cast<DeclRefExpr>(object);
  const auto *var = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return var && var->hasLocalStorage() && !var->getType()->isReferenceType() &&
         !name->refersToEnclosingVariableOrCapture();
}

class Writers {
public:
  /// Whether it calls a function that may write more than its own variables.
  bool areCalledIn(const Stmt *code) {
    return code && anyNode(code, [&](const Stmt *node) {
             const auto *call = dyn_cast<CallExpr>(node);
             const auto *made = dyn_cast<CXXConstructExpr>(node);
             return call ? includes(call->getDirectCallee())
                         : made && !made->getConstructor()->isTrivial() &&
                               takesAddress(made->getConstructor());
           });
  }

private:
  llvm::DenseMap<const FunctionDecl *, bool> known;

  static bool takesAddress(const FunctionDecl *function) {
    return llvm::any_of(function->parameters(), [](const ParmVarDecl *each) {
      const QualType target = each->getType()->getPointeeType();
      return !target.isNull() && !target.isConstQualified() &&
             !each->getType()->isRValueReferenceType();
    });
  }

  bool includes(const FunctionDecl *function) {
    if (!function || !known.try_emplace(function, true).second)
      return !function || known.at(function);
    const Stmt *body = function->getBody();
    const bool writes = body ? areCalledIn(body) || anyNode(body,
                                                            [](const Stmt *node) {
                                                              return targetOf(node) &&
                                                                     !isLocalObject(targetOf(node));
                                                            })
                             : !function->getBuiltinID() || takesAddress(function);
    return known[function] = writes;
  }
};

/// Whether the code does more with the variable than to read its value.
bool takesAddressOf(const Stmt *code, const VarDecl *var) {
  int uses = 0;
  forEachNode(code, [&](const Stmt *node) {
    const auto *read = dyn_cast<ImplicitCastExpr>(node);
    const bool isRead = read && read->getCastKind() == CK_LValueToRValue;
    const auto *name = dyn_cast<DeclRefExpr>(isRead ? read->getSubExpr()->IgnoreParens() : node);
    if (name && name->getDecl() == var)
      uses += isRead ? -1 : 1;
  });
  return uses > 0;
}

/// Whether a call in the writer could change what the operand reads.
bool mayBeAffected(const Stmt *operand, const Stmt *writer, bool isInCallee,
                   const effects::Forall &forall) {
  return operand && anyNode(operand, [&](const Stmt *node) {
           if (const auto *call = dyn_cast<CallExpr>(node))
             return !call->getBuiltinCallee() &&
                    !(isa<CXXOperatorCallExpr>(call) && isStandard(call->getDirectCallee()) &&
                      cast<CXXOperatorCallExpr>(call)->getOperator() == OO_Subscript);
           const auto *name = dyn_cast<DeclRefExpr>(node);
           const auto *var = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
           if (!var)
             return isInCallee && isa<CXXThisExpr>(node);
           return takesAddressOf(writer, var) ||
                  (var->getType()->isPointerType() && mentions(writer, var)) ||
                  llvm::any_of(forall.workArrays, [&](const effects::WorkArray &array) {
                    return array.isState() && array.name == identifierOf(var);
                  });
         });
}

} // namespace

bool hasUnorderedOperands(const Stmt *node) {
  if (const auto *binary = dyn_cast<BinaryOperator>(node))
    return !binary->isLogicalOp() && !binary->isCommaOp() && binary->getOpcode() != BO_Assign;
  if (const auto *overloaded = dyn_cast<CXXOperatorCallExpr>(node))
    return overloaded->getOperator() != OO_Equal;
  return isa<CallExpr, CXXConstructExpr, ArraySubscriptExpr>(node);
}

const Stmt *findUnorderedWrites(const Unit &unit, const Stmt *body,
                                ArrayRef<const FunctionDecl *> callees,
                                const effects::Forall &forall) {
  std::vector<const Stmt *> codes = {body};
  for (const FunctionDecl *callee : callees)
    if (unit.isUsers(callee->getLocation()))
      codes.push_back(callee->getBody());
  Writers writers;
  const Stmt *found = nullptr;
  for (const Stmt *code : codes)
    forEachNode(code, [&](const Stmt *node) {
      const auto *assignment = dyn_cast<BinaryOperator>(node);
      const bool isAssignment = assignment && assignment->isAssignmentOp();
      if (!isAssignment && !hasUnorderedOperands(node))
        return;
      for (const Stmt *writer : node->children())
        for (const Stmt *other : node->children())
          if (!found && writer != other && writers.areCalledIn(writer) &&
              mayBeAffected(other, writer, code != body, forall))
            found = node;
    });
  return found;
}

} // namespace parcc::frontend
