#include "Ownership.h"
#include "LeastWatched.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace parcc::frontend::scopes {
namespace {

using Layout = std::optional<std::string>;

class LayoutWriter {
public:
  LayoutWriter(const Unit &unit, Fields &fields) : unit(unit), fields(fields) {}

  Layout of(QualType type, std::int64_t offset) {
    if (type.isVolatileQualified() || type->isAtomicType() || type->isIncompleteType())
      return std::nullopt;
    if (const ArrayType *array = unit.context.getAsArrayType(type))
      return ofArray(array->getElementType(), unit.bytesOf(type), offset);
    const auto *record = type->getAsCXXRecordDecl();
    if (!record)
      return "";
    if (llvm::is_contained(open, record))
      return std::nullopt;
    open.push_back(record);
    Layout layout =
        !unit.isUsers(record->getLocation()) ? ofLibrary(record, offset)
        : record->hasUserDeclaredDestructor() && record->getDestructor()->isUserProvided()
            ? std::nullopt
            : ofMembers(record, offset);
    open.pop_back();
    return layout;
  }

  Layout ofMembers(const CXXRecordDecl *record, std::int64_t offset) {
    if (record->getNumVBases() > 0 || (record->isUnion() && !record->isTriviallyCopyable()))
      return std::nullopt;
    const ASTRecordLayout &places = unit.context.getASTRecordLayout(record);
    std::string text;
    for (const CXXBaseSpecifier &base : record->bases()) {
      const Layout part = of(
          base.getType(),
          offset + places.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity());
      if (!part)
        return part;
      text += *part;
    }
    for (const FieldDecl *field : record->fields()) {
      // The library follows its own pointers, but not the user's.
      const QualType type = field->getType();
      const bool isLink =
          type->getBaseElementTypeUnsafe()->isPointerType() || type->isReferenceType();
      const Layout part =
          isLink ? (unit.isUsers(record->getLocation()) ? Layout("") : std::nullopt)
                 : of(type, offset + std::int64_t(unit.context.getFieldOffset(field) / 8));
      // A constant member is copied where others are moved.
      if (!part || (!part->empty() && type.isConstQualified()) || field->isMutable())
        return std::nullopt;
      if (!part->empty())
        fields.insert(field);
      text += *part;
    }
    return text;
  }

private:
  const Unit &unit;
  Fields &fields;
  std::vector<const CXXRecordDecl *> open;

  Layout ofArray(QualType element, std::int64_t bytes, std::int64_t offset) {
    constexpr std::int64_t mostListed = 32;
    const std::int64_t each = unit.bytesOf(element);
    Layout text = of(element, offset);
    if (!text || text->empty())
      return text;
    if (bytes == 0 || bytes > mostListed * each)
      return std::nullopt;
    for (std::int64_t at = each; at < bytes; at += each)
      *text += of(element, offset + at).value();
    return text;
  }

