#include "Redirection.h"
#include "Site.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace parcc::frontend {
namespace {

bool isSame(const Decl *first, const Decl *second) {
  return first->getCanonicalDecl() == second->getCanonicalDecl();
}

/// The uses of one variable in some code. Clang gives the value of a constant in its place, so one
/// that holds the variable's address is a use without the name.
class UseFinder : public ConstDynamicRecursiveASTVisitor {
public:
  explicit UseFinder(const ValueDecl *var) : var(var) { ShouldVisitImplicitCode = true; }

  llvm::SetVector<const DeclRefExpr *> names;
  bool hasHiddenUse = false;
  bool isInType = false; ///< as in `decltype(name)`, which tells a reference from the variable

  bool TraverseTypeLoc(TypeLoc type, bool withQualifier) override {
    const llvm::SaveAndRestore within(isWithinType, true);
    return ConstDynamicRecursiveASTVisitor::TraverseTypeLoc(type, withQualifier);
  }
  bool VisitDeclRefExpr(const DeclRefExpr *name) override {
    const ValueDecl *decl = name->getDecl();
    if (const auto *binding = dyn_cast<BindingDecl>(decl))
      decl = binding->getDecomposedDecl();
    const auto *other = dyn_cast<VarDecl>(decl);
    const auto *function = dyn_cast<FunctionDecl>(decl);
    hasHiddenUse |= other && (other->hasAttr<AsmLabelAttr>() || other->hasAttr<AliasAttr>());
    if (isSame(decl, var))
      note(name);
    else if (other && !own.contains(other) && mayBeFolded(other) && seen.insert(other).second)
      hasHiddenUse |= uses(other->getAnyInitializer());
    else if (function)
      follow(function);
    return true;
  }
  bool VisitCXXConstructExpr(const CXXConstructExpr *made) override {
    return follow(made->getConstructor()), true;
  }
  bool VisitVarDecl(const VarDecl *other) override {
    own.insert(other);
    hasHiddenUse |= isSame(other, var) ||
                    ((other->isStaticLocal() || other->isConstexpr()) && uses(other->getInit()));
    return true;
  }
  bool VisitCXXDefaultArgExpr(const CXXDefaultArgExpr *argument) override {
    return hasHiddenUse |= uses(argument->getExpr()), true;
  }
  bool VisitCXXDefaultInitExpr(const CXXDefaultInitExpr *value) override {
    return hasHiddenUse |= uses(value->getExpr()), true;
  }
  bool VisitSubstNonTypeTemplateParmExpr(const SubstNonTypeTemplateParmExpr *value) override {
    return hasHiddenUse |= uses(value->getReplacement()), true;
  }
  bool VisitMemberExpr(const MemberExpr *member) override {
    const bool isIt = isSame(member->getMemberDecl(), var);
    hasHiddenUse |= isIt;
    isInType |= isIt && isWithinType;
    if (const auto *method = dyn_cast<FunctionDecl>(member->getMemberDecl()))
      follow(method);
    return true;
  }
  bool VisitUsingDecl(const UsingDecl *) override { return hasHiddenUse = true; }
  bool VisitUsingDirectiveDecl(const UsingDirectiveDecl *) override { return hasHiddenUse = true; }
  bool VisitLambdaExpr(const LambdaExpr *lambda) override {
    return hasHiddenUse |= uses(lambda->getBody()), true;
  }

private:
  const ValueDecl *var;
  llvm::DenseSet<const Decl *> own, seen;
  bool isWithinType = false;

  void note(const DeclRefExpr *name) {
    names.insert(name);
    isInType |= isWithinType;
    hasHiddenUse |= isWithinType;
  }

  /// A call of it may be folded too.
  void follow(const FunctionDecl *function) {
    const FunctionDecl *definition = function->getDefinition();
    if (!definition || !definition->isConstexpr() || isStandard(definition) ||
        !seen.insert(definition).second)
      return;
    hasHiddenUse |= uses(definition->getBody());
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition))
      for (const CXXCtorInitializer *value : constructor->inits())
        hasHiddenUse |= uses(value->getInit());
  }

  static bool mayBeFolded(const VarDecl *other) {
    const QualType type = other->getType();
    return type->isReferenceType() ||
           (type.isConstant(other->getASTContext()) && !type->isArithmeticType());
  }

  bool uses(const Stmt *code) {
    UseFinder inner(var);
    inner.seen = seen;
    inner.TraverseStmt(code);
    seen = inner.seen;
    return inner.hasHiddenUse || !inner.names.empty();
  }
};

