#include "KeptVariables.h"
#include "Instantiations.h"
#include "OperandOrder.h"
#include "Site.h"

using namespace clang;

namespace parcc::frontend {
namespace {

using effects::Role;
using Kind = ir::KeptVariable::Kind;

Kind kindOf(QualType type) {
  return type->isArrayType()          ? Kind::Array
         : type->isRecordType()       ? Kind::Record
         : type->isRealFloatingType() ? Kind::Floating
         : type->isIntegerType() && !type->isBooleanType() && !type->isEnumeralType()
             ? Kind::Integer
             : Kind::Scalar;
}

/// Whether a call in it may change the variable.
bool passesAddress(const Stmt *stmt, const VarDecl *var) {
  return anyNode(stmt, [&](const Stmt *node) {
    return isa<CallExpr, CXXConstructExpr>(node) &&
           llvm::any_of(node->children(), [&](const Stmt *child) {
             const auto *member = dyn_cast<MemberExpr>(child);
             const Expr *operand = member ? member->getBase() : cast<Expr>(child);
             const QualType type = operand->getType();
             return mentions(operand, var) &&
                    (type->isPointerType() ? !type->getPointeeType().isConstQualified()
                                           : operand->isGLValue() && !type.isConstQualified());
           });
  });
}

/// Compilers differ in the order in which they evaluate operands, and so in what is set first.
bool dependsOnOrder(const Stmt *body, const VarDecl *var) {
  return anyNode(body, [&](const Stmt *node) {
    const auto names = [&](const Stmt *child) { return mentions(child, var); };
    return hasUnorderedOperands(node) && llvm::count_if(node->children(), names) > 1 &&
           llvm::any_of(node->children(),
                        [&](const Stmt *each) { return passesAddress(each, var); });
  });
}

/// Whether some assignment to the variable may copy back what it has held before. That value could
/// travel through other variables, and through memory that is local.
bool mayStoreBack(const Stmt *body, const VarDecl *var, const Usage &usage) {
  llvm::DenseSet<const ValueDecl *> carriers = {var};
  bool isInMemory = false, storesBack = false;
  const auto carries = [&](const Stmt *value) {
    return anyNode(value, [&](const Stmt *node) {
      const auto *name = dyn_cast<DeclRefExpr>(node);
      const auto *other = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
      return other && (carriers.contains(other) ||
                       (isInMemory && other->hasLocalStorage() &&
                        (usage.escapes(other) || !other->getType()->isArithmeticType())));
    });
  };
  const auto visit = [&](const Stmt *node) {
    const auto *assignment = dyn_cast<BinaryOperator>(node);
    if (assignment && assignment->isAssignmentOp() && carries(assignment->getRHS())) {
      const auto *target = dyn_cast<DeclRefExpr>(assignment->getLHS()->IgnoreParens());
      storesBack |= target && target->getDecl() == var && assignment->getOpcode() == BO_Assign;
      isInMemory |= !target || usage.escapes(target->getDecl());
      carriers.insert(target ? target->getDecl() : var);
    }
    isInMemory |= isa<CallExpr, CXXConstructExpr>(node) && carries(node);
    if (const auto *declaration = dyn_cast<DeclStmt>(node); declaration && carries(node))
      for (const Decl *decl : declaration->decls())
        carriers.insert(isa<VarDecl>(decl) ? cast<VarDecl>(decl) : var);
  };
  for (std::size_t known = 0; known != carriers.size() + isInMemory;) {
    known = carriers.size() + isInMemory;
    forEachNode(body, visit);
  }
  return storesBack;
}

class Describer {
public:
  Describer(Unit &unit, const Bitcode &bitcode, const StatementRange &statementRange,
            const CountedFor &form, const Redirection &redirection, ir::KeptBody &kept)
      : unit(unit), bitcode(bitcode), statementRange(statementRange), form(form),
        redirection(redirection), kept(kept), function(statementRange.start.function),
        isCxx(unit.context.getLangOpts().CPlusPlus) {}

