#include "Instantiations.h"
#include "clang/AST/QualTypeNames.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// A template parameter, as the site spells it, with its value in one instantiation.
struct Binding {
  std::string spelling; ///< empty if it has no name
  TemplateArgument argument;
};

void addBindings(const TemplateParameterList *parameters, const TemplateArgumentList &arguments,
                 std::vector<Binding> &bindings) {
  for (unsigned index = 0; index < std::min(parameters->size(), arguments.size()); ++index) {
    const NamedDecl *parameter = parameters->getParam(index);
    bindings.push_back(
        {parameter->isImplicit() ? "" : identifierOf(parameter).str(), arguments[index]});
  }
}

std::vector<Binding> bindingsOf(const FunctionDecl *innermost) {
  std::vector<Binding> bindings;
  const FunctionDecl *pattern = nullptr;
  unsigned outerLists = 0;
  for (const DeclContext *scope = innermost; scope; scope = scope->getParent()) {
    if (const auto *function = dyn_cast<FunctionDecl>(scope)) {
      pattern = function->getTemplateInstantiationPattern();
      outerLists = pattern ? pattern->getNumTemplateParameterLists() : 0;
      const FunctionTemplateDecl *generic =
          pattern ? pattern->getDescribedFunctionTemplate() : nullptr;
      if (!generic || !function->getTemplateSpecializationArgs())
        continue;
      addBindings(generic->getTemplateParameters(), *function->getTemplateSpecializationArgs(),
                  bindings);
      if (llvm::any_of(*generic->getTemplateParameters(), std::mem_fn(&Decl::isImplicit)))
        for (const ParmVarDecl *parameter : function->parameters())
          if (parameter->getIdentifier() && !isPackElement(parameter))
            bindings.push_back({"decltype(" + parameter->getName().str() + ")",
                                TemplateArgument(parameter->getType().getCanonicalType())});
    } else if (const auto *record = dyn_cast<ClassTemplateSpecializationDecl>(scope)) {
      if (record->isExplicitSpecialization())
        continue;
      // A member that is defined outside its class names the parameters anew.
      const CXXRecordDecl *written = record->getTemplateInstantiationPattern();
      const TemplateParameterList *parameters =
          outerLists ? pattern->getTemplateParameterList(--outerLists)
          : written  ? written->getDescribedTemplateParams()
                     : nullptr;
      if (parameters)
        addBindings(parameters, record->getTemplateInstantiationArgs(), bindings);
    }
  }
  return bindings;
}

/// Spells types and values so that they mean the same at one place.
class Namer {
public:
  Namer(const Unit &unit, SourceLocation site) : unit(unit), site(site) {}

  bool canName(const NamedDecl *decl) const {
    const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(decl);
    const Decl *first = instance ? instance->getSpecializedTemplate()->getCanonicalDecl()
                                 : decl->getCanonicalDecl();
    if (!decl->getIdentifier() || !unit.isBefore(first->getLocation(), site) ||
        (instance && !canName(instance->getTemplateArgs().asArray())))
      return false;
    const DeclContext *scope = decl->getDeclContext()->getRedeclContext();
    if (const auto *record = dyn_cast<CXXRecordDecl>(scope))
      return decl->getAccess() == AS_public && canName(record);
    return scope->isFileContext();
  }

  bool canName(ArrayRef<TemplateArgument> arguments) const {
    return llvm::all_of(arguments, [&](const TemplateArgument &argument) {
      if (argument.getKind() == TemplateArgument::Pack)
        return canName(argument.pack_elements());
      if (argument.getKind() == TemplateArgument::Integral)
        return argument.getIntegralType()->isBuiltinType();
      return argument.getKind() == TemplateArgument::Type && canName(argument.getAsType());
    });
  }

  bool canName(QualType type) const {
    if (type->isPointerType() || type->isReferenceType())
      return canName(type->getPointeeType());
    if (const ConstantArrayType *array = unit.context.getAsConstantArrayType(type))
      return canName(array->getElementType());
    if (const TagDecl *tag = type->getAsTagDecl())
      return canName(tag);
    return type->isBuiltinType() && !type->isNullPtrType();
  }

  std::string nameOf(QualType type) const {
    PrintingPolicy policy = unit.context.getPrintingPolicy();
    policy.SuppressUnwrittenScope = true;
    policy.SuppressInlineNamespace =
        llvm::to_underlying(PrintingPolicy::SuppressInlineNamespaceMode::All);
    return TypeName::getFullyQualifiedName(type.getCanonicalType(), unit.context, policy, true);
  }

