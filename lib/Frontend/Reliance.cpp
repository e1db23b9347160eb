#include "Reliance.h"
#include "Disputes.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

using namespace clang;

namespace parcc::frontend {
namespace {

class UseFinder : public ConstDynamicRecursiveASTVisitor {
public:
  UseFinder(const Unit &unit, Reliance &reliance, bool readsClosure)
      : unit(unit), reliance(reliance), readsClosure(readsClosure) {
    ShouldVisitImplicitCode = true;
  }

  void add(const NamedDecl *decl) {
    if (decl && !decl->isTemplated())
      reliance.declarations.insert(decl);
  }

  /// Of a function, only what a call needs; `addBody` is for the rest.
  void close() {
    for (; done < reliance.declarations.size(); ++done)
      if (const NamedDecl *decl = reliance.declarations[done]; unit.isUsers(decl->getLocation()))
        follow(decl);
      else if (const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(decl))
        addTypes(instance->getTemplateArgs().asArray());
  }

  void addBody(const FunctionDecl *function) {
    add(function);
    if (!unit.isUsers(function->getLocation()) || !bodies.insert(function).second)
      return;
    reliance.text.add(function->getSourceRange());
    TraverseStmt(function->getBody());
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
      for (const CXXCtorInitializer *initializer : constructor->inits())
        TraverseConstructorInitializer(initializer);
  }

  bool VisitStmt(const Stmt *stmt) override {
    if (!reliance.dispute)
      reliance.dispute = findDispute(unit, stmt);
    return true;
  }
  bool VisitExpr(const Expr *expr) override {
    addType(expr->getType());
    reliance.assertsWithEffects |= mayChangeSomething(expr) && isAsserted(expr->getExprLoc());
    return true;
  }
  bool VisitDeclRefExpr(const DeclRefExpr *name) override {
    return add(name->getDecl()), add(name->getFoundDecl()), true;
  }
  bool VisitStringLiteral(const StringLiteral *literal) override {
    reliance.hasUtf8Literal |= literal->isUTF8();
    reliance.hasNonAsciiLiteral |= literal->isOrdinary() && literal->containsNonAscii();
    return true;
  }
  bool VisitMemberExpr(const MemberExpr *member) override {
    return add(member->getMemberDecl()), true;
  }
  bool VisitCXXConstructExpr(const CXXConstructExpr *made) override {
    return add(made->getConstructor()), true;
  }
  bool VisitTypeLoc(TypeLoc type) override { return addType(type.getType()), true; }

private:
  const Unit &unit;
  Reliance &reliance;
  bool readsClosure;
  std::size_t done = 0;
  llvm::DenseSet<const void *> bodies, types;

  bool mayChangeSomething(const Expr *expr) const {
    // To name a variable in a lambda is to capture it, which changes the layout of the closure.
    if (const auto *name = dyn_cast<DeclRefExpr>(expr); name || isa<CXXThisExpr>(expr))
      return readsClosure && (!name || name->refersToEnclosingVariableOrCapture());
    if (const auto *call = dyn_cast<CallExpr>(expr)) {
      const FunctionDecl *callee = call->getDirectCallee();
      const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
      return !callee || (method ? !method->isConst() : unit.isUsers(callee->getLocation()));
    }
    const auto *binary = dyn_cast<BinaryOperator>(expr);
    const auto *unary = dyn_cast<UnaryOperator>(expr);
    return (binary && binary->isAssignmentOp()) || (unary && unary->isIncrementDecrementOp());
  }

  bool isAsserted(SourceLocation location) const {
    const SourceManager &sources = unit.sources();
    for (; location.isMacroID(); location = sources.getImmediateMacroCallerLoc(location))
      if (sources.isMacroArgExpansion(location) &&
          Lexer::getImmediateMacroName(sources.getImmediateExpansionRange(location).getBegin(),
                                       sources, unit.context.getLangOpts()) == "assert")
        return true;
    return false;
  }

  void addTypes(ArrayRef<TemplateArgument> arguments) {
    for (const TemplateArgument &argument : arguments)
      if (argument.getKind() == TemplateArgument::Type)
        addType(argument.getAsType());
      else if (argument.getKind() == TemplateArgument::Pack)
        addTypes(argument.pack_elements());
  }

