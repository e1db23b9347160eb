#include "Instantiations.h"
#include "Namer.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// A template parameter, as the site spells it, with its value in one instantiation.
struct Binding {
  std::string spelling; ///< empty if it has no name
  TemplateArgument argument;
  bool hasFixedType = true; ///< as a value has, unless it is declared `auto` or the like
};

void addBindings(const TemplateParameterList *parameters, const TemplateArgumentList &arguments,
                 std::vector<Binding> &bindings) {
  for (unsigned index = 0; index < std::min(parameters->size(), arguments.size()); ++index) {
    const NamedDecl *parameter = parameters->getParam(index);
    const auto *value = dyn_cast<NonTypeTemplateParmDecl>(parameter);
    bindings.push_back({parameter->isImplicit() ? "" : identifierOf(parameter).str(),
                        arguments[index], !value || !value->getType()->isDependentType()});
  }
}

/// Whether something else has its name, in its function or in a lambda on the way to `innermost`.
bool mayBeHidden(const ParmVarDecl *parameter, const DeclContext *innermost) {
  const auto hides = [&](const Decl *decl) {
    const auto *named = dyn_cast<NamedDecl>(decl);
    return named && named != parameter && named->getDeclName() == parameter->getDeclName();
  };
  const auto *function = dyn_cast<FunctionDecl>(innermost);
  return llvm::any_of(innermost->decls(), hides) ||
         (function && llvm::any_of(function->parameters(), hides)) ||
         (innermost != parameter->getDeclContext() && innermost->getParent() &&
          mayBeHidden(parameter, innermost->getParent()));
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
            bindings.push_back({mayBeHidden(parameter, innermost)
                                    ? ""
                                    : "decltype(" + parameter->getName().str() + ")",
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

bool isClosureType(QualType type) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record && record->isLambda();
}

/// Writes conditions on template parameters, for one place.
class Identifier : Namer {
public:
  Identifier(const Unit &unit, SourceLocation site) : Namer(unit, site), unit(unit) {}

  /// A condition that holds exactly where the parameter has this argument; empty if there is none.
  std::string identify(const Binding &binding) const {
    const TemplateArgument &argument = binding.argument;
    if (binding.spelling.empty())
      return "";
    if (argument.getKind() == TemplateArgument::Type && canName(argument.getAsType()))
      return "__is_same(" + binding.spelling + ", " + nameOf(argument.getAsType()) + ")";
    if (argument.getKind() != TemplateArgument::Integral ||
        !argument.getAsIntegral().isRepresentableByInt64() ||
        !(binding.hasFixedType || canName(argument.getIntegralType())))
      return "";
    const std::string type = binding.hasFixedType
                                 ? ""
                                 : "__is_same(const decltype(" + binding.spelling + "), const " +
                                       nameOf(argument.getIntegralType()) + ") && ";
    return type + "static_cast<long>(" + binding.spelling +
           ") == " + std::to_string(argument.getAsIntegral().getExtValue());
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

std::optional<std::string> qualifiedNameAt(const Unit &unit, const StatementRange &statementRange,
                                           const ValueDecl *decl) {
  const Namer namer(unit, statementRange.begin());
  const auto *record = dyn_cast<CXXRecordDecl>(decl->getDeclContext());
  if (record && record->Encloses(statementRange.start.function) && record->getIdentifier() &&
      (isInTemplate(statementRange.start.function) || !namer.canName(decl)))
    return record->getName().str() + "::" + decl->getName().str();
  if (record ? namer.canName(decl) : namer.isFoundByPath(decl))
    return namer.nameOf(decl);
  // The range of statements's own text may have found it by its bare name.
  const auto isBare = [&](const Stmt *node) {
    const auto *name = dyn_cast<DeclRefExpr>(node);
    return name && name->getFoundDecl() == decl && !name->hasQualifier();
  };
  const auto usesNames = [](const Stmt *node) {
    const auto *declaration = dyn_cast<DeclStmt>(node);
    return declaration && llvm::any_of(declaration->decls(), llvm::IsaPred<UsingDirectiveDecl>);
  };
  const auto holds = [&](auto test) {
    return llvm::any_of(statementRange.statements,
                        [&](const Stmt *stmt) { return anyNode(stmt, test); });
  };
  return holds(isBare) && !holds(usesNames) ? std::optional(decl->getName().str()) : std::nullopt;
}

Refusable<Instance> identifyInstance(const Unit &unit, const StatementRange &statementRange) {
  const FunctionDecl *function = statementRange.start.function;
  Instance instance;
  std::vector<std::string> &conditions = instance.conditions;
  const Identifier namer(unit, statementRange.begin());
  const std::vector<Binding> own = bindingsOf(function);
  for (const Binding &binding : own) {
    const std::string exact = namer.identify(binding);
    instance.isExact &= !exact.empty();
    // A closure's size is the one fact of its layout that the site can test.
    const bool isClosure = binding.argument.getKind() == TemplateArgument::Type &&
                           isClosureType(binding.argument.getAsType().getNonReferenceType());
    if (const std::string test = isClosure ? namer.measure(binding) : exact; !test.empty())
      conditions.push_back(test);
  }
  for (const FunctionDecl *sibling : unit.instantiations.at(function->getBody()->getBeginLoc())) {
    if (sibling == function)
      continue;
    std::string condition;
    for (const auto &[mine, theirs] : llvm::zip(own, bindingsOf(sibling)))
      if (condition.empty() && mine.spelling == theirs.spelling)
        condition = namer.separate(mine, theirs);
    if (condition.empty())
      return Refusal{
          Reason::Site, unit.placeOf(statementRange.begin()),
          "the template's instantiations differ only in types that cannot be named here"};
    conditions.push_back(condition);
  }
  return instance;
}

} // namespace parcc::frontend