  std::optional<Refusal> run() {
    kept.counter = PARCC_TRY(describe(form.counter, Role::Constant));
    if (!form.leaves.empty() && isa<ForStmt>(form.loop) &&
        form.started.size() > 1 - std::size_t(!form.first) && mayBeReadAtStart(form.counter))
      return refuse(Reason::ControlFlow, form.counter,
                    "is used in the header of a loop that may end early");
    llvm::SetVector<const NamedDecl *> names = form.outerNames;
    names.insert_range(llvm::make_first_range(redirection.globals));
    for (const auto &[member, number] : redirection.workArrays)
      if (isa<FieldDecl>(member))
        kept.variables.push_back({.name = member->getNameAsString(),
                                  .role = Role::Shared,
                                  .kind = Kind::Record,
                                  .workArray = number});
    for (const NamedDecl *decl : names) {
      const auto *var = dyn_cast<VarDecl>(decl);
      const bool hasStandIn = redirection.workArrays.contains(var);
      if (isCxx && var && !canCapture(var->getType()))
        return refuse(Reason::Site, var, "has a type that a lambda cannot capture");
      if (decl == form.counter ||
          (isCxx && (!var || !(var->hasLocalStorage() || redirection.globals.contains(var)))))
        continue;
      if (var && var->isLocalExternDecl() && kept.redirectsGlobals)
        return refuse(Reason::Site, var, "is declared again in the function");
      if (!var || var->isLocalExternDecl()) {
        kept.declarations.push_back(PARCC_TRY(redeclare(decl)));
        continue;
      }
      const Role role = PARCC_TRY(roleOf(var));
      if (hasStandIn) {
        if (isPackElement(var) || (role != Role::Shared && role != Role::Constant))
          return refuse(Reason::Dependence, var, "leads to an array that all iterations write");
        kept.variables.push_back(
            PARCC_TRY(describe(var, var->getType()->isReferenceType() ? Role::Shared : role)));
        kept.variables.back().workArray = redirection.workArrays.lookup(var);
        continue;
      }
      // A lambda reaches these as they are, and a constant must stay one.
      if (isCxx && (role == Role::Shared || var->getType()->isReferenceType() ||
                    var->isUsableInConstantExpressions(unit.context) ||
                    (role == Role::Constant && (identifierOf(var).empty() || isPackElement(var)))))
        continue;
      kept.variables.push_back(PARCC_TRY(describe(var, role)));
      if (role == Role::Generator)
        kept.variables.back().generator = kept.forall.generators.at(numberOf(var).value());
      if (role == Role::PartlyPrivate && !isDeadAfterLoop(var))
        kept.variables.back().assignments = PARCC_TRY(findAssignments(var));
    }
    kept.goesWithoutNests =
        kept.redirectsGlobals || llvm::any_of(kept.variables, [](const ir::KeptVariable &each) {
          return !each.lengths.empty();
        });
    return std::nullopt;
  }

private:
  Unit &unit;
  const Bitcode &bitcode;
  const StatementRange &statementRange;
  const CountedFor &form;
  const Redirection &redirection;
  ir::KeptBody &kept;
  const FunctionDecl *function;
  bool isCxx;

  Refusal refuse(Reason reason, const NamedDecl *decl, const std::string &why) const {
    return {reason, unit.placeOf(decl->getLocation()), '\'' + decl->getNameAsString() + "' " + why};
  }

  bool canCapture(QualType type) const {
    const RecordDecl *record = type->getAsRecordDecl();
    const ArrayType *array = unit.context.getAsArrayType(type);
    return !(record && record->isAnonymousStructOrUnion()) &&
           (!type.getCanonicalType()->isVariablyModifiedType() ||
            (array && array->getElementType()->isScalarType() &&
             !array->getElementType()->isVariablyModifiedType()));
  }

  bool isDeadAfterLoop(const VarDecl *var) const {
    if (!var->hasLocalStorage() ||
        llvm::any_of(form.leaves, [&](const Stmt *leave) { return mentions(leave, var); }))
      return false;
    const Usage &usage = unit.usageIn(function);
    if (!usage.escapes(var) && isDeadAfter(var, statementRange, usage))
      return true;
    const auto count = [&](const Stmt *stmt) {
      std::size_t names = 0;
      forEachNode(
          stmt, [&](const Stmt *node) { names += isa<DeclRefExpr>(node) && mentions(node, var); });
      return names;
    };
    return !usage.isReadOutOfSight(var) && count(function->getBody()) == count(form.loop);
  }

