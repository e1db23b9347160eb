#include "Namer.h"
#include "clang/AST/QualTypeNames.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// The nearest scope that a qualified name has to mention.
const DeclContext *namedScopeOf(const Decl *decl) {
  const DeclContext *scope = decl->getDeclContext()->getRedeclContext();
  while (isa<NamespaceDecl>(scope) &&
         (!cast<NamespaceDecl>(scope)->getIdentifier() || cast<NamespaceDecl>(scope)->isInline()))
    scope = scope->getParent()->getRedeclContext();
  return scope;
}

/// The entity behind a name, which all its declarations and instances share.
const Decl *entityOf(const NamedDecl *decl) {
  decl = decl->getUnderlyingDecl();
  if (const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(decl))
    decl = instance->getSpecializedTemplate();
  return decl->getCanonicalDecl();
}

/// Whether two names of types, as in `typedef struct Cell Cell`, mean one.
bool areSameType(const NamedDecl *a, const NamedDecl *b) {
  const auto *first = dyn_cast<TypeDecl>(a), *second = dyn_cast<TypeDecl>(b);
  const ASTContext &context = a->getASTContext();
  return first && second &&
         context.hasSameType(context.getTypeDeclType(first), context.getTypeDeclType(second));
}

/// What qualified lookup finds: the scope's own members, or else those that it is using.
void lookUp(const DeclContext *scope, DeclarationName name, std::vector<const NamedDecl *> &found,
            llvm::DenseSet<const DeclContext *> &seen) {
  if (!seen.insert(scope->getPrimaryContext()).second)
    return;
  const DeclContext::lookup_result own = scope->getPrimaryContext()->lookup(name);
  llvm::append_range(found, own);
  if (own.empty() && scope->isFileContext())
    for (const UsingDirectiveDecl *directive : scope->getPrimaryContext()->using_directives())
      lookUp(directive->getNominatedNamespace(), name, found, seen);
}

} // namespace

bool Namer::isFoundByPath(const NamedDecl *decl) const {
  if (!unit.context.getLangOpts().CPlusPlus)
    return true;
  const DeclContext *scope = namedScopeOf(decl);
  std::vector<const NamedDecl *> found;
  llvm::DenseSet<const DeclContext *> seen;
  lookUp(scope, decl->getDeclName(), found, seen);
  const auto *space = dyn_cast<NamespaceDecl>(scope);
  return !found.empty() && llvm::all_of(found, [&](const NamedDecl *other) {
    return entityOf(other) == entityOf(decl) || areSameType(other, decl) ||
           (isa<TagDecl>(other) && isa<ValueDecl>(decl));
  }) && (!space || isFoundByPath(space));
}

bool Namer::canName(const NamedDecl *decl) const {
  const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(decl);
  if (!decl->getIdentifier() || !unit.isBefore(entityOf(decl)->getLocation(), place) ||
      isa<VarTemplateSpecializationDecl>(decl) ||
      (instance && !canName(instance->getTemplateArgs().asArray())))
    return false;
  // What a C struct declares within itself would be its member in C++.
  if (!unit.context.getLangOpts().CPlusPlus)
    return (isa<EnumConstantDecl>(decl) ? cast<Decl>(decl->getDeclContext()) : decl)
        ->getLexicalDeclContext()
        ->isFileContext();
  const DeclContext *scope = namedScopeOf(decl);
  if (const auto *owner = dyn_cast<TagDecl>(scope))
    return decl->getAccess() != AS_private && decl->getAccess() != AS_protected && canName(owner) &&
           isFoundByPath(decl);
  return scope->isFileContext() && isFoundByPath(decl);
}

bool Namer::canName(ArrayRef<TemplateArgument> arguments) const {
  return llvm::all_of(arguments, [&](const TemplateArgument &argument) {
    if (argument.getKind() == TemplateArgument::Pack)
      return canName(argument.pack_elements());
    if (argument.getKind() == TemplateArgument::Integral)
      return argument.getIntegralType()->isBuiltinType();
    return argument.getKind() == TemplateArgument::Type && canName(argument.getAsType());
  });
}

bool Namer::canName(QualType type) const {
  if (type->isPointerType() || type->isReferenceType())
    return canName(type->getPointeeType());
  if (const ConstantArrayType *array = unit.context.getAsConstantArrayType(type))
    return canName(array->getElementType());
  if (const TagDecl *tag = type->getAsTagDecl())
    return canName(tag);
  return type->isBuiltinType() && !type->isNullPtrType();
}

std::string Namer::nameOf(QualType type) const {
  PrintingPolicy policy = unit.context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.SuppressInlineNamespace =
      llvm::to_underlying(PrintingPolicy::SuppressInlineNamespaceMode::All);
  policy.SplitTemplateClosers = !unit.context.getLangOpts().CPlusPlus11;
  return TypeName::getFullyQualifiedName(type.getCanonicalType(), unit.context, policy, true);
}

std::string Namer::nameOf(const NamedDecl *decl) const {
  const auto *tag = dyn_cast<TagDecl>(decl);
  if (!unit.context.getLangOpts().CPlusPlus)
    return (tag ? tag->getKindName().str() + ' ' : "") + decl->getName().str();
  if (tag)
    return nameOf(unit.context.getCanonicalTagType(tag));
  const auto *scope = dyn_cast<NamedDecl>(namedScopeOf(decl));
  return (scope ? nameOf(scope) : "") + "::" + decl->getName().str();
}

} // namespace parcc::frontend
