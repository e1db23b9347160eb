// The text of a launch site in a template is shared: it must tell the instantiations apart.
#pragma once
#include "Unit.h"

namespace parcc::frontend {

bool isInTemplate(const clang::FunctionDecl *function);
bool isPackElement(const clang::VarDecl *var);

/// How the site can name a variable of a namespace or a class, in every instantiation.
std::optional<std::string> qualifiedNameAt(const Unit &unit, const StatementRange &statementRange,
                                           const clang::ValueDecl *decl);

/// What tells the range of statements's own instantiation from the others.
struct Instance {
  std::vector<std::string> conditions;
  bool isExact = true; ///< if not, they tell it only from those that this file has
};
Refusable<Instance> identifyInstance(const Unit &unit, const StatementRange &statementRange);

} // namespace parcc::frontend