  Layout ofLibrary(const CXXRecordDecl *record, std::int64_t offset) {
    // Any other class may stand for something that other threads see, as a mutex does.
    static const llvm::Regex isValue(
        "^(array|pair|__pair_base|complex|duration|time_point|allocator|new_allocator|"
        "__new_allocator|param_type|[a-z_0-9]+_(engine|distribution)|plus|minus|multiplies|less|"
        "greater|binary_function|_Set[a-z]+)$");
    const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
    const StringRef name = identifierOf(record);
    if (!isStandard(record))
      return record->isCLike() && !isReserved(record) ? ofMembers(record, offset) : std::nullopt;
    if (!instance || (name != "vector" && name != "basic_string"))
      return isValue.match(name) ? ofMembers(record, offset) : std::nullopt;
    const ArrayRef<TemplateArgument> arguments = instance->getTemplateArgs().asArray();
    const QualType element = arguments.front().getAsType();
    const std::int64_t bytes = unit.bytesOf(unit.context.getCanonicalTagType(record));
    constexpr std::int64_t vectorBytes = 24, stringBytes = 32;
    if (standardNameOf(arguments.back().getAsType()) != "allocator" || element->isBooleanType())
      return std::nullopt;
    if (name == "basic_string")
      return bytes == stringBytes && element->isCharType() ? Layout(std::to_string(offset) + '$')
                                                           : std::nullopt;
    const Layout inner = bytes == vectorBytes ? of(element, 0) : std::nullopt;
    return inner ? Layout(std::to_string(offset) + '(' + std::to_string(unit.bytesOf(element)) +
                          (inner->empty() ? "" : ',' + *inner) + ')')
                 : std::nullopt;
  }
};

/// An array at the end of a struct may be longer than it is declared.
bool mayBeFlexible(const Unit &unit, const Expr *array) {
  const auto *fixed = unit.context.getAsConstantArrayType(array->getType());
  return isa<MemberExpr>(array->IgnoreParens()) && (!fixed || fixed->getZExtSize() <= 1);
}

/// As `errno` and `isdigit` do.
bool readsLibraryTable(const Expr *expr) {
  expr = expr->IgnoreParenImpCasts();
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(expr))
    return readsLibraryTable(element->getBase());
  if (const auto *unary = dyn_cast<UnaryOperator>(expr))
    return unary->getOpcode() == UO_Deref && readsLibraryTable(unary->getSubExpr());
  const auto *call = dyn_cast<CallExpr>(expr);
  const StringRef name = call ? identifierOf(call->getDirectCallee()) : "";
  return name == "__errno_location" || name.starts_with("__ctype_");
}

bool hasOnlyScalars(const FunctionDecl *lambda) {
  return isLambdaCallOperator(lambda) &&
         llvm::all_of(
             cast<CXXMethodDecl>(lambda)->getParent()->fields(), [](const FieldDecl *field) {
               return field->getType()->isScalarType() || field->getType()->isReferenceType();
             });
}

/// Whether the code has a use of the variable that is no load, store or capture.
bool addresses(const Stmt *code, const VarDecl *var) {
  if (!code)
    return false;
  const auto names = [&](const Stmt *node) {
    const auto *name =
        isa<Expr>(node) ? dyn_cast<DeclRefExpr>(cast<Expr>(node)->IgnoreParens()) : nullptr;
    return name && name->getDecl() == var;
  };
  const auto *load = dyn_cast<ImplicitCastExpr>(code);
  const auto *step = dyn_cast<UnaryOperator>(code);
  const auto *store = dyn_cast<BinaryOperator>(code);
  const auto *lambda = dyn_cast<LambdaExpr>(code);
  const bool usesValue =
      (load && load->getCastKind() == CK_LValueToRValue) ||
      (step && step->isIncrementDecrementOp()) || (store && store->isAssignmentOp()) ||
      (lambda && llvm::none_of(lambda->captures(), [&](const LambdaCapture &each) {
         return lambda->isInitCapture(&each);
       }));
  return llvm::any_of(code->children(), [&](const Stmt *child) {
    return child && (names(child) ? !usesValue : addresses(child, var));
  });
}

bool isNeverAddressed(const VarDecl *var) {
  const auto *owner = dyn_cast<FunctionDecl>(var->getDeclContext());
  return var->getType()->isScalarType() && owner && !isa<CXXConstructorDecl>(owner) &&
         !addresses(owner->getBody(), var);
}

class RootFinder {
public:
  RootFinder(const Unit &unit, const FunctionDecl *function) : unit(unit), function(function) {}

