#pragma once
#include "Reliance.h"

namespace parcc::frontend {

/// Refuses if the stretch has no text of its own that a launch site could wrap.
Refusable<ir::Site> makeSite(const Unit &unit, const Stretch &stretch, const Evaluation &evaluation,
                             const Reliance &reliance);

/// How a site spells the type of a call whose value it has to yield; empty if it cannot.
std::string resultTypeOf(const Unit &unit, const clang::FunctionDecl *function,
                         const clang::CallExpr *call);

/// Conditions such as `(N) == 2000`, for the user's macros whose values the region bakes in.
std::vector<std::string> macroConditions(const Unit &unit, const Stretch &stretch,
                                         const Evaluation &evaluation);

} // namespace parcc::frontend
