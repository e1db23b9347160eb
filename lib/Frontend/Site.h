#pragma once
#include "Reliance.h"

namespace parcc::frontend {

/// What generated code takes from Clang's reading: every value, or only what is read and written.
enum class Exactness : std::uint8_t { Values, Effects };

/// Refuses if the range of statements has no text of its own that a launch site could wrap.
Refusable<ir::Site> makeSite(const Unit &unit, const StatementRange &statementRange,
                             const Evaluation &evaluation, const Reliance &reliance,
                             Exactness exactness = Exactness::Values);

/// Built with OpenMP, the loops under its directives are left to it.
void addDormantPremises(const Unit &unit, const clang::FunctionDecl *function,
                        const Reliance &reliance, ir::Premises &premises);

/// Where the text starts, with the pragmas that belong to it. Invalid if that is within a macro.
clang::SourceLocation startOfText(const Unit &unit, const StatementRange &statementRange);
clang::SourceLocation endOfText(const Unit &unit, const StatementRange &statementRange);
/// Refuses unless both ends are in the file's own text.
Refusable<ir::Span> spanBetween(const Unit &unit, clang::SourceLocation begin,
                                clang::SourceLocation end, clang::FileID file);
Refusable<ir::Span> spanOfTokens(const Unit &unit, const clang::Stmt *stmt, clang::FileID file);
/// Whether braces around the text pair up however its conditional directives turn out.
bool hasBalancedDirectives(const Unit &unit, clang::FileID file, std::size_t begin,
                           std::size_t end);

/// How a site spells the type of a call whose value it has to yield; empty if it cannot.
std::string resultTypeOf(const Unit &unit, const clang::FunctionDecl *function,
                         const clang::CallExpr *call);

/// Conditions such as `(N) == 2000`, for the user's macros whose values the region bakes in.
std::vector<std::string> macroConditions(const Unit &unit, const StatementRange &statementRange,
                                         const Evaluation &evaluation);

} // namespace parcc::frontend