  /// A condition that holds exactly where the parameter has this argument; empty if there is none.
  std::string identify(const Binding &binding) const {
    const TemplateArgument &argument = binding.argument;
    if (binding.spelling.empty())
      return "";
    if (argument.getKind() == TemplateArgument::Type && canName(argument.getAsType()))
      return "__is_same(" + binding.spelling + ", " + nameOf(argument.getAsType()) + ")";
    if (argument.getKind() == TemplateArgument::Integral &&
        argument.getAsIntegral().isRepresentableByInt64())
      return "static_cast<long>(" + binding.spelling +
             ") == " + std::to_string(argument.getAsIntegral().getExtValue());
    return "";
  }

  /// A weaker condition, for an argument that has no name at the site.
  std::string measure(const Binding &binding) const {
    const TemplateArgument &argument = binding.argument;
    if (binding.spelling.empty())
      return "";
    if (argument.getKind() == TemplateArgument::Pack)
      return "sizeof...(" + binding.spelling + ") == " + std::to_string(argument.pack_size());
    if (argument.getKind() != TemplateArgument::Type)
      return "";
    const std::int64_t bytes = unit.bytesOf(argument.getAsType().getNonReferenceType());
    return bytes ? "sizeof(" + binding.spelling + ") == " + std::to_string(bytes) : "";
  }

  /// A condition that holds for `own` and not for `other`; empty if there is none.
  std::string separate(const Binding &own, const Binding &other) const {
    if (own.argument.structurallyEquals(other.argument))
      return "";
    if (std::string exact = identify(own); !exact.empty())
      return exact;
    if (std::string exact = identify(other); !exact.empty())
      return "!(" + exact + ")";
    return measure(own) != measure(other) && !measure(other).empty() ? measure(own) : "";
  }

private:
  const Unit &unit;
  SourceLocation site;
};

} // namespace

bool isInTemplate(const FunctionDecl *function) {
  for (const DeclContext *scope = function; scope; scope = scope->getParent())
    if (const auto *outer = dyn_cast<FunctionDecl>(scope);
        outer && outer->isTemplateInstantiation())
      return true;
  return false;
}

bool isPackElement(const VarDecl *var) {
  const auto *function = dyn_cast<FunctionDecl>(var->getDeclContext());
  const FunctionDecl *pattern = function ? function->getTemplateInstantiationPattern() : nullptr;
  return pattern && llvm::any_of(pattern->parameters(), [&](const ParmVarDecl *parameter) {
           return parameter->isParameterPack() && parameter->getLocation() == var->getLocation();
         });
}

std::optional<std::string> qualifiedNameAt(const Unit &unit, const Stretch &stretch,
                                           const ValueDecl *decl) {
  std::string name = decl->getName().str();
  const Namer namer(unit, stretch.begin());
  const DeclContext *scope = decl->getDeclContext();
  if (const auto *record = dyn_cast<CXXRecordDecl>(scope)) {
    if (record->Encloses(stretch.start.function) && record->getIdentifier())
      return record->getName().str() + "::" + name;
    if (!namer.canName(decl))
      return std::nullopt;
    return namer.nameOf(unit.context.getCanonicalTagType(record)) + "::" + name;
  }
  for (; scope; scope = scope->getParent())
    if (const auto *space = dyn_cast<NamespaceDecl>(scope); space && space->getIdentifier())
      name = space->getName().str() + "::" + name;
  return "::" + name;
}

Refusable<std::vector<std::string>> instantiationConditions(const Unit &unit,
                                                            const Stretch &stretch) {
  const FunctionDecl *function = stretch.start.function;
  std::vector<std::string> conditions;
  if (!isInTemplate(function))
    return conditions;
  const Namer namer(unit, stretch.begin());
  const std::vector<Binding> own = bindingsOf(function);
  for (const Binding &binding : own)
    if (std::string exact = namer.identify(binding); !exact.empty())
      conditions.push_back(exact);
  for (const FunctionDecl *sibling : unit.instantiations.at(function->getBody()->getBeginLoc())) {
    if (sibling == function)
      continue;
    std::string condition;
    for (const auto &[mine, theirs] : llvm::zip(own, bindingsOf(sibling)))
      if (condition.empty() && mine.spelling == theirs.spelling)
        condition = namer.separate(mine, theirs);
    if (condition.empty())
      return Refusal{
          Reason::Site, unit.placeOf(stretch.begin()),
          "the template's instantiations differ only in types that cannot be named here"};
    conditions.push_back(condition);
  }
  return conditions;
}

} // namespace parcc::frontend