  void addType(QualType type) {
    if (type.isNull() || !types.insert(type.getTypePtr()).second)
      return;
    if (const auto *alias = dyn_cast<TypedefType>(type))
      add(alias->getDecl());
    else if (const auto *used = dyn_cast<UsingType>(type))
      add(used->getDecl());
    else if (const auto *instance = dyn_cast<TemplateSpecializationType>(type))
      addTemplate(instance->getTemplateName().getAsTemplateDecl());
    else if (const auto *tag = dyn_cast<TagType>(type))
      add(tag->getDecl()->getDefinitionOrSelf());
    else if (const auto *array = dyn_cast<ArrayType>(type))
      addType(array->getElementType());
    else if (isa<PointerType, ReferenceType>(type))
      addType(type->getPointeeType());
    addType(type.getSingleStepDesugaredType(unit.context));
  }

  void addTemplate(const TemplateDecl *generic) {
    if (isa_and_nonnull<TypeAliasTemplateDecl>(generic) && unit.isUsers(generic->getLocation()))
      reliance.text.add(generic->getSourceRange());
  }

  void follow(const NamedDecl *decl) {
    if (const auto *owner = dyn_cast<TagDecl>(decl->getDeclContext()))
      add(owner);
    if (const auto *function = dyn_cast<FunctionDecl>(decl))
      return followFunction(function);
    if (const auto *record = dyn_cast<RecordDecl>(decl))
      return followRecord(record);
    for (const Decl *declaration : decl->redecls()) {
      reliance.text.add(declaration->getSourceRange());
      const auto *var = dyn_cast<VarDecl>(declaration);
      if (!var || var->getType().isConstQualified() || var->getType()->getContainedAutoType())
        TraverseDecl(declaration);
      else if (var->getTypeSourceInfo())
        TraverseTypeLoc(var->getTypeSourceInfo()->getTypeLoc());
    }
  }

  void followFunction(const FunctionDecl *function) {
    // A constant or a type may have been computed by it.
    if (const FunctionDecl *definition = function->getDefinition();
        definition &&
        (definition->isConstexpr() || definition->getDeclaredReturnType()->getContainedAutoType()))
      addBody(definition);
    for (const FunctionDecl *declaration : function->redecls()) {
      const Stmt *body =
          declaration->doesThisDeclarationHaveABody() ? declaration->getBody() : nullptr;
      reliance.text.add(
          {declaration->getBeginLoc(), body ? body->getBeginLoc() : declaration->getEndLoc()});
      if (const TypeSourceInfo *written = declaration->getTypeSourceInfo())
        TraverseTypeLoc(written->getTypeLoc());
    }
  }

  /// All of it but the bodies of its functions.
  void followRecord(const RecordDecl *record) {
    const auto *derived = dyn_cast<CXXRecordDecl>(record);
    const CXXRecordDecl *pattern = derived ? derived->getTemplateInstantiationPattern() : nullptr;
    const RecordDecl *written = pattern ? pattern : record;
    SourceLocation from = written->getOuterLocStart();
    for (const Decl *member : written->decls())
      if (const FunctionDecl *function = member->getAsFunction();
          function && !function->isImplicit() && function->doesThisDeclarationHaveABody() &&
          function->getBody() && !function->isDefaulted()) {
        reliance.text.add({from, function->getBody()->getBeginLoc()});
        from = function->getBody()->getEndLoc();
      }
    reliance.text.add({from, written->getEndLoc()});
    for (const FieldDecl *field : record->fields()) {
      addType(field->getType());
      if (field->getTypeSourceInfo())
        TraverseTypeLoc(field->getTypeSourceInfo()->getTypeLoc());
      TraverseStmt(field->getBitWidth());
    }
    if (derived && derived->hasDefinition())
      for (const CXXBaseSpecifier &base : derived->bases())
        addType(base.getType());
  }
};

} // namespace

Reliance::Reliance(const Unit &unit, const StatementRange &statementRange,
                   const Evaluation &evaluation)
    : text(unit.sources(), unit.directives), code(text) {
  UseFinder finder(unit, *this, evaluation.mostCaptures > 0);
  text.add({statementRange.begin(), statementRange.end()});
  code.add({statementRange.begin(), statementRange.end()});
  for (const Stmt *stmt : statementRange.statements)
    finder.TraverseStmt(stmt);
  for (const FunctionDecl *function : evaluation.inlined) {
    code.add(function->getBody()->getSourceRange());
    finder.addBody(function);
  }
  for (const FieldDecl *field : evaluation.fields)
    finder.add(field);
  finder.add(statementRange.start.function);
  finder.close();
}

} // namespace parcc::frontend