  /// A chunk that runs one of these has the last value so far.
  Refusable<std::vector<ir::Span>> findAssignments(const VarDecl *var) const {
    const FileID file =
        unit.sources().getFileID(unit.sources().getExpansionLoc(form.loop->getBeginLoc()));
    std::vector<ir::Span> spans;
    const Usage &usage = unit.usageIn(function);
    bool isPlain = var->getType()->isScalarType() && !usage.escapes(var);
    forEachNode(form.body, [&](const Stmt *node) {
      const auto *assignment = dyn_cast<BinaryOperator>(node);
      // Such an update as `x &= 0` sets the variable without counting as a read.
      if (assignment && assignment->isCompoundAssignmentOp() &&
          mentions(assignment->getLHS()->IgnoreParens(), var) &&
          isa<DeclRefExpr>(assignment->getLHS()->IgnoreParens()))
        isPlain &= var->getType()->isRealFloatingType() ||
                   (llvm::is_contained({BO_AddAssign, BO_SubAssign}, assignment->getOpcode()) &&
                    !var->getType()->isBooleanType() && !mentions(assignment->getRHS(), var));
      if (!assignment || assignment->getOpcode() != BO_Assign ||
          !isa<DeclRefExpr>(assignment->getLHS()->IgnoreParens()) ||
          !mentions(assignment->getLHS(), var))
        return;
      const Refusable<ir::Span> span = spanOfTokens(unit, assignment, file);
      isPlain &= span && assignment->getOperatorLoc().isFileID();
      spans.push_back(span ? *span : ir::Span());
    });
    if (!isPlain || spans.empty() || mayStoreBack(form.body, var, usage))
      return refuse(Reason::Uncheckable, var,
                    "is set by only some iterations, and may be read after the loop");
    return spans;
  }

  /// Where the original loop takes over, it runs its header again.
  bool mayBeReadAtStart(const VarDecl *var) const {
    return llvm::any_of(form.startValues, [&](const Expr *value) {
      return value && (mentions(value, var) ||
                       ((!var->hasLocalStorage() || unit.usageIn(function).escapes(var)) &&
                        !value->isEvaluatable(unit.context)));
    });
  }

  std::optional<unsigned> numberOf(const VarDecl *var) const {
    if (var->hasLocalStorage())
      return bitcode.numbers.at(var);
    return redirection.globals.contains(var) ? std::optional(redirection.globals.lookup(var))
                                             : std::nullopt;
  }

  Refusable<Role> roleOf(const VarDecl *var) const {
    const std::optional<unsigned> number = numberOf(var);
    const auto found = number ? kept.forall.roles.find(*number) : kept.forall.roles.end();
    const Role role = found == kept.forall.roles.end() ? Role::Shared : found->second;
    if (role == Role::Shared || role == Role::Constant)
      return role;
    const QualType type = var->getType();
    const CXXRecordDecl *element = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (identifierOf(var).empty() || isPackElement(var) ||
        !type.isTriviallyCopyableType(unit.context) || var->hasAttr<CleanupAttr>() ||
        (type->isArrayType() && element && !element->hasTrivialDefaultConstructor()))
      return refuse(Reason::Construct, var, "is written by every iteration, and cannot be copied");
    // The analysis takes every global to be signed.
    const bool isMisread =
        !var->hasLocalStorage() && role >= Role::Minimum && type->isUnsignedIntegerType();
    if (role > Role::Flag &&
        (isMisread || (kindOf(type) != Kind::Integer && kindOf(type) != Kind::Floating)))
      return refuse(Reason::Dependence, var, "is read after an earlier iteration has written it");
    if (!form.leaves.empty() && (form.started.contains(var) || mayBeReadAtStart(var)))
      return refuse(Reason::ControlFlow, var, "is used in the header of a loop that may end early");
    if (dependsOnOrder(form.body, var))
      return refuse(Reason::Construct, var, "is used in operands that have no fixed order");
    return role;
  }

  bool namesType(const VarDecl *var) const {
    return llvm::any_of(unit.context.getTranslationUnitDecl()->lookup(var->getDeclName()),
                        llvm::IsaPred<TypeDecl>);
  }

  /// A type that is declared in the function has no name before it.
  std::optional<std::string> declare(QualType type, const std::string &name) const {
    bool hasOwnTypes = false;
    for (const Decl *decl : function->decls())
      hasOwnTypes |= isa<TypeDecl>(decl) || (isa<VarDecl>(decl) && namesType(cast<VarDecl>(decl)));
    const auto print = [&](QualType each) {
      std::string text;
      llvm::raw_string_ostream out(text);
      each.print(out, unit.context.getPrintingPolicy(), name);
      return text;
    };
    std::string text = print(type);
    if (hasOwnTypes || StringRef(text).contains("typeof") ||
        StringRef(text).contains("__auto_type") || StringRef(text).contains("__size_t") ||
        StringRef(text).contains("__ptrdiff_t"))
      text = print(type.getCanonicalType());
    const Type *inner = type.getTypePtr();
    while (inner->isPointerType() || inner->isArrayType())
      inner = inner->getPointeeOrArrayElementType();
    const TagDecl *tag = inner->getAsTagDecl();
    if ((tag && unit.isBefore(function->getOuterLocStart(), tag->getLocation())) ||
        StringRef(text).contains("(unnamed") || StringRef(text).contains("(anonymous") ||
        StringRef(text).contains("__va_list_tag"))
      return std::nullopt;
    return text;
  }

