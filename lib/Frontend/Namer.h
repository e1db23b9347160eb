#pragma once

#include "Unit.h"

namespace parcc::frontend {

/// Spells declarations and types so that they mean the same at one place.
class Namer {
public:
  Namer(const Unit &unit, clang::SourceLocation place) : unit(unit), place(place) {}

  bool canName(const clang::NamedDecl *decl) const;
  bool canName(llvm::ArrayRef<clang::TemplateArgument> arguments) const;
  bool canName(clang::QualType type) const;
  /// Whether `::a::name` finds it, as it may not if an unnamed namespace is left out of that.
  bool isFoundByPath(const clang::NamedDecl *decl) const;

  std::string nameOf(const clang::NamedDecl *decl) const;
  std::string nameOf(clang::QualType type) const;

private:
  const Unit &unit;
  clang::SourceLocation place;
};

} // namespace parcc::frontend