class Redirector {
public:
  Redirector(const Unit &unit, const Bitcode &bitcode, const Position &start,
             const CountedFor &form, ArrayRef<const FunctionDecl *> callees, ir::KeptBody &kept)
      : unit(unit), bitcode(bitcode), function(start.function), form(form), callees(callees),
        kept(kept) {}

  Refusable<Redirection> run() {
    for (const auto &[number, symbol] : kept.forall.globals)
      if (kept.forall.roles.contains(number) ||
          llvm::is_contained(
              llvm::map_range(kept.forall.workArrays, std::mem_fn(&effects::WorkArray::variable)),
              number))
        if (std::optional<Refusal> refusal = addGlobal(number, symbol))
          return *refusal;
    for (effects::WorkArray &array : kept.forall.workArrays) {
      const ValueDecl *decl = array.variable ? variableNumbered(*array.variable) : memberFor(array);
      if (!decl || decl->getType().isVolatileQualified() ||
          (decl->getType().getCanonicalType()->isVariablyModifiedType() &&
           unit.context.getLangOpts().CPlusPlus))
        return refuse("a work array has no name that a thread could give to its own");
      array.name = decl->getNameAsString();
      if (UseFinder finder(decl); finder.TraverseStmt(form.body) && finder.isInType)
        return refuse("its body takes the type of the work array '" + array.name + "'");
      result.workArrays.insert({decl, kept.holders.size()});
      kept.holders.push_back(holderOf(array, decl));
    }
    kept.redirectsGlobals = !all.empty() || llvm::any_of(llvm::make_first_range(result.workArrays),
                                                         llvm::IsaPred<FieldDecl>);
    for (const FunctionDecl *callee : callees) {
      const CharSourceRange text = unit.sources().getExpansionRange(callee->getSourceRange());
      if (!kept.namesInCallees.empty() && unit.isUsers(text.getBegin()))
        kept.blindCallees.emplace(unit.placeOf(text.getBegin()).file,
                                  ir::Span{unit.sources().getFileOffset(text.getBegin()),
                                           unit.sources().getFileOffset(text.getEnd())});
    }
    return result;
  }

private:
  const Unit &unit;
  const Bitcode &bitcode;
  const FunctionDecl *function;
  const CountedFor &form;
  ArrayRef<const FunctionDecl *> callees;
  ir::KeptBody &kept;
  Redirection result;
  std::map<unsigned, const VarDecl *> all; ///< also the globals that only callees name

  Refusal refuse(const std::string &why) const { return {Reason::Dependence, kept.place, why}; }

  std::optional<Refusal> addGlobal(unsigned number, StringRef symbol) {
    const VarDecl *var = variableOf(symbol, unit, bitcode, function, form);
    if (!var)
      return refuse("all iterations write a static variable of a callee");
    const Refusal refusal = refuse("all iterations write '" + var->getNameAsString() +
                                   "', and some use of it cannot be led to a copy");
    UseFinder inLoop(var);
    inLoop.TraverseStmt(form.body);
    if (inLoop.hasHiddenUse || llvm::any_of(inLoop.names, [&](const DeclRefExpr *name) {
          return name->hasQualifier() || name->hasExplicitTemplateArgs();
        }))
      return refusal;
    for (const FunctionDecl *callee : callees)
      if (!addUsesIn(callee, var, kept.forall.roles.contains(number)))
        return refusal;
    all[number] = var;
    if (!inLoop.names.empty())
      result.globals[var] = number;
    return std::nullopt;
  }

  bool addUsesIn(const FunctionDecl *callee, const VarDecl *var, bool isShadowed) {
    if (!unit.isUsers(callee->getLocation()))
      return true;
    UseFinder finder(var);
    finder.TraverseDecl(callee);
    const FileID file = unit.sources().getMainFileID();
    return !finder.hasHiddenUse && llvm::all_of(finder.names, [&](const DeclRefExpr *name) {
      const Refusable<ir::Span> span = spanOfTokens(unit, name, file);
      if (!span || isShadowed || !name->getBeginLoc().isFileID() || callee == function ||
          callee->isConstexprSpecified() || callee->getParentFunctionOrMethod() == function)
        return false;
      kept.namesInCallees.push_back(*span);
      return true;
    });
  }

