#include "Unknowns.h"

using namespace clang;

namespace parcc::frontend {
namespace {

std::optional<Refusal> findPragma(const Unit &unit, const StatementRange &statementRange,
                                  const Reliance &reliance) {
  for (const Pragma &pragma : unit.pragmas.all()) {
    if (pragma.kind == PragmaKind::Threaded && reliance.code.contains(pragma.location))
      return Refusal{Reason::Disabled, unit.placeOf(pragma.location),
                     "a statement in it is under an OpenMP pragma"};
    if (pragma.kind != PragmaKind::Unknown)
      continue;
    // It may hold for the rest of the file, also from within a function.
    const auto follows = [&](const NamedDecl *decl) {
      return unit.isUsers(decl->getLocation()) && unit.isBefore(pragma.location, decl->getEndLoc());
    };
    if (reliance.code.contains(pragma.location) ||
        (unit.isUsers(pragma.location) && (unit.isBefore(pragma.location, statementRange.end()) ||
                                           llvm::any_of(reliance.declarations, follows))))
      return Refusal{Reason::Construct, unit.placeOf(pragma.location),
                     "the effect of '#pragma " + pragma.words + "' is not known"};
  }
  return std::nullopt;
}

/// An attribute may stand just before or after the range of its declaration.
bool belongsTo(const Attribute &attribute, const NamedDecl *decl, const Unit &unit) {
  const auto isAt = [&](SourceLocation token, SourceLocation edge) {
    return token.isValid() && token == edge;
  };
  return llvm::any_of(decl->redecls(), [&](const Decl *declaration) {
    const FunctionDecl *function = declaration->getAsFunction();
    return isAt(attribute.next, declaration->getBeginLoc()) ||
           (isAt(attribute.previous, declaration->getEndLoc()) &&
            !(function && function->doesThisDeclarationHaveABody())) ||
           (isa<TagDecl>(declaration) && !unit.isUsers(declaration->getLocation()) &&
            unit.isBefore(declaration->getBeginLoc(), attribute.location) &&
            unit.isBefore(attribute.location, declaration->getLocation()));
  });
}

std::optional<Refusal> findAttribute(const Unit &unit, const Reliance &reliance) {
  for (const Attribute &attribute : unit.attributes.unknown())
    if (reliance.text.contains(attribute.location) ||
        llvm::any_of(reliance.declarations, [&](const NamedDecl *decl) {
          return !isStandard(decl) && belongsTo(attribute, decl, unit);
        }))
      return Refusal{Reason::Construct, unit.placeOf(attribute.location),
                     "the effect of the attribute '" + attribute.name + "' is not known"};
  return std::nullopt;
}

} // namespace

std::optional<Refusal> findUnknown(const Unit &unit, const StatementRange &statementRange,
                                   const Reliance &reliance) {
  if (!unit.unknownFlag.empty())
    return Refusal{Reason::Construct, unit.placeOf(statementRange.begin()),
                   "the flag " + unit.unknownFlag + " may change what the code means"};
  if (std::optional<Refusal> refusal = findPragma(unit, statementRange, reliance))
    return refusal;
  return findAttribute(unit, reliance);
}

} // namespace parcc::frontend
