// Memory is told apart by its type alone, which is enough for a seed beside the data that it
// drives.
#include "OperandOrder.h"
#include "Site.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// The types of the objects that some code reads or writes. Null stands for all.
using Types = llvm::SmallPtrSet<const Type *, 4>;

struct Uses {
  Types touched, written; ///< the latter only by callees
};

bool meet(const Types &first, const Types &second) {
  return !first.empty() && !second.empty() &&
         (first.contains(nullptr) || second.contains(nullptr) ||
          llvm::any_of(first, [&](const Type *each) { return second.contains(each); }));
}

/// The operand that a node assigns, or null.
const Expr *targetOf(const Stmt *node) {
  if (const auto *binary = dyn_cast<BinaryOperator>(node); binary && binary->isAssignmentOp())
    return binary->getLHS();
  const auto *unary = dyn_cast<UnaryOperator>(node);
  return unary && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

class UseFinder {
public:
  explicit UseFinder(Unit &unit) : unit(unit) {}

  /// Its own assignments cannot meet another operand without undefined behaviour.
  Uses ofOperand(const Stmt *operand) {
    entered.clear();
    isInCycle = false;
    return of(operand, false);
  }

  Uses of(const Stmt *code, bool isCallee) {
    Uses uses;
    if (code)
      forEachNode(code, [&](const Stmt *node) {
        const auto *read = dyn_cast<ImplicitCastExpr>(node);
        if (read && read->getCastKind() == CK_LValueToRValue)
          note(read->getSubExpr(), uses.touched);
        if (const Expr *target = targetOf(node)) {
          note(target, uses.touched);
          if (isCallee)
            note(target, uses.written);
        }
        addCallees(node, uses);
      });
    return uses;
  }

  void note(const Expr *object, Types &types) {
    if (isOutOfReach(object))
      return;
    const ASTContext &context = unit.context;
    const QualType type = object->getType().getCanonicalType().getUnqualifiedType();
    if (type->isPointerType())
      types.insert(context.VoidPtrTy.getTypePtr());
    else if (type->isIntegerType() && !type->isCharType())
      types.insert(
          context.getIntTypeForBitwidth(context.getTypeSize(type), false).getTypePtrOrNull());
    else
      types.insert(type->isRealFloatingType() ? type.getTypePtr() : nullptr);
  }

private:
  Unit &unit;
  std::map<const FunctionDecl *, Uses> known;
  llvm::DenseSet<const FunctionDecl *> entered;
  bool isInCycle = false;

  static void add(const Uses &more, Uses &uses) {
    uses.touched.insert_range(more.touched);
    uses.written.insert_range(more.written);
  }

  /// A local variable, or a member of one, that only its own function can name.
  bool isOutOfReach(const Expr *object) {
    object = object->IgnoreParens();
    if (const auto *member = dyn_cast<MemberExpr>(object))
      return !member->isArrow() && !member->getMemberDecl()->getType()->isReferenceType() &&
             isOutOfReach(member->getBase());
    const auto *name = dyn_cast<DeclRefExpr>(object);
    const auto *var = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    const auto *home = var ? dyn_cast<FunctionDecl>(var->getDeclContext()) : nullptr;
    if (!home || !home->getBody() || !var->hasLocalStorage() || var->getType()->isReferenceType() ||
        name->refersToEnclosingVariableOrCapture())
      return false;
    const Usage &usage = unit.usageIn(home);
    return !usage.escapes(var) && !usage.isReadOutOfSight(var);
  }

  void addCallees(const Stmt *node, Uses &uses) {
    if (const auto *call = dyn_cast<CallExpr>(node))
      add(of(call->getDirectCallee()), uses);
    else if (const auto *made = dyn_cast<CXXConstructExpr>(node))
      add(of(made->getConstructor()), uses);
    else if (const auto *temporary = dyn_cast<CXXBindTemporaryExpr>(node))
      add(of(temporary->getTemporary()->getDestructor()), uses);
    else if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(node))
      add(of(argument->getExpr(), true), uses);
    else if (const auto *value = dyn_cast<CXXDefaultInitExpr>(node))
      add(of(value->getExpr(), true), uses);
    else if (const auto *declaration = dyn_cast<DeclStmt>(node))
      for (const Decl *decl : declaration->decls())
        if (const auto *var = dyn_cast<VarDecl>(decl))
          addDestructor(var->getType(), uses);
  }

  void addDestructor(QualType type, Uses &uses) {
    const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (record && record->hasDefinition() && !record->hasTrivialDestructor())
      add(of(record->getDestructor()), uses);
  }

  /// A call that comes back to a function adds nothing, so the answers within a cycle are not kept.
  Uses of(const FunctionDecl *function) {
    const Uses all = {{nullptr}, {nullptr}};
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(function);
    if (!function || (method && method->isVirtual()))
      return all;
    if (function->isTrivial())
      return function->getNumParams() == 0       ? Uses()
             : isa<CXXConstructorDecl>(function) ? Uses{{nullptr}, {}}
                                                 : all;
    const FunctionDecl *definition = function->getDefinition();
    if (!definition) {
      const bool takesAddress = llvm::any_of(function->parameters(), [](const ParmVarDecl *each) {
        return !each->getType()->getPointeeType().isNull();
      });
      return function->getBuiltinID() && (!takesAddress || isStandard(function)) ? Uses() : all;
    }
    if (const auto found = known.find(definition); found != known.end())
      return found->second;
    if (!entered.insert(definition).second) {
      isInCycle = true;
      return {};
    }
    Uses uses = of(definition->getBody(), true);
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition))
      for (const CXXCtorInitializer *value : constructor->inits())
        add(of(value->getInit(), true), uses);
    if (isa<CXXDestructorDecl>(definition)) {
      for (const FieldDecl *field : method->getParent()->fields())
        addDestructor(field->getType(), uses);
      for (const CXXBaseSpecifier &base : method->getParent()->bases())
        addDestructor(base.getType(), uses);
    }
    if (!isInCycle)
      known[definition] = uses;
    return uses;
  }
};

} // namespace