  Root of(const Expr *expr) {
    expr = expr->IgnoreParens();
    if (isa<StringLiteral, PredefinedExpr>(expr) || readsLibraryTable(expr))
      return {Root::Kind::Constant};
    if (const auto *made = dyn_cast<MaterializeTemporaryExpr>(expr))
      return {made->getExtendingDecl() ? Root::Kind::Unknown : Root::Kind::Temporary};
    if (expr->isPRValue())
      return {Root::Kind::Temporary};
    if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(expr))
      return of(withoutCleanups(argument->getExpr()));
    if (const auto *name = dyn_cast<DeclRefExpr>(expr))
      return name->isNonOdrUse() && name->getDecl()->getType()->isScalarType()
                 ? Root{Root::Kind::Constant}
                 : ofName(name->getDecl(), name->refersToEnclosingVariableOrCapture());
    if (const auto *cast = dyn_cast<CastExpr>(expr))
      return llvm::is_contained({CK_NoOp, CK_DerivedToBase, CK_UncheckedDerivedToBase},
                                cast->getCastKind())
                 ? of(cast->getSubExpr())
                 : Root();
    if (const auto *member = dyn_cast<MemberExpr>(expr)) {
      if (isa<VarDecl>(member->getMemberDecl()))
        return ofName(member->getMemberDecl(), false);
      return member->getMemberDecl()->getType()->isReferenceType() ? Root()
             : member->isArrow()                                   ? ofPointee(member->getBase())
                                                                   : of(member->getBase());
    }
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(expr)) {
      const Expr *array = element->getBase()->IgnoreParenImpCasts();
      return array->getType()->isArrayType() && !mayBeFlexible(unit, array) ? of(array) : Root();
    }
    if (const auto *unary = dyn_cast<UnaryOperator>(expr))
      return unary->getOpcode() == UO_Deref ? ofPointee(unary->getSubExpr())
                                            : of(unary->getSubExpr());
    if (const auto *binary = dyn_cast<BinaryOperator>(expr); binary && binary->isAssignmentOp())
      return of(binary->getLHS());
    if (const auto *choice = dyn_cast<ConditionalOperator>(expr))
      return either(choice->getTrueExpr(), choice->getFalseExpr());
    const auto *call = dyn_cast<CallExpr>(expr);
    return call && call->getDirectCallee() ? ofResult(call) : Root();
  }

private:
  const Unit &unit;
  const FunctionDecl *function;
  std::vector<const VarDecl *> followed;

  /// One of two small scalars is as good as the other.
  Root either(const Expr *first, const Expr *second) {
    const QualType type = first->getType();
    return type->isScalarType() && isAlwaysOnHost(unit, of(first), type) &&
                   isAlwaysOnHost(unit, of(second), type)
               ? Root{Root::Kind::Temporary}
               : Root();
  }

  Root ofName(const ValueDecl *decl, bool isCaptured) {
    if (const auto *binding = dyn_cast<BindingDecl>(decl))
      return binding->getBinding() && !isCaptured ? of(binding->getBinding()) : Root();
    const auto *var = dyn_cast<VarDecl>(decl);
    if (!var || llvm::is_contained(followed, var) || var->hasAttr<AliasAttr>() ||
        var->hasAttr<AsmLabelAttr>())
      return {};
    // A closure may lie on the heap, and what it refers to on another thread's stack. The runtime
    // cannot tell that these are variables.
    if (isCaptured && var->hasLocalStorage() && !var->isConstexpr() &&
        !(hasOnlyScalars(function) && isNeverAddressed(var)))
      return {};
    if (!var->getType()->isReferenceType() || isa<ParmVarDecl>(var))
      return {var->isConstexpr() ||
                      (var->hasGlobalStorage() && var->getType().isConstant(unit.context) &&
                       var->getType().isTriviallyCopyableType(unit.context) &&
                       var->hasConstantInitialization())
                  ? Root::Kind::Constant
                  : Root::Kind::Variable,
              var};
    followed.push_back(var);
    const Root root =
        var->hasLocalStorage() && var->hasInit() ? of(withoutCleanups(var->getInit())) : Root();
    followed.pop_back();
    return root;
  }

  static const Expr *withoutCleanups(const Expr *expr) {
    const auto *full = dyn_cast<FullExpr>(expr);
    return full ? full->getSubExpr() : expr;
  }

  Root ofPointee(const Expr *pointer) {
    pointer = pointer->IgnoreParenImpCasts();
    if (isa<CXXThisExpr>(pointer))
      return {isLambdaCallOperator(function) ? Root::Kind::Unknown : Root::Kind::This};
    // The hidden iterator of a loop over a range.
    const auto *name = dyn_cast<DeclRefExpr>(pointer);
    const auto *var = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    const Expr *range = nullptr;
    if (var && var->isImplicit() && var->getName().starts_with("__begin"))
      forEachNode(var->getInit(), [&](const Stmt *node) {
        range = isa<DeclRefExpr>(node) ? cast<Expr>(node) : range;
      });
    return range ? ofElement(range) : Root();
  }

  Root ofElement(const Expr *container) {
    const StringRef name = standardNameOf(container->getType());
    const bool isBuffer = name == "vector" || name == "basic_string";
    Root root = isBuffer || name == "array" || container->getType()->isConstantArrayType()
                    ? of(container)
                    : Root();
    root.isInBuffer |= isBuffer;
    return root;
  }

  Root ofResult(const CallExpr *call) {
    const FunctionDecl *callee = call->getDirectCallee();
    const StringRef name = identifierOf(callee);
    const auto *method = dyn_cast<CXXMemberCallExpr>(call);
    if (unit.isUsers(callee->getLocation()))
      return {};
    if (method && llvm::is_contained({"at", "front", "back"}, name)) {
      const Expr *object = method->getImplicitObjectArgument();
      return object->getType()->isPointerType() ? Root() : ofElement(object);
    }
    if (isa<CXXOperatorCallExpr>(call) && callee->getOverloadedOperator() == OO_Subscript)
      return ofElement(call->getArg(0));
    if (isa<CXXOperatorCallExpr>(call) && callee->getOverloadedOperator() == OO_Star &&
        call->getNumArgs() == 1)
      return wrapsPointer(call->getArg(0)->getType()) ? ofPointee(call->getArg(0)) : Root();
    if (!method && call->getNumArgs() == 1 && (name == "move" || name == "forward"))
      return of(call->getArg(0));
    return !method && call->getNumArgs() == 2 && (name == "min" || name == "max")
               ? either(call->getArg(0), call->getArg(1))
               : Root();
  }
};

} // namespace

