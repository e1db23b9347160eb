// Clang reads the file, and another compiler builds it, perhaps with other flags. What a region
// takes from Clang's reading is therefore tested again by that compiler, or the region is refused.
#pragma once

#include "Reliance.h"

namespace parcc::frontend {

/// Tests that the preprocessor takes the same branches, and that the macros of flags have the same
/// bodies. With `everywhere`, also where the region is not seen to depend on it.
std::optional<Refusal> addPreprocessorPremises(const Unit &unit,
                                               const StatementRange &statementRange,
                                               const Reliance &reliance, bool everywhere,
                                               ir::Premises &premises);
/// Tests of the dialect, and of sizes, offsets, types and constants.
std::optional<Refusal> addTypePremises(const Unit &unit, const Evaluation &evaluation,
                                       const Reliance &reliance, ir::Premises &premises);

/// Whether all compilers are known to put a closure's captures in the order in which Clang does.
bool hasSettledCaptures(const clang::CXXRecordDecl *closure);
/// In a lambda, a condition that names the range of statements's captures in the order of its text.
/// A call that stands before the range of statements would otherwise change the closure's layout.
/// Empty if none is needed.
std::string capturesInOrder(const StatementRange &statementRange);
/// Whether the flags let another definition take the place of one that is visible outside.
bool allowsInterposition(const Unit &unit);
/// Whether other code that is linked with a shared library may replace the function.
bool isInterposable(const clang::FunctionDecl *function);

} // namespace parcc::frontend