bool hasUnorderedOperands(const Stmt *node) {
  if (const auto *binary = dyn_cast<BinaryOperator>(node))
    return !binary->isLogicalOp() && !binary->isCommaOp() && binary->getOpcode() != BO_Assign;
  if (const auto *overloaded = dyn_cast<CXXOperatorCallExpr>(node))
    return overloaded->getOperator() != OO_Equal;
  return isa<CallExpr, CXXConstructExpr, ArraySubscriptExpr>(node);
}

const Stmt *findUnorderedWrites(Unit &unit, const Stmt *body,
                                ArrayRef<const FunctionDecl *> callees) {
  std::vector<const Stmt *> codes = {body};
  for (const FunctionDecl *callee : callees)
    if (unit.isUsers(callee->getLocation()))
      codes.push_back(callee->getBody());
  const bool isC = !unit.context.getLangOpts().CPlusPlus;
  UseFinder finder(unit);
  const Stmt *found = nullptr;
  for (const Stmt *code : codes)
    forEachNode(code, [&](const Stmt *node) {
      if (found || !(hasUnorderedOperands(node) || targetOf(node) ||
                     isa<CXXOperatorCallExpr>(node) || (isC && isa<InitListExpr>(node))))
        return;
      std::vector<Uses> operands;
      for (const Stmt *operand : node->children())
        operands.push_back(finder.ofOperand(operand));
      if (const auto *update = dyn_cast<CompoundAssignOperator>(node))
        finder.note(update->getLHS(), operands.front().touched);
      for (const Uses &writer : operands)
        for (const Uses &other : operands)
          if (&writer != &other && meet(writer.written, other.touched))
            found = node;
    });
  return found;
}

} // namespace parcc::frontend