  const ValueDecl *variableNumbered(unsigned number) const {
    if (all.contains(number))
      return all.at(number);
    for (const NamedDecl *decl : form.outerNames)
      if (const auto *var = dyn_cast<VarDecl>(decl);
          bitcode.numbers.contains(var) && bitcode.numbers.at(var) == number)
        return isa<DecompositionDecl>(var) ? nullptr : var;
    return nullptr;
  }

  /// The body must use `this` only to name members, and must leave it out before this one. Makes
  /// the array's offset one from the member.
  const ValueDecl *memberFor(effects::WorkArray &array) const {
    const FieldDecl *found = nullptr;
    std::int64_t start = 0;
    std::size_t uses = 0, memberUses = 0;
    bool isPlain = true;
    forEachNode(form.body, [&](const Stmt *node) {
      const auto *member = dyn_cast<MemberExpr>(node);
      const auto *self = member ? dyn_cast<CXXThisExpr>(member->getBase()) : nullptr;
      const auto *field = self ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
      uses += isa<CXXThisExpr>(node);
      memberUses += field != nullptr;
      if (!field || field->isZeroSize(unit.context))
        return;
      const auto offset = std::int64_t(unit.context.getFieldOffset(field) / 8);
      if (offset > array.offset || array.offset >= offset + unit.bytesOf(field->getType()))
        return;
      isPlain &= self->isImplicit() && !member->hasQualifier() && !identifierOf(field).empty() &&
                 !field->getType()->isReferenceType() && !field->getParent()->isUnion();
      found = field;
      start = offset;
    });
    array.offset = array.offset.value() - start;
    return isPlain && uses == memberUses ? found : nullptr;
  }

  ir::Holder holderOf(const effects::WorkArray &array, const ValueDecl *decl) const {
    if (!array.offset)
      return {};
    const QualType type = decl->getType();
    const std::string name = decl->getNameAsString();
    if (array.isThroughValue && type->isPointerType())
      return {"(long)" + name, std::to_string(std::max(
                                   array.bytesRead, type->getPointeeType()->isIncompleteType()
                                                        ? 0
                                                        : unit.bytesOf(type->getPointeeType())))};
    const bool isGlobal = array.variable >= effects::firstGlobalNumber;
    const std::string object =
        isGlobal ? '@' + kept.forall.globals.at(*array.variable) + '@' : name;
    const std::string size = "(long)sizeof " + object;
    return {"PARCC_AT(" + object + ')',
            array.isThroughValue
                ? "parcc_max(" + size + ", " + std::to_string(array.bytesRead) + ')'
                : size};
  }
};

} // namespace

const VarDecl *variableOf(StringRef symbol, const Unit &unit, const Bitcode &bitcode,
                          const FunctionDecl *function, const CountedFor &form) {
  const auto *known = dyn_cast_or_null<VarDecl>(bitcode.symbols.lookup(symbol));
  for (const NamedDecl *decl : form.outerNames)
    if (const auto *var = dyn_cast<VarDecl>(decl);
        var && var->isStaticLocal() &&
        (known == var || symbol == function->getNameAsString() + '.' + var->getNameAsString()))
      return llvm::count_if(function->decls(),
                            [&](const Decl *other) {
                              return isa<VarDecl>(other) && cast<VarDecl>(other)->isStaticLocal() &&
                                     cast<VarDecl>(other)->getDeclName() == var->getDeclName();
                            }) > 1
                 ? nullptr
                 : var;
  if (!known)
    known = unit.context.getTranslationUnitDecl()
                ->lookup(&unit.context.Idents.get(symbol))
                .find_first<VarDecl>();
  return known && !known->isLocalVarDecl() &&
                 unit.isBefore(known->getFirstDecl()->getLocation(), form.loop->getBeginLoc())
             ? known
             : nullptr;
}

Refusable<Redirection> redirect(const Unit &unit, const Bitcode &bitcode, const Position &start,
                                const CountedFor &form, ArrayRef<const FunctionDecl *> callees,
                                ir::KeptBody &kept) {
  return Redirector(unit, bitcode, start, form, callees, kept).run();
}

} // namespace parcc::frontend