  Refusable<std::string> redeclare(const NamedDecl *decl) const {
    std::optional<std::string> text;
    if (const auto *constant = dyn_cast<EnumConstantDecl>(decl))
      text = "enum { " + decl->getNameAsString() + " = " +
             llvm::toString(constant->getInitVal(), 10) + " }";
    else if (const auto *alias = dyn_cast<TypedefDecl>(decl);
             alias && !alias->getUnderlyingType()->isVariablyModifiedType() && !alias->hasAttrs())
      text = declare(alias->getUnderlyingType(), decl->getNameAsString());
    else if (const auto *value = dyn_cast<ValueDecl>(decl); value && !decl->hasAttr<AsmLabelAttr>())
      text = declare(value->getType(), decl->getNameAsString());
    if (!text)
      return refuse(Reason::Site, decl, "is declared in the function, and has no name outside it");
    return (isa<TypedefDecl>(decl)      ? "typedef "
            : isa<DeclaratorDecl>(decl) ? "extern "
                                        : "") +
           *text + ';';
  }

  /// In C a macro of the variable's name stands for it, and must meet no other use of the word.
  bool hasNamesake(const VarDecl *var) const {
    const auto isNamesake = [&](const NamedDecl *decl) {
      return decl && decl != var && decl->getDeclName() == var->getDeclName();
    };
    const SourceManager &sources = unit.sources();
    return namesType(var) || anyNode(form.body, [&](const Stmt *node) {
             // A macro that quotes its argument sees this one expanded, unless it is the outermost.
             if (const auto *text = dyn_cast<StringLiteral>(node);
                 text && text->getBeginLoc().isMacroID())
               return text->getBytes().contains(var->getName()) &&
                      !StringRef(
                           sources.getCharacterData(sources.getExpansionLoc(text->getBeginLoc())),
                           7)
                           .starts_with("assert(");
             if (const auto *list = dyn_cast<InitListExpr>(node);
                 list && list->getType()->getAsRecordDecl())
               return llvm::any_of(list->getType()->getAsRecordDecl()->fields(), isNamesake);
             if (const auto *member = dyn_cast<MemberExpr>(node))
               return isNamesake(member->getMemberDecl());
             if (const auto *label = dyn_cast<LabelStmt>(node))
               return isNamesake(label->getDecl());
             const auto *declaration = dyn_cast<DeclStmt>(node);
             return declaration && llvm::any_of(declaration->decls(), [&](const Decl *decl) {
                      return isNamesake(dyn_cast<NamedDecl>(decl));
                    });
           });
  }

  Refusable<ir::KeptVariable> describe(const VarDecl *var, Role role) const {
    ir::KeptVariable variable{var->isImplicit() ? "parcc_iterator" : var->getNameAsString(), role,
                              kindOf(var->getType())};
    if (isCxx)
      return variable;
    if (role == Role::Shared && (hasNamesake(var) || var->getStorageClass() == SC_Register))
      return refuse(Reason::Site, var, "cannot be reached under its name from another function");
    std::string declarator = role == Role::Shared ? "(*@)" : "@", object = variable.name;
    QualType type = var->getType();
    while (type->isVariablyModifiedType() && (type->isPointerType() || type->isArrayType())) {
      const ArrayType *array = unit.context.getAsArrayType(type);
      declarator = array ? declarator + "[#]" : "(*" + declarator + ')';
      if (array)
        variable.lengths.push_back("(sizeof *" + object + " ? sizeof " + object + " / sizeof *" +
                                   object + " : 0)");
      type = array ? array->getElementType() : type->getPointeeType();
      object = '*' + object;
    }
    const std::optional<std::string> declaration = declare(type, declarator);
    if (!declaration || type->isVariablyModifiedType() ||
        (!variable.lengths.empty() && role != Role::Shared && role != Role::Constant))
      return refuse(Reason::Site, var, "has a type that has no name outside the function");
    variable.declaration = *declaration;
    return variable;
  }
};

} // namespace

std::optional<Refusal> describeVariables(Unit &unit, const Bitcode &bitcode,
                                         const StatementRange &statementRange,
                                         const CountedFor &form, const Redirection &redirection,
                                         ir::KeptBody &kept) {
  return Describer(unit, bitcode, statementRange, form, redirection, kept).run();
}

} // namespace parcc::frontend