Layout layoutOf(const Unit &unit, QualType type, Fields &fields) {
  return LayoutWriter(unit, fields).of(type, 0);
}

Layout layoutOfMembers(const Unit &unit, const CXXRecordDecl *record, Fields &fields) {
  return LayoutWriter(unit, fields).ofMembers(record, 0);
}

bool isLarge(const Unit &unit, QualType type) {
  return type->isIncompleteType() || !type->isConstantSizeType() ||
         type->isStructureTypeWithFlexibleArrayMember() || unit.bytesOf(type) >= leastWatchedBytes;
}

StringRef standardNameOf(QualType type) {
  const CXXRecordDecl *record = type.getNonReferenceType()->getAsCXXRecordDecl();
  return record && isStandard(record) ? identifierOf(record) : "";
}

const Expr *withoutImplicit(const Expr *expr) {
  expr = expr->IgnoreImplicit();
  if (const auto *enclosed = dyn_cast<ParenExpr>(expr))
    return withoutImplicit(enclosed->getSubExpr());
  const auto *copy = dyn_cast<CXXConstructExpr>(expr);
  return copy && copy->isElidable() ? withoutImplicit(copy->getArg(0)) : expr;
}

Root rootOf(const Unit &unit, const FunctionDecl *function, const Expr *lvalue) {
  return RootFinder(unit, function).of(lvalue);
}

bool isAlwaysOnHost(const Unit &unit, const Root &root, QualType type) {
  return !root.isInBuffer &&
         (root.kind == Root::Kind::Constant ||
          (root.kind == Root::Kind::Temporary && !isLarge(unit, type)) ||
          (root.kind == Root::Kind::Variable && !root.var->getType()->isReferenceType() &&
           !root.var->getTLSKind() && !isLarge(unit, root.var->getType())));
}

} // namespace parcc::frontend::scopes
